#!/usr/bin/env bash
# Runs the notice, presence and heal tests against the real OpenClaw. What is missing is installed in .cache/.
# The tests start the gateway themselves: on loopback, with a scratch HOME and no model key.
#   SWARMTOP_TEST_OPENCLAW       an openclaw command to use instead
#   SWARMTOP_TEST_OPENCLAW_NODE  a node to run it with
set -euo pipefail
cd "$(dirname "$0")/.."

version=2026.9.6
cache=$PWD/.cache

suits_openclaw() {
  "$1" -e 'const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit((major === 24 && minor >= 16) || (major === 26 && minor >= 1) || major > 26 ? 0 : 1)' 2>/dev/null
}

node=${SWARMTOP_TEST_OPENCLAW_NODE:-$(command -v node)}
if ! suits_openclaw "$node"; then
  if [[ -n ${SWARMTOP_TEST_OPENCLAW_NODE:-} ]]; then
    echo "$node is not a Node that OpenClaw $version supports: 24 from 24.16, or 26.1 and later." >&2
    exit 1
  fi
  node=$cache/openclaw-node/bin/node
  if ! suits_openclaw "$node"; then
    if ! command -v micromamba >/dev/null; then
      echo "OpenClaw needs Node 24.16. Install micromamba, or name such a node in SWARMTOP_TEST_OPENCLAW_NODE." >&2
      exit 1
    fi
    rm -rf "$cache/openclaw-node"
    micromamba create --yes --quiet --prefix "$cache/openclaw-node" --channel conda-forge 'nodejs>=24.16,<25'
  fi
fi

openclaw=${SWARMTOP_TEST_OPENCLAW:-}
if [[ -z $openclaw ]]; then
  prefix=$cache/openclaw-$version
  openclaw=$prefix/node_modules/.bin/openclaw
  # The mark tells a finished install from one that was interrupted.
  if [[ ! -e $prefix/installed ]]; then
    mkdir -p "$prefix/home"
    # Its install script tidies the instance that it finds, which must not be the user's.
    PATH=$(dirname "$node"):$PATH OPENCLAW_HOME=$prefix/home OPENCLAW_STATE_DIR=$prefix/home/.openclaw \
      OPENCLAW_CONFIG_PATH=$prefix/home/.openclaw/openclaw.json \
      npm install --prefix "$prefix" --no-audit --no-fund --loglevel error "openclaw@$version"
    touch "$prefix/installed"
  fi
fi

SWARMTOP_TEST_OPENCLAW=$openclaw SWARMTOP_TEST_OPENCLAW_NODE=$node exec npx vitest run --project openclaw "$@"
