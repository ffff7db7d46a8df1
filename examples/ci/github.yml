# Copy to .github/workflows/. It expects the variable YAM_REPOSITORY to hold Yam's Git address.
name: Flows
on: [push, pull_request]

permissions:
  contents: read

jobs:
  yam:
    runs-on: ubuntu-24.04
    steps:
      - id: cache
        uses: actions/cache@v5
        with: { path: tools/bin/yam, key: yam-0.1.0 }
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --root tools --git "$YAM_REPOSITORY" yam
        env:
          YAM_REPOSITORY: ${{ vars.YAM_REPOSITORY }}
      - uses: actions/upload-artifact@v6
        with: { name: yam, path: tools/bin/yam }

  shard:
    needs: yam
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with: { name: yam, path: tools }
      - run: chmod +x tools/yam && tools/yam run --shard "$SHARD/$SHARDS" --run-id "shard-$SHARD" --retries 1
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
          YAM_BROWSER: google-chrome
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: runs/shard-${{ matrix.shard }}
          overwrite: true

  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v7
      - run: chmod +x yam/yam && yam/yam report shard-* --out report
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with: { name: report, path: report, overwrite: true }
