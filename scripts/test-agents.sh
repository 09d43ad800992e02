#!/usr/bin/env bash
# Runs the tests that drive the real Claude Code, Codex and Gemini CLI. The pinned versions are installed in .cache/.
# The tests give each program a scratch HOME, a private tmux server, a made-up key and a scripted model on loopback.
#   SWARMTOP_TEST_AGENTS  a folder whose node_modules already holds the three packages
set -euo pipefail
cd "$(dirname "$0")/.."

claude=2.1.358
codex=0.177.3
gemini=0.72.0

if ! command -v tmux >/dev/null || [[ ! -x /usr/sbin/sshd ]]; then
  echo "These tests need tmux and sshd. On Debian: sudo apt-get install tmux openssh-server" >&2
  exit 1
fi

agents=${SWARMTOP_TEST_AGENTS:-}
if [[ -z $agents ]]; then
  agents=$PWD/.cache/agents-$claude-$codex-$gemini
  # The mark tells a finished install from one that was interrupted.
  if [[ ! -e $agents/installed ]]; then
    mkdir -p "$agents"
    npm install --prefix "$agents" --ignore-scripts --save-exact --no-audit --no-fund --loglevel error \
      "@anthropic-ai/claude-code@$claude" "@openai/codex@$codex" "@google/gemini-cli@$gemini"
    touch "$agents/installed"
  fi
fi

SWARMTOP_TEST_NEWEST_TMUX=$(bash scripts/newest-tmux.sh)
export SWARMTOP_TEST_NEWEST_TMUX
export SWARMTOP_TEST_AGENTS=$agents
tests=(npx vitest run --project real-agents "$@")

# Where a network namespace can be made, loopback is the programs' only network.
if unshare --net ip link set lo up 2>/dev/null; then
  exec unshare --net bash -c 'ip link set lo up && exec "$@"' bash "${tests[@]}"
fi
exec "${tests[@]}"
