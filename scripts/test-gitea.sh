#!/usr/bin/env bash
# Runs the team loop's tests against a real Gitea. With none at hand, conda-forge's is installed in .cache/.
# The tests start the server themselves: on loopback, with SQLite in a scratch folder.
#   SWARMTOP_TEST_GITEA  a gitea command to use instead of the one on the PATH
set -euo pipefail
cd "$(dirname "$0")/.."

gitea=${SWARMTOP_TEST_GITEA:-$(command -v gitea || true)}
if [[ -z $gitea ]]; then
  prefix=$PWD/.cache/gitea
  gitea=$prefix/bin/gitea
  if ! "$gitea" --version >/dev/null 2>&1; then
    if ! command -v micromamba >/dev/null; then
      echo "These tests need Gitea. Install it or micromamba, or name a gitea in SWARMTOP_TEST_GITEA." >&2
      exit 1
    fi
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge 'gitea>=1.25,<1.26'
  fi
fi

"$gitea" --version
SWARMTOP_TEST_GITEA=$(command -v "$gitea") exec npx vitest run --project gitea "$@"
