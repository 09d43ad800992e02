import { spawn, spawnSync } from 'node:child_process';
import { chmodSync, chownSync, lstatSync, readdirSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BOARD, boardFiles, someMessages } from '../support/bbs-files.ts';
import { CHAT, chatFiles } from '../support/chat-files.ts';
import { INDEX, LOG, shopFiles, taskPath } from '../support/mediator-files.ts';
import { POND_TASKS, pondFiles } from '../support/pond-files.ts';
import { aScratch, BIN, eventually } from '../support/scratch.ts';

const isRoot = process.getuid() === 0;
const SKIP = 'task skip 02-payment-api';
const CLAIM = 'task claim open --agent coder';
const POST = 'bbs add --from dev --to test --type bug --summary Broken';

const runUnder = (scratch, [program, ...args], words) =>
  spawnSync(program, [...args, process.execPath, BIN, ...words.split(' ')], {
    cwd: scratch.dir,
    env: { ...scratch.env, SWARMTOP_NO_NOTICES: '1' },
    encoding: 'utf8',
  });

/** Without its capabilities, root obeys permissions like anyone else. */
const UNPRIVILEGED = isRoot ? ['setpriv', '--bounding-set=-all', '--inh-caps=-all'] : ['env'];
const works = ([program, ...args]) => spawnSync(program, [...args, 'true']).status === 0;

test.runIf(works(UNPRIVILEGED)).each([
  ['.agent-team', shopFiles, SKIP],
  ['.agent-team/tasks', shopFiles, SKIP],
  [INDEX, shopFiles, SKIP],
  [LOG, shopFiles, SKIP],
  [POND_TASKS, pondFiles, CLAIM],
  ['docs/bbs', boardFiles, POST],
  [CHAT, chatFiles, 'chat pass'],
])('%s is read-only: the change fails, names it, and leaves every byte', (path, files, words) => {
  const scratch = aScratch(files());
  const before = scratch.tree();
  chmodSync(scratch.path(path), 0o555);
  onTestFinished(() => chmodSync(scratch.path(path), 0o755));

  const { status, stderr } = runUnder(scratch, UNPRIVILEGED, words);

  expect(status).toBe(1);
  expect(stderr).toContain(scratch.path(path));
  expect(stderr).toContain('permission denied. Nothing was written.');
  expect(scratch.tree()).toEqual(before);
});

test.runIf(works(UNPRIVILEGED)).each([
  ['docs/bbs', () => boardFiles(someMessages(2)), ({ messages }) => messages.length, 2],
  [CHAT, chatFiles, ({ queues }) => queues[0]?.entries.length, 3],
])('%s cannot be read: that is a problem, and its last good view stays', async (path, files, count, shown) => {
  const scratch = aScratch(files());
  const [program, ...args] = [...UNPRIVILEGED, process.execPath, BIN, 'watch', '--json'];
  const watcher = spawn(program, args, { cwd: scratch.dir, env: scratch.env });
  scratch.children.add(watcher);
  let printed = '';
  watcher.stdout.on('data', (chunk) => (printed += chunk));
  const latest = () => JSON.parse(printed.split('\n').at(-2));
  await eventually(() => count(latest())).toBe(shown);

  chmodSync(scratch.path(path), 0);
  onTestFinished(() => chmodSync(scratch.path(path), 0o755));
  // Once a new source shows, the sources have been looked for again.
  for (const [name, text] of Object.entries(shopFiles())) scratch.write(name, text);
  await eventually(() => latest().tasks.length).toBeGreaterThan(0);

  await eventually(() => latest().problems).toMatchObject([{ path: scratch.path(path), message: 'permission denied' }]);
  expect(count(latest())).toBe(shown);
  expect(runUnder(scratch, UNPRIVILEGED, 'doctor').stdout).toContain(`${scratch.path(path)}: permission denied`);
});

test.runIf(works(['unshare', '-rm']))('on a real disk that is nearly full, a change is whole or absent', () => {
  // The mount is private to the command, so the files are copied in and out.
  const script = `set -e; mount -t tmpfs -o size=1m none "$DISK"; cp -a . "$DISK/shop"; cd "$DISK/shop"
      head -c "$ROOM" /dev/zero > ../room; cat /dev/zero > ../filler 2> /dev/null || rm ../room
      "$@" && code=0 || code=$?; cp -a . "$OLDPWD"; exit $code`;
  const outcomes = [0, 8192, 65_536].map((room) => {
    const scratch = aScratch(shopFiles());
    const before = scratch.tree();
    Object.assign(scratch.env, { DISK: join(scratch.base, 'disk'), ROOM: String(room) });
    scratch.write(join(scratch.env.DISK, 'hidden'), '');
    const { status, stderr } = runUnder(scratch, ['unshare', '-rm', 'sh', '-c', script, 'sh'], SKIP);
    if (status === 0) expect(scratch.read(INDEX)).toMatch(/02-payment-api.*skipped/);
    else expect([stderr, scratch.tree()]).toEqual([expect.stringContaining('the disk is full. Nothing'), before]);
    return status;
  });
  expect(outcomes).toEqual([1, 1, 0]);
});

test('a limit on file size is an error, not a fatal signal', () => {
  const scratch = aScratch(pondFiles());
  const before = scratch.tree();

  const { status, stderr } = runUnder(scratch, ['sh', '-c', 'ulimit -f 1; exec "$@"', 'sh'], CLAIM);

  expect([status, stderr]).toEqual([1, expect.stringContaining('size limit of this process. Nothing was written.')]);
  expect(scratch.tree()).toEqual(before);
  expect(readdirSync(scratch.path('team'))).toEqual(['default_tasks.json']);
});

test('a replaced file keeps its mode, its owner and the link to it', async () => {
  const scratch = aScratch(shopFiles());
  const [link, real] = [taskPath('06-docs'), 'elsewhere.md'].map(scratch.path);
  renameSync(link, real);
  symlinkSync(real, link);
  chmodSync(real, 0o640);
  if (isRoot) chownSync(real, 1234, 2345);
  const { mode, uid, gid } = statSync(real);

  await scratch.act('skip', '06-docs');

  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(scratch.read(real)).toContain('status: skipped');
  expect(statSync(real)).toMatchObject({ mode, uid, gid });
});

test('a link to nothing is named as the cause', async () => {
  const scratch = aScratch({ 'docs/bbs/README.md': '' });
  symlinkSync('gone.md', scratch.path(BOARD));

  await expect(scratch.act('bbs-init')).rejects.toThrow('it is a link to a file that does not exist');
});

test('a link to nothing among the task files is a problem', async () => {
  const scratch = aScratch(shopFiles());
  symlinkSync('gone.md', scratch.path(taskPath('09-lost')));

  expect((await scratch.open()).snapshot.problems).toMatchObject([
    { path: scratch.path(taskPath('09-lost')), message: 'it is a link to a file that does not exist' },
  ]);
});
