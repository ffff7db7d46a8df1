name: CI
on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    # Ubuntu has no chromium-headless-shell, and the tests make network namespaces.
    container: { image: "rust:1-bookworm", options: --privileged }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 20 }
      - run: apt-get update && apt-get install -y bzip2 && rustup component add clippy rustfmt
      - uses: mamba-org/setup-micromamba@v3
      - run: .ci/run

  release:
    strategy:
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 20 }
      - run: rustup update stable && scripts/release
        shell: bash
      - uses: actions/upload-artifact@v6
        with:
          name: yam-${{ matrix.os }}
          path: |
            target/yam-*.tar.gz
            target/npm/*.tgz
