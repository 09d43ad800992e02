// Fifty agent panes in a private tmux server. Each is a shell script, run as `claude`, that draws Claude Code's screens.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { cpuMs } from '../processes.js';
import { interleaved, median } from '../sampling.js';

const SWARMTOP = [process.execPath, fileURLToPath(new URL('../../bin/swarmtop.js', import.meta.url))];
const PANES = 50;
const PRINTING = 10;
const PROJECTS = 5;
const LONGEST_WATCH_SECONDS = 60;
/** The first seconds go to start-up and to collecting its garbage. */
const SETTLE_MS = 10_000;

/** It obeys one letter at a time: `i` to be idle, `p` to print ten times a second, and `a` to ask. */
const STAND_IN = String.raw`
printf -v rule '─%.0s' {1..120}
printf -v dashes '╌%.0s' {1..120}
stty -echo
mode=i count=0 asked=0
while :; do
  screen='\e[H\e[2J❯ Tidy the module\n\n● I read the module.\n'
  for ((line = count; line < count + 20; line++)); do screen+="  Step \e[1m$line\e[0m renames one more function.\n"; done
  case $mode in
    i) screen+="\n✻ Worked for 3s\n\n$rule\n❯ \n$rule\n  ? for shortcuts" ;;
    p) screen+="\n✻ Working…\n\n$rule\n❯ \n$rule\n  esc to interrupt"; ((count++)) ;;
    a) ((asked++)); screen+="\n$rule\n Bash command\n$dashes\n make job-$1-$asked\n$dashes\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n esc to cancel" ;;
  esac
  printf '%b' "$screen"
  if [[ $mode == p ]]; then read -rn1 -t 0.1 key; else read -rn1 key || exit; fi
  [[ $key ]] && mode=$key
done
`;

function startPanes(stage) {
  const folder = stage.project('agents', (at) => {
    mkdirSync(at, { recursive: true });
    writeFileSync(join(at, 'stand-in.sh'), STAND_IN);
    symlinkSync(execFileSync('bash', ['-c', 'printf %s "$BASH"'], { env: stage.env }), join(at, 'claude'));
    for (let project = 0; project < PROJECTS; project++)
      execFileSync('git', ['init', '-q', join(at, `app${project}`)], { env: stage.env });
  });
  const words = (args) => ['-u', '-L', 'bench', '-f', '/dev/null', ...args];
  const tmux = (...args) => execFileSync('tmux', words(args), { env: stage.env, encoding: 'utf8' }).trim();
  const stop = () => spawnSync('tmux', words(['kill-server']), { env: stage.env });
  // The stage removes the socket's folder on exit, so the server must be stopped before that.
  process.prependOnceListener('exit', stop);
  const ids = Array.from({ length: PANES }, (_, index) => {
    const open = index === 0 ? ['new-session', '-x', '120', '-y', '40'] : ['new-window'];
    const command = [join(folder, 'claude'), join(folder, 'stand-in.sh'), `${index}`];
    return tmux(...open, '-d', '-P', '-F', '#{pane_id}', '-c', join(folder, `app${index % PROJECTS}`), ...command);
  });
  return { folder, stop, tell: (index, letter) => tmux('send-keys', '-t', ids[index], letter) };
}

async function shareOfCore({ pid }, seconds) {
  const before = cpuMs(pid);
  await sleep(seconds * 1000);
  return (cpuMs(pid) - before) / seconds / 10;
}

/** Each round asks in another quiet pane, at a random moment of the dashboard's cycle. */
async function timePrompts(panes, terminal, rounds) {
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const index = PRINTING + (round % (PANES - PRINTING));
    await sleep(2000 + Math.random() * 1000);
    const askedAt = performance.now();
    panes.tell(index, 'a');
    const command = `job-${index}-${1 + Math.floor(round / (PANES - PRINTING))}`;
    times.push((await terminal.shows(command)) - askedAt);
    panes.tell(index, 'i');
  }
  return median(times);
}

export async function* agents(stage, { repeats, idle }) {
  const panes = startPanes(stage);
  try {
    const seconds = Math.min(idle, LONGEST_WATCH_SECONDS);
    const swarmtop = stage.program(SWARMTOP, panes.folder, [], `${PANES} idle`);
    const terminal = await swarmtop.open();
    const cpu = { unit: '% of a core', against: 'the limit', reach: 1 };
    await sleep(SETTLE_MS);
    yield { ...cpu, measure: `${PANES} quiet agents`, ours: await shareOfCore(terminal, seconds), theirs: 2 };

    for (let index = 0; index < PRINTING; index++) panes.tell(index, 'p');
    await terminal.shows(`${PRINTING} working`);
    const busy = `${PANES} agents, ${PRINTING} printing`;
    yield { ...cpu, measure: busy, ours: await shareOfCore(terminal, seconds), theirs: 6 };

    const ours = await timePrompts(panes, terminal, repeats * 3);
    yield { measure: `A prompt on screen, ${busy}`, unit: 'ms', ours, against: 'the limit', theirs: 1000, reach: 1 };
    await terminal.close();

    panes.tell(PANES - 1, 'a');
    const node = stage.program([process.execPath], panes.folder);
    const [line, bare] = await interleaved(repeats * 5, [
      () => swarmtop.time(['status', '--line'], /needs? you/),
      () => node.time(['-e', '0']),
    ]);
    yield {
      measure: `\`status --line\`, ${busy}`,
      unit: 'ms',
      ours: line.ms,
      against: '`node -e 0`',
      theirs: bare.ms,
      reach: 4,
    };
  } finally {
    panes.stop();
  }
}
