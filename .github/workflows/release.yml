name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # Each builds for itself, so it can try what it made. An older Ubuntu gives a binary that needs an older glibc.
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    env:
      NAME: tlink-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Build the binary, and try it
        run: |
          cargo install --locked --path crates/tlink --root built --target-dir built/target
          test "$(built/bin/tlink --version)" = "tlink ${GITHUB_REF_NAME#v}"
          built/bin/tlink extract data/examples/note.txt

      - name: Pack it with its licences
        run: |
          mkdir dist "$NAME"
          cp built/bin/tlink* README.md LICENSE-* crates/tlink-english/LICENSE-MODEL crates/tlink-tagger/LICENSE-WEIGHTS "$NAME"
          mkdir "$NAME/model" "$NAME/weights"
          cp crates/tlink-english/model/README.md "$NAME/model"
          cp crates/tlink-tagger/weights/README.md "$NAME/weights"
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "dist/$NAME.zip" "$NAME"
          else
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi

      # On Linux this builds in a manylinux container. One abi3 wheel serves every Python from 3.9.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          args: --release --locked --out dist

      - name: Try the wheel
        run: |
          python -m pip install --no-index --find-links dist tlink
          python -m tlink extract data/examples/note.txt

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  draft:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Attach everything to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum tlink-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes tlink-* SHA256SUMS
