# This workflow is checked with actionlint, and has not yet run on GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          # The install tests build the earlier releases.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: "20.19"
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install the programs that the tests drive
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends tmux openssh-server zsh fish acl git-lfs
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: "20.19"
          cache: npm
      - name: Install flock, which Pond's file needs
        run: brew install flock
      - run: npm ci --no-audit --no-fund
      - run: npm test
