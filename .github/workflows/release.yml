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
        # Each builds for itself, so it can try what it made. The runner does not decide how old a system the files run on.
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-26-intel, target: x86_64-apple-darwin, macos: "10.12" }
          - { runner: macos-26, target: aarch64-apple-darwin, macos: "11.0" }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    env:
      NAME: tlink-${{ github.ref_name }}-${{ matrix.target }}
      # Rust's own defaults. Without them, C code is compiled for the runner's macOS.
      MACOSX_DEPLOYMENT_TARGET: ${{ matrix.macos }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"

      # A binary needs the glibc that it was linked with, so on Linux the runner's toolchain is lent to an older system.
      - name: Build the binary
        run: |
          build=(cargo install --locked --path crates/tlink --root built --target-dir built/target)
          if [[ $RUNNER_OS == Linux ]]; then
            docker run --rm --user "$(id -u):$(id -g)" --env CARGO_HOME=/tmp/cargo \
              --volume "$(rustc --print sysroot):/rust:ro" --volume "$PWD:/tlink" --workdir /tlink \
              "quay.io/pypa/manylinux_2_28_$(uname -m)" bash -c 'PATH="/rust/bin:$PATH" "$@"' bash "${build[@]}"
          else
            "${build[@]}"
          fi

      - name: Try the binary
        run: |
          test "$(built/bin/tlink --version)" = "tlink ${GITHUB_REF_NAME#v}"
          built/bin/tlink extract data/examples/note.txt

      - name: Try it on glibc 2.28
        if: runner.os == 'Linux'
        run: docker run --rm --volume "$PWD:/tlink:ro" --workdir /tlink almalinux:8 built/bin/tlink extract data/examples/note.txt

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

      # On Linux this builds in a manylinux container, and refuses a wheel that needs a later glibc.
      # One abi3 wheel serves every Python from 3.9.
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

      - uses: actions/upload-artifact@v7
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
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Attach everything to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum tlink-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes tlink-* SHA256SUMS
