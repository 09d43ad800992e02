#!/usr/bin/env bash
# Prints the path of conda-forge's newest tmux, which it installs in .cache/ if it is not there.
#   SWARMTOP_TEST_NEWEST_TMUX  a tmux to use instead, such as one that was built from its source
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=$PWD/.cache/tmux
tmux=${SWARMTOP_TEST_NEWEST_TMUX:-$prefix/bin/tmux}
if [[ -z ${SWARMTOP_TEST_NEWEST_TMUX:-} ]] && ! "$tmux" -V >/dev/null 2>&1; then
  if ! command -v micromamba >/dev/null; then
    echo "These tests need a recent tmux too. Install micromamba, or name one in SWARMTOP_TEST_NEWEST_TMUX." >&2
    exit 1
  fi
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge tmux >&2
fi
"$tmux" -V >&2
echo "$tmux"
