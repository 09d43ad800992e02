import { appendFileSync, renameSync, rmSync, truncateSync } from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { TAIL_BYTES } from '../../src/files/tail.ts';
import { watchSwarm } from '../../src/swarm/read/watch-swarm.ts';
import { LOG as CHAT_LOG, chatFiles, entryText } from '../support/chat-files.ts';
import { LOG, mediatorFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { inProcess } from '../ui/in-process.tsx';

const COUNT = 600;
const idAt = (at) => `${String(at).padStart(4, '0')}-task`;
const aChain = () =>
  mediatorFiles(
    Object.fromEntries(
      Array.from({ length: COUNT }, (_, at) => [idAt(at), at === 0 ? { status: 'failed' } : { after: idAt(at - 1) }]),
    ),
  );

async function watched(scratch) {
  const swarm = await scratch.open();
  const live = { snapshot: null, reader: swarm.sources[0].reader, readings: 0 };
  onTestFinished(
    watchSwarm(swarm, (snapshot) => {
      live.snapshot = snapshot;
      live.readings++;
    }),
  );
  await eventually(() => live.snapshot).not.toBeNull();
  return live;
}

test('of many tasks, only the one that changed is parsed again, and the rest stay the same objects', async () => {
  const scratch = aScratch(aChain());
  const live = await watched(scratch);
  const before = { tasks: live.snapshot.tasks, parsed: live.reader.counts.parsed };

  scratch.write(taskPath(idAt(300)), taskFile(idAt(300), { title: 'Renamed', after: idAt(299) }));

  await eventually(() => live.snapshot.tasks[300].title).toBe('Renamed');
  expect(live.reader.counts.parsed - before.parsed).toBe(1);
  expect(live.snapshot.tasks.filter((task, at) => task !== before.tasks[at])).toHaveLength(1);
});

test('a key reads no file, however many changes are waiting to be read', async () => {
  const scratch = aScratch(aChain());
  const swarm = await scratch.open();
  const [open] = swarm.sources;
  const dashboard = inProcess(swarm);
  const { parsed } = open.reader.counts;
  scratch.write(taskPath(idAt(300)), taskFile(idAt(300), { title: 'Renamed', after: idAt(299) }));
  open.reader.changed(scratch.path(taskPath(idAt(300))));
  swarm.changed(open);

  expect(dashboard.press('2', 'j', '1', 'r')).toContain(`Retry ${idAt(0)}`);

  expect(open.reader.counts.parsed).toBe(parsed);
  expect(swarm.snapshot.tasks[300].title).toBe('Renamed');
});

test('a changed or missing dependency is never answered from the last reading', async () => {
  const scratch = aScratch(aChain());
  const live = await watched(scratch);
  const inbox = () => live.snapshot.inbox.map(({ kind, holds }) => `${kind} ${holds}`);
  expect(inbox()).toEqual([`failed ${COUNT - 1}`]);

  scratch.write(taskPath(idAt(100)), taskFile(idAt(100)));
  await eventually(inbox).toEqual(['failed 99']);
  rmSync(scratch.path(taskPath(idAt(500))));
  await eventually(inbox).toEqual(['failed 99', 'deadlock 98']);
  scratch.write(taskPath(idAt(100)), taskFile(idAt(100), { after: idAt(101) }));
  await eventually(inbox).toEqual(['deadlock 399', 'failed 99', 'deadlock 98']);
});

test('after any edits, a reading that builds on the last one is what a first reading gives', async () => {
  const fields = fc.record({
    status: fc.constantFrom('pending', 'pending', 'done', 'failed', 'in_progress', 'nonsense'),
    owner: fc.constantFrom('backend', 'Backend', 'ghost'),
  });
  const link = fc.option(fc.array(fc.nat(6).map(idAt), { maxLength: 2 }), { freq: 2 });
  const edit = fc.tuple(fc.nat(5), fc.option(fields, { freq: 10 }), link);
  const scratch = aScratch(mediatorFiles({}));
  const [open] = (await scratch.open()).sources;
  const links = new Map();
  for (const [number, [at, values, after]] of fc.sample(edit, { seed: 6, numRuns: 120 }).entries()) {
    if (after && number % 2 === 0) links.set(at, after);
    if (values) scratch.write(taskPath(idAt(at)), taskFile(idAt(at), { ...values, after: links.get(at) }));
    else rmSync(scratch.path(taskPath(idAt(at))), { force: true });
    if (number % 7 === 0) appendFileSync(scratch.path(LOG), `- failed ${idAt((at + 1) % 6)}: error ${number}\n`);
    expect(open.freshView()).toEqual((await scratch.open()).sources[0].view);
  }
});

test('files in a watched folder are not even looked at until the watcher doubts that folder', async () => {
  const scratch = aScratch(aChain());
  const [open] = (await scratch.open()).sources;
  const { reader } = open;
  const [tasks, agents] = ['.agent-team/tasks', '.claude/agents'].map(scratch.path);
  reader.trusted = new Set([tasks, agents]);
  const titleAfter = (doubted) => {
    reader.invalidate(doubted);
    open.expire();
    return open.view.tasks[7].title;
  };
  scratch.write(taskPath(idAt(7)), taskFile(idAt(7), { title: 'Unreported' }));
  const { stats } = reader.counts;

  expect(titleAfter(agents)).toBe(`Task ${idAt(7)}`);
  expect(reader.counts.stats - stats).toBeLessThan(20);
  expect(titleAfter(tasks)).toBe('Unreported');
});

test('a burst of writes is read in a few passes, and its last write shows', async () => {
  const scratch = aScratch(aChain());
  const live = await watched(scratch);
  const { readings } = live;
  for (let count = 1; count <= 500; count++)
    scratch.write(taskPath(idAt(count % 50)), taskFile(idAt(count % 50), { title: `Write ${count}` }));
  await eventually(() => live.snapshot.tasks[0].title).toBe('Write 500');
  expect(live.readings - readings).toBeLessThan(25);
});

test.each([
  ['chat', chatFiles(), CHAT_LOG, (text) => entryText('nova', text), ({ queues }) => queues[0].entries.at(-1).text],
  [
    'log',
    mediatorFiles({ '01-a': { status: 'failed' } }),
    LOG,
    (text) => `- failed 01-a: ${text}\n`,
    ({ tasks }) => tasks[0].reason,
  ],
])('a 100 MB %s is read from its end, and an append costs what was appended', async (_, files, path, entry, latest) => {
  const scratch = aScratch(files);
  // A hole takes no time to write.
  truncateSync(scratch.path(path), 100 * 2 ** 20);
  appendFileSync(scratch.path(path), `\n${entry('Older news').repeat(5000)}`);
  const swarm = await scratch.open();
  const [open] = swarm.sources;
  const opening = open.reader.counts.bytes;
  expect(opening).toBeLessThan(2 * TAIL_BYTES);

  appendFileSync(scratch.path(path), entry('Latest news'));
  expect(latest(open.freshView())).toBe('Latest news');
  // With the source's small files, which are too young to be known by their times.
  expect(open.reader.counts.bytes - opening).toBeLessThan(3000);
});

test('a log that is edited as it grows shows the edit: at once in a new file, and soon in the same one', async () => {
  const scratch = aScratch({
    ...chatFiles(),
    [CHAT_LOG]: entryText('nova', 'SAFE') + entryText('iris', 'x'.repeat(400)),
  });
  const [open] = (await scratch.open()).sources;
  const first = () => open.freshView().queues[0].entries[0].text;
  const edited = (word) => scratch.read(CHAT_LOG).replace(/SAFE|NOPE/, word) + entryText('atlas', 'More');

  scratch.write('new.md', edited('NOPE'));
  renameSync(scratch.path('new.md'), scratch.path(CHAT_LOG));
  expect(first()).toBe('NOPE');

  scratch.write(CHAT_LOG, edited('SURE'));
  first();
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 11_000 });
  onTestFinished(() => vi.useRealTimers());
  expect(first()).toBe('SURE');
});

test('a chain of failed tasks does not print the square of its length', async () => {
  const tasks = Array.from({ length: 1000 }, (_, at) => [
    idAt(at),
    { status: 'failed', after: at > 0 ? idAt(at - 1) : [] },
  ]);
  const inbox = await aScratch(mediatorFiles(Object.fromEntries(tasks))).json('inbox', 'list');

  expect(inbox[0].blocks).toHaveLength(999);
  expect(inbox[900]).toMatchObject({ holds: 99, blocks: [] });
});
