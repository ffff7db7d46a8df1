# Copy to .gitlab-ci.yml. It expects the variable YAM_REPOSITORY to hold Yam's Git address.
stages: [build, test, report]

yam:
  stage: build
  image: rust:1-bookworm
  cache: { key: yam-0.1.0, paths: [tools] }
  script:
    - test -x tools/bin/yam || cargo install --locked --root tools --git "$YAM_REPOSITORY" yam
  artifacts: { paths: [tools/bin/yam] }

shard:
  stage: test
  image: debian:bookworm-slim
  parallel: 3
  script:
    - apt-get update && apt-get install -y chromium-headless-shell
    - tools/bin/yam run --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --run-id "shard-$CI_NODE_INDEX" --retries 1
  artifacts: { when: always, paths: [runs] }

report:
  stage: report
  image: debian:bookworm-slim
  when: always
  script:
    - tools/bin/yam report runs/shard-* --out report
  artifacts:
    when: always
    expose_as: Yam report
    paths: [report/report.html]
    reports: { junit: report/junit.xml }
