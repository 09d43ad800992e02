// Starting an agent, and finding overlaps among twenty. Each agent is a shell script, run as `claude`.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cpuMs } from '../processes.js';
import { interleaved, median } from '../sampling.js';
import { SWARMTOP } from '../stage.js';
import { DOWN, Terminal, UP } from '../terminal.js';

const AGENTS = 20;
const FILES_IN_A_FOLDER = 50;
const LONGEST_WATCH_SECONDS = 120;

/** It is idle until it gets a key. Then it works, and each second rewrites a file that its neighbour edits too. */
const STAND_IN = String.raw`
printf -v rule '─%.0s' {1..120}
draw() { printf '%b' "\e[H\e[2J❯ Tidy the module\n\n● I read the module.\n\n$1\n\n$rule\n❯ \n$rule\n  $2"; }
[[ $STARTED ]] && : > "$STARTED"
stty -echo
draw '✻ Worked for 3s' '? for shortcuts'
read -rn1 || exit
for ((count = 0; ; count++)); do
  draw '✻ Working…' 'esc to interrupt'
  echo "$$ $count" > "src/0/$$.tmp" && mv "src/0/$$.tmp" "src/0/$1.js"
  sleep 1
done`;

function aRepository(stage, name, files) {
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, env: stage.env, encoding: 'utf8' });
  const folder = stage.project(name, (at) => {
    for (let index = 0; index < files; index++) {
      const path = join(at, `src/${Math.floor(index / FILES_IN_A_FOLDER)}/${index % FILES_IN_A_FOLDER}.js`);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, `export const value = ${index};\n`);
    }
    git(at, 'init', '-q', '-b', 'main');
    git(at, 'add', '.');
    git(at, '-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', 'commit', '-qm', 'Start');
  });
  const tools = join(dirname(folder), 'bin');
  mkdirSync(tools);
  writeFileSync(join(tools, 'stand-in.sh'), STAND_IN);
  symlinkSync(execFileSync('bash', ['-c', 'printf %s "$BASH"'], { env: stage.env }), join(tools, 'claude'));
  return { folder, git, tools, program: [join(tools, 'claude'), join(tools, 'stand-in.sh')] };
}

/** Each server has a socket folder of its own, because one that is ending takes no new session. */
function aServer(stage) {
  const env = { ...stage.env, TMUX_TMPDIR: mkdtempSync(join(stage.env.TMUX_TMPDIR, 'server-')) };
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-L', 'default', '-f', '/dev/null', ...args], { env, encoding: 'utf8' }).trim();
  const stop = () => spawnSync('tmux', ['-L', 'default', 'kill-server'], { env });
  // The stage removes the socket's folder on exit, so the server must be stopped before that.
  process.prependOnceListener('exit', stop);
  tmux('new-session', '-d', '-s', 'agents', '-x', '120', '-y', '40', 'cat');
  return {
    env,
    tmux,
    stop,
    open: (folder, ...command) => tmux('new-window', '-d', '-P', '-F', '#{pane_id}', '-c', folder, ...command),
  };
}

/** From the command to the program's first instruction, against `git worktree add` and then a window with the program. */
export async function* launch(stage, { repeats }) {
  const { folder, git, tools, program } = aRepository(stage, 'launch', 1000);
  const config = join(tools, 'config.json');
  writeFileSync(config, JSON.stringify({ start: { commands: { claude: program } } }));
  const server = aServer(stage);
  const time = (name, begin) => async (round) => {
    const marker = join(tools, `${name}-${round}`);
    const before = performance.now();
    const ended = begin(`${name}-${round}`, marker);
    while (!existsSync(marker) && performance.now() - before < 60_000) await sleep(2);
    if (!existsSync(marker)) throw new Error(`The program of ${name} never started.`);
    const ms = performance.now() - before;
    await ended;
    return { ms };
  };
  try {
    const [ours, byHand] = await interleaved(repeats, [
      time('ours', (name, STARTED) => {
        const command = [...SWARMTOP, 'agent', 'start', 'Tidy the module', '--name', name, '--worktree'];
        return new Terminal(command, folder, { ...server.env, STARTED, SWARMTOP_CONFIG: config, XDG_STATE_HOME: tools })
          .ended;
      }),
      time('by-hand', (name, STARTED) => {
        git(folder, 'worktree', 'add', '-q', `../${name}`);
        server.open(join(folder, '..', name), '-e', `STARTED=${STARTED}`, ...program);
      }),
    ]);
    const measure = '`agent start --worktree`, beyond git and the program';
    yield { measure, unit: 'ms', ours: Math.max(0, ours.ms - byHand.ms), against: 'the limit', theirs: 300, reach: 1 };
  } finally {
    server.stop();
  }
}

/** The worktrees' files are hard links, which spares the disk a million files. */
function addWorktrees({ folder, git }) {
  const worktrees = Array.from({ length: AGENTS }, (_, index) => `${folder}-${index}`);
  for (const path of worktrees) {
    git(folder, 'worktree', 'add', '-q', '--no-checkout', path);
    execFileSync('cp', ['-al', join(folder, 'src'), path]);
  }
  for (const path of worktrees) {
    git(path, 'reset', '-q', '--refresh');
    // A real checkout leaves the ids of its folders' trees in the index, and a mixed reset does not.
    git(path, 'write-tree');
  }
  return worktrees;
}

async function watchAgents(stage, { folder, tools, program }, folders, seconds) {
  const server = aServer(stage);
  const trace = join(tools, 'git-trace');
  const gitRuns = () => (existsSync(trace) ? readFileSync(trace, 'utf8').split('built-in: git').length - 1 : 0);
  try {
    const panes = folders.map((at, index) => server.open(at, ...program, `${index >> 1}`));
    const terminal = new Terminal(SWARMTOP, folder, {
      ...server.env,
      GIT_TRACE: trace,
      XDG_STATE_HOME: server.env.TMUX_TMPDIR,
    });
    await terminal.shows(`${AGENTS} idle`);
    // In the inbox, only the agents that overlap would have an item, and the figure would include its live detail.
    terminal.press('3');
    let runs = -1;
    for (let waits = 0; runs !== gitRuns() && waits < 30; waits++) {
      runs = gitRuns();
      await sleep(5000);
    }
    await sleep(seconds * 1000);
    const quietRuns = gitRuns() - runs;

    for (const pane of panes) server.tmux('send-keys', '-t', pane, 'w');
    await terminal.shows(`${AGENTS} working`);
    const before = cpuMs(terminal.pid);
    await sleep(seconds * 1000);
    const share = (cpuMs(terminal.pid) - before) / seconds / 10;
    if (folders[0] !== folder) await terminal.shows('⇄');
    // At the end of the list, Down would draw nothing.
    for (const key of '3g') {
      terminal.press(key);
      await sleep(500);
    }
    const keys = [];
    for (let round = 0; round < 40; round++) {
      await sleep(200);
      const pressedAt = terminal.press(round % 2 ? UP : DOWN);
      while (terminal.lastOutputAt < pressedAt && performance.now() - pressedAt < 10_000) await sleep(1);
      if (terminal.lastOutputAt < pressedAt) throw new Error(`A key drew nothing:\n${terminal.text}`);
      keys.push(terminal.lastOutputAt - pressedAt);
    }
    await terminal.close();
    return { quietRuns, share, key: median(keys) };
  } finally {
    server.stop();
  }
}

/** The same agents in one shared checkout have no overlaps to find, so the difference is what finding them costs. */
export async function* overlap(stage, { sizes, idle }) {
  const files = 5 * Math.max(...sizes);
  const seconds = Math.min(idle, LONGEST_WATCH_SECONDS);
  const repository = aRepository(stage, 'overlap', files);
  const apart = await watchAgents(stage, repository, addWorktrees(repository), seconds);
  const shared = await watchAgents(stage, repository, Array(AGENTS).fill(repository.folder), seconds);
  const scene = `${AGENTS} agents in ${files.toLocaleString('en-US')} files`;
  yield {
    measure: `Overlap, ${scene}, quiet`,
    unit: 'runs of git',
    ours: apart.quietRuns,
    against: 'one run',
    theirs: 1,
    reach: 0,
  };
  const ours = Math.max(0, apart.share - shared.share);
  yield { measure: `Overlap, ${scene}, editing`, unit: '% of a core', ours, against: 'the limit', theirs: 3, reach: 1 };
  yield {
    measure: `A key, ${scene}, editing`,
    unit: 'ms',
    ours: apart.key,
    against: 'with no overlaps to find',
    theirs: shared.key,
    reach: 1.5,
  };
}
