#!/usr/bin/env bash
# Runs the tests that need real tmux, OpenSSH, zsh and fish. They start their own servers, in scratch folders.
set -euo pipefail
cd "$(dirname "$0")/.."

missing=()
need() { PATH="$PATH:/usr/sbin:/usr/local/sbin" command -v "$1" >/dev/null || missing+=("$2"); }
need tmux tmux
need ssh openssh-client
need sshd openssh-server
need curl curl
need zsh zsh
need fish fish

if ((${#missing[@]} > 0)); then
  if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
    echo "These tests need: ${missing[*]}. On Debian: sudo apt-get install ${missing[*]}" >&2
    exit 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi

SWARMTOP_TEST_NEWEST_TMUX=$(bash scripts/newest-tmux.sh)
export SWARMTOP_TEST_NEWEST_TMUX

# Debian's git is too old to keep references in a reftable.
if [[ -z ${SWARMTOP_TEST_GIT:-} ]]; then
  export SWARMTOP_TEST_GIT=$PWD/.cache/git/bin/git
  if ! "$SWARMTOP_TEST_GIT" --version >/dev/null 2>&1; then
    if ! command -v micromamba >/dev/null; then
      echo "These tests need git 2.47 or later. Install micromamba, or name such a git in SWARMTOP_TEST_GIT." >&2
      exit 1
    fi
    rm -rf .cache/git
    micromamba create --yes --quiet --prefix "$PWD/.cache/git" --channel conda-forge 'git>=2.47'
  fi
fi
exec npx vitest run --project terminal "$@"
