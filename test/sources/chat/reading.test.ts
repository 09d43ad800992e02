import { appendFileSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { selectionOf } from '../../../src/model/selection.ts';
import { DEFAULT_SETTINGS } from '../../../src/model/settings.ts';
import { offer } from '../../../src/swarm/act/offer.ts';
import { CHAT, chatFiles, entryText, journalOf, LOG, lockOf, QUEUE } from '../../support/chat-files.ts';
import { aScratch } from '../../support/scratch.ts';

const read = async (files) => (await aScratch(files).open()).snapshot;
const NOON = new Date(2026, 4, 7, 12);

test('the turn is the first name; members are agents; reading leaves the folder alone', async () => {
  const scratch = aScratch({ ...chatFiles(), [lockOf('Nova')]: '', [`${CHAT}/yarn.lock`]: '# yarn' });
  const before = scratch.tree();
  const { queues, agents, inbox, problems } = await scratch.json('status');
  expect(queues).toMatchObject([
    { order: ['nova', 'atlas', 'iris'], turn: 'nova', locks: [{ agent: 'nova', stale: false }] },
  ]);
  expect(queues[0].entries.map(({ author, text }) => `${author}: ${text}`)).toContain('iris: Report from iris.');
  expect(agents.map(({ id, state }) => `${id} ${state}`)).toEqual(['nova active', 'atlas idle', 'iris idle']);
  expect([inbox, problems, scratch.tree()]).toEqual([[], [], before]);
});

const LOG_TEXT = '# Chat\n\n## 2026-05-07 12:00 — NOVA 🧙‍♂️\n\n早上好\n\n## Disk use\nFine.\n';

test.each([
  ['an emoji and an inner heading', LOG_TEXT],
  ['a byte-order mark and CRLF', `\ufeff${LOG_TEXT.replaceAll('\n', '\r\n')}`],
  ['lone CRs', LOG_TEXT.replaceAll('\n', '\r')],
  ['UTF-16', Buffer.from(`\ufeff${LOG_TEXT}`, 'utf16le')],
  ['a hyphen and no final newline', LOG_TEXT.replace('—', '-').trimEnd()],
  ['seconds and bold', LOG_TEXT.replace('12:00 — NOVA', '12:00:00 — **Nova**')],
  ['the emoji first', LOG_TEXT.replace('NOVA 🧙‍♂️', '⚙️ NOVA')],
  ['the month first, by name', LOG_TEXT.replace('2026-05-07', 'May 7, 2026')],
  ['a weekday and the day first', LOG_TEXT.replace('2026-05-07', 'Thu, 7th May 2026 at')],
  ['a Chinese date', LOG_TEXT.replace('2026-05-07', '2026年5月7日')],
  ['a deeper heading', LOG_TEXT.replace('## 2026', '### 2026')],
  ['a coloured heading', LOG_TEXT.replace('## 2026', '\u001b[1m## 2026')],
  ['a zone', LOG_TEXT.replace('2026-05-07 12:00', NOON.toISOString().replace('.000', ''))],
])('reads a log that has %s', async (_, log) => {
  const { queues } = await read({ ...chatFiles(), [LOG]: log });
  expect(queues[0].entries).toEqual([{ author: 'nova', at: NOON.toISOString(), text: '早上好\n\n## Disk use\nFine.' }]);
});

test.each([
  ['## 13.12.2026 09:41 — IRIS', new Date(2026, 11, 13, 9, 41).toISOString(), null],
  ['## 01.12.2026 09:41 — IRIS', null, 'no date that can be read for certain'],
  ['## 2026-02-30 09:41 — IRIS', null, 'no date that can be read for certain'],
  ['## IRIS — 2026-12-01 09:41', undefined, 'looks like a heading'],
  ['## 09:41 — IRIS', undefined, 'looks like a heading'],
  ['**2026-12-01 09:41 — IRIS**', undefined, 'looks like a heading'],
  ['### 2026-12-01 09:41', undefined, null],
  ['### 2026-12-01 09:41 — Outage', undefined, 'looks like a heading'],
  ['### 2026-12-01 09:41 — 数据库迁移完成', undefined, 'looks like a heading'],
  ['```sh\n# 2026-12-01 03:00 - BACKUP\n```', undefined, null],
  ['## [1.2.0] - 2026-12-20', undefined, null],
  ['## Plan for 2026-12-01', undefined, null],
])('%s is an entry, a warning or plain text', async (heading, at, warning) => {
  const { queues, problems } = await read({ ...chatFiles(), [LOG]: `${LOG_TEXT}${heading}\nLater\n` });
  expect(queues[0].entries.slice(1)).toEqual(at === undefined ? [] : [{ author: 'iris', at, text: 'Later' }]);
  expect(problems).toMatchObject(warning ? [{ line: 9, message: expect.stringContaining(warning) }] : []);
});

test.each(['"2026-05-07T12:00:00"', '"2026-05-07 12:00"', NOON.getTime() / 1000, `"${NOON.getTime()}"`])(
  'reads a queue with comments, trailing commas and the time %s',
  async (time) => {
    const { queues, problems } = await read({
      [QUEUE]: `// turns\n{"queue": ["nova",], "last_write": {"NOVA": ${time},},}`,
    });
    expect([queues[0].lastWrite, problems]).toEqual([{ nova: NOON.toISOString() }, []]);
  },
);

test('a current other than 0 and a misspelt name are pointed out, and change nothing', async () => {
  const queue = '{\n"queue": ["ezeziel", "iris"],\n"current": 1\n}';
  const { queues, problems } = await read({ [QUEUE]: queue, [LOG]: entryText('ezekiel', 'Hello') });
  expect(queues[0]).toMatchObject({ turn: 'ezeziel', lastWrite: { ezeziel: null } });
  expect(problems).toMatchObject([
    { line: 3, message: expect.stringContaining('"current" is 1') },
    { message: expect.stringMatching(/"ezekiel".*"ezeziel"/) },
  ]);
});

test('a stale lock and a silent speaker are suspicions whose options apply, by thresholds that can be set', async () => {
  const scratch = aScratch({ ...chatFiles({ nova: 61, atlas: 70, iris: 5 }), [lockOf('stranger')]: '' });
  const swarm = await scratch.age(lockOf('stranger'), 11).open();
  expect(swarm.snapshot.inbox).toMatchObject([
    { tier: 2, kind: 'silent', subject: 'nova', options: ['pass', 'heal'] },
    { tier: 2, kind: 'lock', subject: 'stranger', options: ['unlock'] },
  ]);
  for (const item of swarm.snapshot.inbox) {
    for (const option of item.options)
      expect(offer(swarm, option, selectionOf(swarm.views[0], item))).toHaveProperty('effect');
  }
  const thresholds = { ...DEFAULT_SETTINGS.thresholds, silentMinutes: 90, staleLockMinutes: 20 };
  expect((await scratch.open({ settings: { thresholds } })).snapshot.inbox).toEqual([]);
});

test("a dead turn holder's lock is one item, with unlock and pass", async () => {
  const scratch = aScratch({ ...chatFiles({ nova: 200, atlas: 5 }), [lockOf('nova')]: '' }).age(lockOf('nova'), 120);
  expect((await scratch.open()).snapshot.inbox).toMatchObject([{ kind: 'lock', options: ['unlock', 'pass', 'heal'] }]);
});

test('times in the future are clock skew, not silence', async () => {
  const scratch = aScratch({ ...chatFiles({ nova: -300, atlas: 5 }), [lockOf('atlas')]: '' }).age(
    lockOf('atlas'),
    -300,
  );
  expect((await scratch.open()).snapshot.inbox).toEqual([]);
});

test('a 100 MB chat is read from its end, and an append costs what was appended', async () => {
  const scratch = aScratch(chatFiles());
  truncateSync(scratch.path(LOG), 100 * 1024 * 1024);
  appendFileSync(scratch.path(LOG), entryText('iris', 'Filler. '.repeat(40)).repeat(400));
  const [open] = (await scratch.open()).sources;
  const opening = open.reader.counts.bytes;
  expect(opening).toBeLessThan(70_000);
  appendFileSync(scratch.path(LOG), entryText('nova', 'The latest.'));
  expect(open.freshView().queues[0].entries.at(-1).text).toBe('The latest.');
  expect(open.reader.counts.bytes - opening).toBeLessThan(1000);
});

test('show pages back through the whole log', async () => {
  const log = Array.from({ length: 900 }, (_, index) => entryText('iris', `第 ${index} 条`)).join('');
  const scratch = aScratch({ ...chatFiles(), [LOG]: log });
  let page = await scratch.act('chat-show');
  const [end, footer] = page.text.split('\n---\n');
  expect(footer).toContain('nova → atlas → iris');
  let whole = end;
  expect(page.log.earlier).not.toBeNull();
  while (page.log.earlier) {
    page = await scratch.act('chat-show', null, page.log.earlier);
    whole = page.text + whole;
  }
  expect(whole).toBe(log);
});

test("a member's journal is readable, whatever the case of its name", async () => {
  const scratch = aScratch({ ...chatFiles(), [journalOf('ATLAS')]: '### 2026-12-01 09:55\n\nWaiting.\n' });
  expect((await scratch.run('chat', 'journal', 'Atlas')).stdout).toContain('Waiting.');
  expect((await scratch.act('journal', 'iris')).text).toContain('no journal');
});
