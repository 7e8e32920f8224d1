name: Release

# A tag makes a draft release; a run by hand makes only artifacts. Nothing goes to a registry.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, node: linux-x64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, node: linux-arm64 }
          - { os: macos-15-intel, target: x86_64-apple-darwin, node: darwin-x64 }
          - { os: macos-15, target: aarch64-apple-darwin, node: darwin-arm64 }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, node: win32-x64 }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: bin/linkshift${{ matrix.node == 'win32-x64' && '.exe' || '' }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup update --no-self-update stable
      - name: Compare the tag with Cargo.toml
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(packaging/version)"
      # One build serves the wheel, the archive and npm. On Linux it runs against an old glibc.
      - run: pipx run --spec 'cibuildwheel>=3,<4' cibuildwheel --output-dir wheels
      - name: Take the binary from the wheel
        run: |
          unzip -j wheels/*.whl '*.data/scripts/*' -d bin
          chmod +x "$BINARY"
      - name: Try the binary
        run: |
          "$BINARY" check fixtures/course --base-url http://data.example.org:8080/comp348/
      - name: Make the archive
        run: |
          packaging/archive dist "$TARGET" "$BINARY"
          cp wheels/*.whl dist
      - uses: actions/upload-artifact@v6
        with:
          name: dist-${{ matrix.target }}
          path: dist
      - uses: actions/upload-artifact@v6
        with:
          name: binary-${{ matrix.node }}
          path: ${{ env.BINARY }}

  npm:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          pattern: binary-*
      - name: Pack every platform's binary
        run: |
          binaries=()
          for binary in binary-*/*; do
            artifact=$(dirname "$binary")
            binaries+=("${artifact#binary-}=$binary")
          done
          packaging/npm/pack dist "${binaries[@]}"
      - uses: actions/upload-artifact@v6
        with:
          name: dist-npm
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: npm
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: dist-*
          merge-multiple: true
      - run: sha256sum linkshift-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag SHA256SUMS linkshift-*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
