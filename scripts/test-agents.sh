#!/usr/bin/env bash
# Runs the tests that drive the real agent programs, which it installs in .cache/ from their makers' npm packages.
# The tests give each program a scratch HOME, a private tmux server, a made-up key and a scripted model on loopback.
#   --newest              as the first argument: run the scenarios against each program's newest release
#   SWARMTOP_TEST_AGENTS  a folder whose node_modules already holds the packages
#   SWARMTOP_TEST_TOOLS   a folder that already holds `node` 22 or later, and `sqlite3`
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v tmux >/dev/null || [[ ! -x /usr/sbin/sshd ]]; then
  echo "These tests need tmux and sshd. On Debian: sudo apt-get install tmux openssh-server" >&2
  exit 1
fi

# Each program's own file pins its release.
pinned=$(node --input-type=module --eval "
  import { importSource } from './scripts/import-source.js';
  const { BUILT_IN } = await importSource(\"export * from './src/sources/agents/programs/index.ts'\");
  console.log(BUILT_IN.flatMap(({ about }) => (about ? about.package + '@' + about.proved : [])).join(' '));")
read -ra packages <<<"$pinned"
folder=$PWD/.cache/agents-$(cksum <<<"$pinned" | cut -d ' ' -f 1)
if [[ ${1:-} == --newest ]]; then
  set -- test/real-agents/scenarios.test.ts "${@:2}"
  packages=("${packages[@]/%@[0-9]*/@latest}")
  folder=$PWD/.cache/agents-newest
  rm -f "$folder/installed"
  export SWARMTOP_TEST_NEWEST_AGENTS=1
fi

export SWARMTOP_TEST_TOOLS=${SWARMTOP_TEST_TOOLS:-$PWD/.cache/node-22/bin}
if [[ ! -x $SWARMTOP_TEST_TOOLS/node || ! -x $SWARMTOP_TEST_TOOLS/sqlite3 ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "These tests need Node 22 and sqlite3. Install micromamba, or name their folder in SWARMTOP_TEST_TOOLS." >&2
    exit 1
  fi
  SWARMTOP_TEST_TOOLS=$PWD/.cache/node-22/bin
  rm -rf .cache/node-22
  micromamba create --yes --quiet --prefix "$PWD/.cache/node-22" --channel conda-forge nodejs=22 sqlite >&2
fi

agents=${SWARMTOP_TEST_AGENTS:-$folder}
# The mark tells a finished install from one that was interrupted.
if [[ -z ${SWARMTOP_TEST_AGENTS:-} && ! -e $agents/installed ]]; then
  mkdir -p "$agents"
  PATH=$SWARMTOP_TEST_TOOLS:$PATH npm install --prefix "$agents" --ignore-scripts --save-exact --no-audit --no-fund \
    --loglevel error "${packages[@]}"
  touch "$agents/installed"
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
