name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Build the downloads
        shell: bash
        run: |
          sudo apt-get update -qq
          python3 run.py package linux
          python3 run.py package windows
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        # A tag that is not the version in pyproject.toml matches no file, and fails.
        run: gh release create "$GITHUB_REF_NAME" --draft dist/flagpost-"${GITHUB_REF_NAME#v}"-*
