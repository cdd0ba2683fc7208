name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # The workspace's rust-version. A later clippy brings new lints.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: Swatinem/rust-cache@v2
        with:
          shared-key: workspace
      - run: .ci/run --lint

  crates:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    outputs:
      names: ${{ steps.list.outputs.names }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - id: list
        shell: bash
        run: |
          names=$(cargo metadata --no-deps --format-version 1 | jq -c '[.packages[].name] - ["shared-build"]')
          echo "names=$names" >> "$GITHUB_OUTPUT"

  # One job for each crate in the workspace, so a new crate needs no change here.
  test:
    name: ${{ matrix.crate }}
    needs: crates
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        crate: ${{ fromJSON(needs.crates.outputs.names) }}
    env:
      CRATE: ${{ matrix.crate }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      # Most of a job is building xtask's dependencies, which the lint job has saved.
      - uses: Swatinem/rust-cache@v2
        with:
          shared-key: workspace
          save-if: false
      # Ubuntu's chromium is a snap, which cannot open the tests' temporary files. The runner has Chrome and Java.
      - run: TLINK_CHROMIUM=google-chrome .ci/run --crate "$CRATE"

  install:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          # cargo cannot install from a shallow clone.
          fetch-depth: 0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: Swatinem/rust-cache@v2
        with:
          shared-key: workspace
          save-if: false
      - run: .ci/run --install
