#!/usr/bin/env bash
# Runs the tests that need real tmux, OpenSSH, zsh and fish. They start their own servers, in scratch folders.
set -euo pipefail
cd "$(dirname "$0")/.."

missing=()
need() { PATH="$PATH:/usr/sbin:/usr/local/sbin" command -v "$1" >/dev/null || missing+=("$2"); }
need tmux tmux
need ssh openssh-client
need sshd openssh-server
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
exec npx vitest run --project terminal "$@"
