/** An agent team in a real repository, whose run starts stand-in workers in a real tmux server. */
import { join } from 'node:path';
import { onTestFailed } from 'vitest';
import { aRepository } from './git-repository.ts';
import { mediatorFiles } from './mediator-files.ts';
import { eventually, ROOT } from './scratch.ts';
import { aTmux } from './tmux.ts';

export const DONE = 'echo "$TASK" > "$TASK.txt"; echo "I wrote $TASK.txt."; echo "RESULT: done"';
/** Keeps a worker at work until `release` is called for its task. */
export const HOLD = 'while [ ! -e "$HOME/go-$TASK" ] && kill -0 $AGENT_PID; do sleep 0.1; done;';

export function installStandInWorker(scratch, name = 'claude') {
  // Node takes a file with no ending for a module only where a package.json says so.
  scratch.write(join(scratch.bin, 'package.json'), '{"type": "module"}');
  scratch.write(join(scratch.bin, name), scratch.read(join(ROOT, 'test/support/stand-in-worker.mjs')), 0o755);
}

/** `tasks` and `options` are as `mediatorFiles` takes them. A task's `does` is its worker's shell script. */
export function aTeam(tasks, { files = {}, ...options } = {}) {
  return asTeam(aRepository({ ...mediatorFiles(tasks, options), '.gitignore': '.agent-team\n', ...files }), tasks);
}

/** For a repository that has the team's files already. */
export function asTeam(scratch, tasks) {
  const tmux = aTmux(scratch);
  installStandInWorker(scratch);
  const script = (id, text) => scratch.write(join(scratch.home, `scripts/${id}.sh`), text);
  script('any', DONE);
  for (const [id, { does }] of Object.entries(tasks)) if (does) script(id, does);
  const log = join(scratch.home, 'starts.jsonl');
  const starts = (id = undefined) =>
    (scratch.has(log) ? scratch.read(log).split('\n').slice(0, -1) : [])
      .map((line) => JSON.parse(line))
      .filter(({ task }) => id === undefined || task === id);
  const snapshot = async () => (await scratch.open()).snapshot;
  return Object.assign(scratch, {
    tmux,
    script,
    starts,
    snapshot,
    release: (id) => scratch.write(join(scratch.home, `go-${id}`), ''),
    /** Waits for the task's `count`th worker, and gives it. */
    async worker(id, count = 1) {
      await eventually(() => starts(id).length).toBeGreaterThanOrEqual(count);
      return starts(id)[count - 1];
    },
    hasEnded: ({ pid }) =>
      eventually(() => !scratch.has(`/proc/${pid}/stat`) || /\) Z/.test(scratch.read(`/proc/${pid}/stat`))).toBe(true),
    task: async (id) => (await snapshot()).tasks.find((task) => task.id === id),
    inboxHolds: (...items) => eventually(async () => (await snapshot()).inbox).toMatchObject(items),
    filesOn: (branch) =>
      scratch
        .git('ls-tree', '--name-only', branch)
        .split('\n')
        .filter((name) => name.endsWith('.txt')),
    startRun(...flags) {
      const runner = scratch.start(['run', '--yes', ...flags]);
      onTestFailed(() => console.log(printed()));
      const printed = () => runner.seen.stdout + runner.seen.stderr;
      return { ...runner, says: (text) => eventually(printed).toMatch(text) };
    },
  });
}
