import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { aScratch } from './scratch.ts';

export const POND_TASKS = 'team/default_tasks.json';

/** A task with Pond's fields in Pond's order, last changed a minute ago. */
export function pondTask(id, fields = {}) {
  const at = Date.now() - 60_000;
  return { id, title: `Task ${id}`, status: 'open', createdAtMs: at, updatedAtMs: at, ...fields };
}

/** As Pond lays it out. */
export const pondText = (tasks) => JSON.stringify({ tasks }, null, 2);

export const pondConfig = (agents = ['main', 'coder', 'tester']) =>
  `{\n  // the team\n  agents: { list: [${agents.map((id) => `{ id: '${id}' }`).join(', ')}] },\n}\n`;

/** One task in each state, named after it. */
export const everyPondState = () => [
  pondTask('open'),
  pondTask('claimed', { status: 'claimed', claimedByAgentId: 'coder' }),
  pondTask('done', { status: 'done', claimedByAgentId: 'coder' }),
  pondTask('failed', { status: 'failed', claimedByAgentId: 'tester', failureReason: 'No staging cluster' }),
];

/** The files of an instance root, for `aScratch`. `under` is a folder with its slash. */
export function pondFiles({ tasks = everyPondState(), agents = undefined, under = '' } = {}) {
  return { [`${under}openclaw.json`]: pondConfig(agents), [under + POND_TASKS]: pondText(tasks) };
}

export const aPond = (options = {}) => aScratch(pondFiles(options));

export const pondEntries = (scratch, path = POND_TASKS) => JSON.parse(scratch.read(path)).tasks;

/**
 * Another process that adds `count` tasks as Pond does. With `hold` it keeps the flock, after its read, until
 * `release()`. `ended` gives its exit code.
 */
export function startPondWriter(scratch, { path = POND_TASKS, prefix = 'pond', count = 1, hold = false } = {}) {
  const program = fileURLToPath(new URL('pond-files.mjs', import.meta.url));
  const child = spawn(process.execPath, [program, scratch.path(path), prefix, String(count)], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  scratch.children.add(child);
  const release = () => child.stdin.end();
  if (!hold) release();
  const locked = new Promise((done) => child.stdout.once('data', done));
  return { locked, release, ended: new Promise((done) => child.on('close', done)) };
}
