import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { chatFiles, entryText, journalOf, LOG } from '../../support/chat-files.ts';
import { shopFiles, LOG as TEAM_LOG } from '../../support/mediator-files.ts';
import { aScratch } from '../../support/scratch.ts';

const NOISE = createHash('shake256', { outputLength: 3000 }).digest();
const TEXT = chatFiles()[LOG];
const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const wide = (text) => Buffer.from(text, 'utf16le');
const say = (scratch, as) => scratch.act('say', null, { text: '早上好' }, { as });

test.each([
  ['one stray byte', joined(TEXT, [0xff], '\n')],
  ['GBK', joined(TEXT, [0xd4, 0xe7, 0xc9, 0xcf, 0xba, 0xc3])],
  ['random bytes', joined(NOISE, TEXT)],
  ['a run of zeros', joined(Buffer.alloc(9000), TEXT)],
  ['UTF-16 after UTF-8', joined(TEXT, wide(entryText('iris', 'More')))],
  ['one byte after UTF-16', joined(wide(`\ufeff${TEXT}`), 'x')],
])('a log with %s gets one warning, and what is said next reads back', async (_, bytes) => {
  const scratch = aScratch({ ...chatFiles(), [LOG]: bytes });
  expect((await scratch.open()).snapshot.problems).toMatchObject([
    { path: scratch.path(LOG), severity: 'warning', message: expect.stringContaining('not UTF-8') },
  ]);

  await say(scratch, 'nova');

  const { entries } = (await scratch.open()).snapshot.queues[0];
  expect([entries[0].text, entries.at(-1)]).toMatchObject(['Report from nova.', { author: 'nova', text: '早上好' }]);
});

test.each(['utf8', 'utf16le'])('a character that the window cuts is no damage (%s)', async (charset) => {
  for (const extra of ['', 'a', 'aa', 'aaa']) {
    const log = Buffer.from(`\ufeff${TEXT}${'🌙'.repeat(20_000)}${extra}\n`, charset);
    expect((await aScratch({ ...chatFiles(), [LOG]: log }).open()).snapshot.problems).toEqual([]);
  }
});

test("a journal and a team's log are held to the same", async () => {
  const scratch = aScratch({ ...chatFiles(), ...shopFiles(), [journalOf('atlas')]: NOISE });
  appendFileSync(scratch.path(TEAM_LOG), Buffer.from([0xff, 10]));
  const { problems } = (await scratch.open()).snapshot;
  expect(problems).toMatchObject([{ path: scratch.path(TEAM_LOG), severity: 'warning' }]);
  expect((await scratch.act('journal', 'atlas')).warnings).toEqual([expect.stringContaining('not UTF-8')]);
});

test('a journal that cannot be written is named once', async () => {
  const scratch = aScratch(chatFiles());
  const path = scratch.path(journalOf('atlas'));
  execFileSync('mkfifo', [path]);
  await expect(say(scratch, 'atlas')).rejects.toMatchObject({
    message: `${path}: it is not a regular file. Nothing was written.`,
  });
});
