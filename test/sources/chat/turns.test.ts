import { mkdirSync, rmSync, watch } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/model/settings.ts';
import { undo } from '../../../src/swarm/act/undo.ts';
import { CHAT, chatFiles, journalOf, LOG, lockOf, QUEUE } from '../../support/chat-files.ts';
import { aScratch, eventually } from '../../support/scratch.ts';

const now = () => new Date(2026, 4, 7, 12, 30, 15).getTime();
const say = (scratch, as, text, options = {}) => scratch.act('say', null, { text }, { as, now, ...options });
const orderIn = (scratch) => JSON.parse(scratch.read(QUEUE)).queue;

test('init starts a chat that its members can use', async () => {
  const scratch = aScratch();
  await scratch.json('chat', 'init', 'nova', '小明', '--dir', CHAT);
  expect(JSON.parse(scratch.read(QUEUE))).toEqual({ queue: ['nova', '小明'], current: 0, last_write: {} });
  expect(await scratch.json('chat', 'say', 'Hello', '--as', 'nova')).toMatchObject({ written: 'chat', turn: '小明' });
  expect(await scratch.json('chat', 'say', 'Again', '--as', 'nova')).toMatchObject({ written: 'journal' });
});

test('on its turn a member locks, appends, moves to the end, sets its time and unlocks', async () => {
  const queue = (order, time) =>
    `{ // turns\r\n\t"queue": [${order}], "current": 2, "by": "hand",\r\n\t"last_write": {"Nova": "${time}"}\r\n}`;
  const scratch = aScratch({
    [QUEUE]: queue('"nova", "atlas", "iris"', '2026-05-07T12:00:00'),
    [LOG]: '# Chat\r\nHello',
  });
  const seen = [];
  const watcher = watch(scratch.path(CHAT), (_, name) => seen.push(name));
  onTestFinished(() => watcher.close());

  await say(scratch, 'NOVA', 'Two\nlines');

  expect(scratch.read(LOG)).toBe('# Chat\r\nHello\r\n\r\n## 2026-05-07 12:30 — NOVA\r\n\r\nTwo\r\nlines\r\n');
  expect(scratch.read(QUEUE)).toBe(queue('"atlas", "iris", "nova"', '2026-05-07T12:30:15'));
  expect(Object.keys(scratch.tree())).toEqual([LOG, QUEUE]);
  const events = () => seen.filter((name) => !name.startsWith('.')).filter((name, at, all) => name !== all[at - 1]);
  await eventually(events).toEqual(['nova.lock', 'COLLECTIVE_CHAT.md', 'collective_queue.json', 'nova.lock']);
});

test("a member's own lock does not stop it, and goes", async () => {
  const scratch = aScratch({ ...chatFiles(), [lockOf('Nova')]: '' });
  expect((await say(scratch, 'nova', 'Back')).data.written).toBe('chat');
  expect(Object.keys(scratch.tree())).toEqual([LOG, QUEUE]);
});

test('out of turn the text goes to the journal, wherever that is set to be', async () => {
  const scratch = aScratch(chatFiles());
  const before = scratch.tree();
  await say(scratch, 'iris', 'One');
  await say(scratch, 'Iris', '### 2026-01-01 00:00');
  const journal = '### 2026-05-07 12:30\n\nOne\n\n### 2026-05-07 12:30\n\n\\### 2026-01-01 00:00\n';
  expect(scratch.tree()).toEqual({ ...before, [journalOf('iris')]: journal });
  for (const [place, path] of [
    ['~/work/{name}/notes.md', 'work/iris/notes.md'],
    ['~/logs', 'logs/iris-journal.md'],
  ]) {
    await say(scratch, 'iris', 'Elsewhere', { settings: { chat: { journal: place } } });
    expect(scratch.read(`${scratch.home}/${path}`)).toContain('Elsewhere');
  }
});

test('when the write fails the text goes to the journal, and the turn stays', async () => {
  const scratch = aScratch({ [QUEUE]: chatFiles()[QUEUE] });
  mkdirSync(scratch.path(LOG));
  const outcome = await say(scratch, 'nova', 'Keep this');
  expect(outcome).toMatchObject({ data: { written: 'journal' }, warnings: [expect.stringContaining('folder')] });
  expect(scratch.read(journalOf('nova'))).toContain('Keep this');
  expect(orderIn(scratch)[0]).toBe('nova');
  expect(scratch.has(lockOf('nova'))).toBe(false);
});

test("another's lock is waited for a little, then refused", async () => {
  const scratch = aScratch({ ...chatFiles(), [lockOf('iris')]: '' });
  const before = scratch.tree();
  const settings = { thresholds: { ...DEFAULT_SETTINGS.thresholds, lockWaitSeconds: 0.2 } };
  await expect(say(scratch, 'nova', 'Hi', { settings })).rejects.toMatchObject({ code: 'refused' });
  expect(scratch.tree()).toEqual(before);
  setTimeout(() => rmSync(scratch.path(lockOf('iris'))), 300);
  expect((await say(scratch, 'nova', 'Hi')).data.written).toBe('chat');
});

test('the owner posts at any time, without rotating', async () => {
  const files = { ...chatFiles(), [lockOf('iris')]: '' };
  const scratch = aScratch(files);
  await say(scratch, 'user', 'Stop at noon');
  expect(scratch.read(LOG)).toBe(`${files[LOG]}\n## 2026-05-07 12:30 — USER\n\nStop at noon\n`);
  expect(scratch.read(QUEUE)).toBe(files[QUEUE]);
});

test('pass moves the holder to the end with no entry, once, and can be undone', async () => {
  const files = chatFiles();
  const scratch = aScratch(files);
  const seen = await scratch.see('pass');
  expect(await (await scratch.act('pass', null, {}, { seen })).delivery).toMatchObject({ told: false });
  expect(JSON.parse(scratch.read(QUEUE))).toEqual({ ...JSON.parse(files[QUEUE]), queue: ['atlas', 'iris', 'nova'] });
  expect(scratch.read(LOG)).toBe(files[LOG]);
  await expect(scratch.act('pass', null, {}, { seen })).rejects.toThrow('changed while you were deciding');
  await undo(await scratch.open(), { actor: { name: 'user', isOwner: true }, confirmed: 'flag' }, {});
  expect(scratch.read(QUEUE)).toBe(files[QUEUE]);
  await scratch.act('pass', null, {}, { as: 'Nova' });
  expect(orderIn(scratch)[0]).toBe('atlas');
});

test('unlock removes a stale lock, even of a name outside the queue; a fresh one takes force', async () => {
  const scratch = aScratch({ ...chatFiles(), [lockOf('Stranger')]: '', [lockOf('nova')]: '' }).age(
    lockOf('Stranger'),
    11,
  );
  await scratch.json('chat', 'unlock', 'stranger');
  expect(Object.keys(scratch.tree())).toEqual([LOG, QUEUE, lockOf('nova')]);
  await scratch.json('chat', 'unlock', 'nova', '--force');
  expect(Object.keys(scratch.tree())).toEqual([LOG, QUEUE]);
});

test.each([
  ['a speaker who is not named', ['say', 'Hi'], 2, '--as'],
  ['a near miss', ['say', 'Hi', '--as', 'atlsa'], 2, 'It has "atlas"'],
  ['a name that leaves the folder', ['say', 'Hi', '--as', '../nova'], 2, 'cannot be'],
  ['a turn behind a stale lock', ['say', 'Hi', '--as', 'nova'], 3, 'unlock'],
  ["a pass of another's turn", ['pass', '--as', 'iris'], 3, 'nova'],
  ['the removal of a fresh lock', ['unlock', 'nova'], 3, '--force'],
  ['an unlock outside the folder', ['unlock', '../yarn', '--force'], 2, 'no lock'],
  ['a second init', ['init', 'ada', '--dir', CHAT], 3, 'exists'],
  ['an init with one name twice', ['init', 'ada', 'Ada', '--dir', 'new'], 2, 'twice'],
  ['the restore of a sound queue', ['restore'], 3, 'sound'],
])('refuses %s, and changes no byte', async (_, args, exit, cause) => {
  const scratch = aScratch({ ...chatFiles(), [lockOf('nova')]: '', [lockOf('iris')]: '', 'yarn.lock': '' });
  const before = scratch.age(lockOf('iris'), 30).tree();
  const { code, stderr } = await scratch.run('chat', ...args);
  expect([code, stderr]).toEqual([exit, expect.stringContaining(cause)]);
  expect(scratch.tree()).toEqual(before);
});

test('a member that speaks four times at once takes one turn, and loses no text', async () => {
  const scratch = aScratch(chatFiles());
  const results = await Promise.all([1, 2, 3, 4].map((n) => scratch.json('chat', 'say', `Text ${n}`, '--as', 'nova')));
  expect(results.map(({ written }) => written).sort()).toEqual(['chat', 'journal', 'journal', 'journal']);
  expect((scratch.read(LOG) + scratch.read(journalOf('nova'))).match(/Text \d/g)).toHaveLength(4);
  expect(orderIn(scratch)).toEqual(['atlas', 'iris', 'nova']);
});
