import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { appendToJournal, JOURNAL_BOUNDS, stepsOfEntry } from '../../src/files/journal.ts';
import { BOARD, boardFiles } from '../support/bbs-files.ts';
import { shopFiles } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';

const STATE = '../home/.local/state/swarmtop';
const entryAt = (at) => ({ at, actor: 'user', action: 'skip', source: 's', place: 'p', subject: null, summary: 'Did' });
const stepOf = (megabytes) => ({ op: 'replace', path: '/a', before: null, after: Buffer.alloc(megabytes * 2 ** 20) });

test('all that is kept is private to its user', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('skip', '02-payment-api');

  const paths = ['', ...readdirSync(scratch.path(STATE), { recursive: true })];
  expect(paths.filter((path) => path.endsWith('.steps'))).toHaveLength(1);
  // A replaced file is a hard link, which has the mode of the project's file. Its folders are private, and are checked.
  const own = paths.filter((path) => !/^replaced\/\w+\/./.test(path));
  expect(own.filter((path) => statSync(scratch.path(join(STATE, path))).mode & 0o077)).toEqual([]);
});

test('the oldest entries go, and so does what a crash left', () => {
  const scratch = aScratch({ '.left.tmp': '' }).age('.left.tmp', 5);
  for (let at = 0; at < JOURNAL_BOUNDS.entries + 5; at++) scratch.write(`${String(at).padStart(14, '0')}-a-1.json`, '');

  const { id } = appendToJournal(scratch.dir, entryAt(Date.now()));

  const names = readdirSync(scratch.dir).sort();
  expect(names).toHaveLength(JOURNAL_BOUNDS.entries);
  expect([names[0], names.at(-1)]).toEqual(['00000000000006-a-1.json', `${id}.json`]);
});

test('its size is bounded, and one huge change pushes out no other', () => {
  const { dir } = aScratch();
  const entries = [1, 2, 3, 4, 5, 13].map((at) => appendToJournal(dir, entryAt(at), [stepOf(at > 5 ? at : 11)]));

  const bytes = readdirSync(dir).reduce((sum, name) => sum + statSync(join(dir, name)).size, 0);
  expect(bytes).toBeLessThanOrEqual(JOURNAL_BOUNDS.kilobytes * 1024);
  expect(entries.map((entry) => stepsOfEntry(dir, entry) !== null)).toEqual([false, true, true, true, true, false]);
  expect(entries.at(-1).final).toContain('too large');
});

test('a journal that cannot be written is a warning, and the change stands', async () => {
  const scratch = aScratch({ ...shopFiles(), [`${STATE}/journal`]: '' });

  expect((await scratch.act('skip', '06-docs')).warnings.join()).toContain('The change was made, but cannot be undone');
});

test.each(['{"version": 1, "at', '{"version": 1, "at": 5, "marks": 7}'])(
  'a damaged entry is a problem: %s',
  async (text) => {
    const scratch = aScratch({ ...shopFiles(), [`${STATE}/journal/${Date.now()}-a-1.json`]: text });

    await eventually(async () => (await scratch.open()).snapshot.problems).toMatchObject([
      { remedy: expect.stringContaining('delete') },
    ]);
  },
);

test('undo brings a deleted file back in its own encoding', async () => {
  const notes = Buffer.from('\ufeffNotes\r\n', 'utf16le');
  const scratch = aScratch({ ...boardFiles(), 'docs/bbs/cart.md': notes });
  const before = scratch.read(BOARD);
  await scratch.act('archive', null, { summary: 'Done' });
  expect(scratch.has('docs/bbs/cart.md')).toBe(false);

  await scratch.json('undo', '--yes');

  expect([scratch.read(BOARD), scratch.bytes('docs/bbs/cart.md')]).toEqual([before, notes]);
});
