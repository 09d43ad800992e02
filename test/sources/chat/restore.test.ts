import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { chatFiles, journalOf, QUEUE } from '../../support/chat-files.ts';
import { aScratch } from '../../support/scratch.ts';

test.each([
  ['cut short', '{"queue": ["nova", "at'],
  ['of another shape', '{"queue": "nova"}'],
  ['empty', ''],
  ['not text', Buffer.from([0x7b, 0xff, 0, 0, 0xc3])],
])('a queue that is %s is restored from what a reader last saw, and kept', async (_, corrupt) => {
  const files = chatFiles();
  const scratch = aScratch(files);
  await scratch.open();
  scratch.write(QUEUE, corrupt);

  const { inbox, queues, problems, sources } = (await scratch.open()).snapshot;
  expect(inbox).toMatchObject([{ tier: 2, kind: 'corrupt', options: ['restore'] }]);
  expect(problems).toMatchObject([{ path: scratch.path(QUEUE), severity: 'error' }]);
  expect([queues[0].turn, sources[0].stale]).toEqual(['nova', expect.anything()]);
  const { data } = await scratch.act('restore');

  expect(scratch.read(QUEUE)).toBe(files[QUEUE]);
  expect(readFileSync(data.kept)).toEqual(Buffer.from(corrupt));
  expect((await scratch.open()).snapshot.inbox).toEqual([]);
});

test('the copy follows our own writes, and brings back a deleted queue', async () => {
  const scratch = aScratch(chatFiles());
  await scratch.json('chat', 'say', 'Hi', '--as', 'nova');
  const good = scratch.tree();
  rmSync(scratch.path(QUEUE));
  await scratch.json('chat', 'restore');
  expect(scratch.tree()).toEqual(good);
});

test('a corrupt queue is never written: pass fails, and a text is saved in the journal', async () => {
  const scratch = aScratch({ ...chatFiles(), [QUEUE]: '{"queue": [' });
  const before = scratch.tree();
  await expect(scratch.act('pass')).rejects.toMatchObject({ code: 'failed' });
  expect((await scratch.act('say', null, { text: 'Keep this' }, { as: 'nova' })).data.written).toBe('journal');
  expect(scratch.tree()).toEqual({ ...before, [journalOf('nova')]: expect.stringContaining('Keep this') });
});

test('with no good copy, restore needs the names; a dry run keeps nothing', async () => {
  const scratch = aScratch({ ...chatFiles(), [QUEUE]: '{' });
  const before = scratch.tree();
  await expect(scratch.act('restore')).rejects.toThrow('Name the members');
  expect((await scratch.json('chat', 'restore', 'iris', '--dry-run')).diff).toContain('iris');
  expect(scratch.tree()).toEqual(before);
  await scratch.act('restore', null, { names: ['iris', 'nova'] });
  expect(JSON.parse(scratch.read(QUEUE)).queue).toEqual(['iris', 'nova']);
});
