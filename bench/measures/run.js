// `swarmtop run`, with stand-in agents that keep Claude Code's record and transcript and work for a fixed time.
import { execFile, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { cpuMs } from '../processes.js';
import { median } from '../sampling.js';
import { SWARMTOP } from '../stage.js';

const [TASKS, PARALLEL, WORK_SECONDS] = [200, 8, 5];
const CHAIN = 20;
const WORKER = new URL('../../test/support/stand-in-worker.mjs', import.meta.url);

async function until(isTrue) {
  for (const deadline = performance.now() + 1_800_000; !isTrue(); await sleep(20))
    if (performance.now() > deadline) throw new Error('The run did not get there.');
}

/** `work` is a shell script. With `isChain`, each task waits for the one before it. */
function aTeam(stage, name, count, work, isChain = false) {
  const ids = Array.from({ length: count }, (_, at) => `t${at + 100}`);
  const folder = stage.project(name, (at) => mkdirSync(at, { recursive: true }));
  const home = join(dirname(folder), 'home');
  const env = { ...stage.env, HOME: home, TMUX_TMPDIR: home, PATH: `${home}/bin:${stage.env.PATH}` };
  const write = (path, text) => [
    mkdirSync(dirname(path), { recursive: true }),
    writeFileSync(path, text, { mode: 0o755 }),
  ];
  write(`${home}/.gitconfig`, '[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n');
  write(`${home}/bin/claude`, readFileSync(WORKER));
  write(`${home}/bin/package.json`, '{"type": "module"}');
  write(`${home}/scripts/any.sh`, `${work}; echo $TASK > $TASK.txt; echo "RESULT: done"; touch ~/ended-$TASK`);
  write(`${folder}/.gitignore`, '.agent-team\n');
  for (const [at, id] of ids.entries()) {
    const after = (isChain && ids[at - 1]) || '';
    write(
      `${folder}/.agent-team/tasks/${id}.md`,
      `---\nid: ${id}\ntitle: Task ${id}\nstatus: pending\ndepends_on: [${after}]\n---\n`,
    );
  }
  for (const args of ['init -q -b main', 'add .', 'commit -qm Start'])
    execFileSync('git', args.split(' '), { cwd: folder, env });
  execFileSync('tmux', ['-f', '/dev/null', 'new-session', '-d', '-s', 'agents', 'cat'], { env });
  const stop = () => spawnSync('tmux', ['kill-server'], { env });
  process.prependOnceListener('exit', stop);
  const starts = () =>
    readFileSync(`${home}/starts.jsonl`, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { ids, folder, home, env, starts, stop };
}

async function withRunner(team, watch) {
  const [node, ...script] = SWARMTOP;
  const runner = spawn(node, [...script, 'run', '--yes', '--parallel', `${PARALLEL}`], {
    cwd: team.folder,
    env: team.env,
  });
  const events = [];
  runner.stdout.setEncoding('utf8').on('data', (text) => events.push({ text, at: Date.now() }));
  runner.stderr.pipe(process.stderr);
  const ended = once(runner, 'exit');
  try {
    return await watch({ pid: runner.pid, timeOf: (words) => events.find(({ text }) => text.includes(words))?.at });
  } finally {
    runner.kill('SIGINT');
    await ended;
    team.stop();
  }
}

/** The same worktrees, agents, commits and merges, from a script that keeps no record and checks nothing. */
async function byHand({ ids, folder, home, env, starts, stop }) {
  const run = (cwd, command, ...args) => promisify(execFile)(command, args, { cwd, env });
  const waiting = [...ids];
  let turn = Promise.resolve();
  const inTurn = (...args) => {
    turn = turn.then(() => run(folder, 'git', ...args));
    return turn;
  };
  const lane = async () => {
    for (let id = waiting.shift(); id; id = waiting.shift()) {
      const worktree = `${folder}-${id}`;
      await inTurn('worktree', 'add', '-q', '-b', id, worktree);
      await run(
        folder,
        'tmux',
        'new-window',
        '-d',
        '-c',
        worktree,
        `${home}/bin/claude`,
        `That is your task, ${id}. You`,
      );
      await until(() => existsSync(`${home}/ended-${id}`));
      process.kill(starts().find(({ task }) => task === id).pid);
      await run(worktree, 'git', 'add', '--all');
      await run(worktree, 'git', 'commit', '-qm', id);
      await inTurn('merge', '-q', '--no-edit', id);
      await inTurn('worktree', 'remove', worktree);
    }
  };
  const before = Date.now();
  await Promise.all(Array.from({ length: PARALLEL }, lane)).finally(stop);
  return Date.now() - before;
}

export async function* run(stage, { idle }) {
  const chain = aTeam(stage, 'run-chain', CHAIN, 'true', true);
  const delays = await withRunner(chain, async ({ timeOf }) => {
    await until(() => timeOf('The result waits'));
    return chain
      .starts()
      .slice(1)
      .map(({ task, at }) => at - timeOf(`${task} is ready`));
  });
  yield {
    measure: '`run`: from a ready task to its agent',
    unit: 'ms',
    ours: median(delays),
    against: 'the limit',
    theirs: 1000,
    reach: 1,
  };

  const work = `sleep ${WORK_SECONDS}`;
  const theirs = (await byHand(aTeam(stage, 'run-by-hand', TASKS, work))) / 1000;
  const team = aTeam(stage, 'run-many', TASKS, work);
  const before = Date.now();
  const ours = await withRunner(team, async ({ timeOf }) => {
    await until(() => timeOf('The result waits'));
    return (timeOf('The result waits') - before) / 1000;
  });
  const measure = `\`run\` of ${TASKS} tasks of ${WORK_SECONDS} s, ${PARALLEL} at a time`;
  yield { measure, unit: 's', ours, against: 'the agents and git alone', theirs, reach: 1.25 };

  const waiting = aTeam(stage, 'run-waiting', TASKS, 'while kill -0 $AGENT_PID; do sleep 5; done');
  const share = await withRunner(waiting, async ({ pid }) => {
    await until(() => existsSync(`${waiting.home}/starts.jsonl`) && waiting.starts().length === PARALLEL);
    await sleep(15_000);
    const spent = cpuMs(pid);
    const seconds = Math.min(idle, 120);
    await sleep(seconds * 1000);
    return (cpuMs(pid) - spent) / (seconds * 10);
  });
  yield {
    measure: `\`run\` waiting for ${PARALLEL} agents`,
    unit: '% of a core',
    ours: share,
    against: 'the limit',
    theirs: 1,
    reach: 1,
  };
}
