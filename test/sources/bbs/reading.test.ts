import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { selectionOf } from '../../../src/model/selection.ts';
import { offer } from '../../../src/swarm/act/offer.ts';
import { aMessage, aQuestion, BOARD, boardFiles, boardText, someMessages } from '../../support/bbs-files.ts';
import { aScratch } from '../../support/scratch.ts';

const read = async (files) => (await aScratch(files).open()).snapshot;
const contents = ({ messages }) =>
  messages.map(({ id, from, to, type, summary, fields }) => ({ id, from, to, type, summary, ...fields }));

const MESSAGES = [
  aMessage(1, { from: '开发', files: 'src/a.ts, src/b.ts' }),
  aQuestion(2, { summary: 'Pay $& in C:\\new\\1 # now' }),
];
const CLEAN = boardText(MESSAGES);

const FORMS = {
  clean: CLEAN,
  'a byte-order mark and CRLF': `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
  'UTF-16': Buffer.from(`\ufeff${CLEAN}`, 'utf16le'),
  'no-break spaces': CLEAN.replaceAll(' ', '\u00a0'),
  'no final newline': CLEAN.trimEnd(),
  'blank lines': CLEAN.replaceAll('\n', '\n\n'),
  'a note that mentions the tags': `Write between <message> and </message>.\n${CLEAN}`,
  'full-width colons': CLEAN.replace(/(id|from|to|type|summary|files): /g, '$1：'),
  'tabs as indent': CLEAN.replaceAll('\n  ', '\n\t'),
  'an indented block': CLEAN.replace(/^([- ])/gm, '  $1'),
  'a bullet for each field': CLEAN.replaceAll('\n  ', '\n- '),
  'capital letters': CLEAN.replace('to: user', 'To: User').replace('- id', '- ID'),
  'a summary that runs on': CLEAN.replace('Pay $& ', () => 'Pay $&\n    '),
  'a block scalar': CLEAN.replace('summary: Pay', 'summary: |\n    Pay'),
  'files in brackets': CLEAN.replace('src/a.ts, src/b.ts', '[src/a.ts, src/b.ts]'),
  'files as items': CLEAN.replace(' src/a.ts, src/b.ts', '\n    - src/a.ts\n    - src/b.ts'),
  'a comment': CLEAN.replace('<message>\n', '<message>\n<!-- at most seven -->\n'),
  'colour codes around a key': CLEAN.replace('  summary:', '  \u001b[1msummary\u001b[0m:'),
  'a coloured line': CLEAN.replace('  to: user', '\u001b[32m  to: user\u001b[0m'),
  'bold fields': CLEAN.replace(/ (from|to): /g, ' **$1:** '),
  'no history block': CLEAN.replace('<history>\n</history>\n', ''),
};

test.each(Object.entries(FORMS))('reads a board that has %s', async (_, text) => {
  const snapshot = await read({ [BOARD]: text });
  expect(contents(snapshot)).toEqual(MESSAGES);
  expect(snapshot.problems).toEqual([]);
});

test('the older file name is read, and pointed out when both are there', async () => {
  expect(contents(await read({ 'docs/bbs/bbs.md': CLEAN }))).toEqual(MESSAGES);
  const both = await read({ 'docs/bbs/bbs.md': CLEAN, ...boardFiles() });
  expect(both.messages).toEqual([]);
  expect(both.problems).toMatchObject([{ message: expect.stringContaining('older board') }]);
});

test('a line that runs on is text even where it looks like a key', async () => {
  const summary = 'Steps\n    risk: low\n  Note: see\n  https://example.test/a\n    - id: 7\n  to: me';
  const [message] = (await read(boardFiles([aMessage(1, { summary, owner: 'ada' })]))).messages;
  expect(message).toMatchObject({ to: 'test', summary: summary.replace(/\s+/g, ' '), fields: { owner: 'ada' } });
});

test.each(['id:', '  id:', '2. id:', '- **id**:', '- **id:**', '• `id`:', '### ID:', '\u001b[33m- id:\u001b[0m'])(
  'a message that starts with %j is its own, with a warning, and outlives the one before it',
  async (start) => {
    const scratch = aScratch({ [BOARD]: CLEAN.replace('- id: m-20261201-02', `${start} m-20261201-02`) });
    const { snapshot } = await scratch.open();
    expect(contents(snapshot)).toEqual(MESSAGES);
    expect(snapshot.problems).toMatchObject([{ line: 10, message: expect.stringContaining('unusual way') }]);
    await scratch.act('handled', 'm-20261201-01');
    expect(contents((await scratch.open()).snapshot)).toEqual(MESSAGES.slice(1));
  },
);

test('a message indented into the one before it is pointed out, and is not deleted with it', async () => {
  const text = CLEAN.replace(/- id: m-20261201-02.*now/s, (second) => second.replace(/^/gm, '      '));
  const scratch = aScratch({ [BOARD]: text });
  expect((await scratch.open()).snapshot.problems[0]).toMatchObject({
    line: 10,
    message: 'this second "id" is read as part of the "files" above it',
  });
  await expect(scratch.act('handled', 'm-20261201-01')).rejects.toThrow(':10: this reads like another message');
  await expect(scratch.act('reply', 'm-20261201-01', { summary: 'Seen' })).rejects.toThrow('another message');
  expect(scratch.read(BOARD)).toBe(text);
});

test('one repeated key at the end of a message is its text, with a warning, and no message of its own', async () => {
  const { messages, problems } = await read(boardFiles([aMessage(1, { summary: 'Send it\n  to: me' }), aMessage(2)]));
  expect(messages.map(({ summary }) => summary)).toEqual(['Send it to: me', 'Part 2 is ready to check.']);
  expect(problems).toMatchObject([{ line: 9, message: expect.stringContaining('second "to"') }]);
});

test('a line that runs on from a field of one line is pointed out', async () => {
  const { problems } = await read(boardFiles([aMessage(1, { type: 'bug\n  ~~Risk~~ high' })]));
  expect(problems).toMatchObject([{ line: 8, message: 'this line is read as part of the "type" above it' }]);
});

test('a message to the user is a decision, and roles are not agents', async () => {
  const swarm = await aScratch(
    boardFiles([aMessage(1), aQuestion(2), aMessage(3, { to: 'all' }), aMessage(4, { to: 'dev, User' })]),
  ).open();
  const { inbox, agents, sources } = swarm.snapshot;
  expect(inbox).toMatchObject([
    { ref: 'bbs:m-20261201-02', tier: 1, kind: 'question', options: ['reply', 'handled'] },
    { ref: 'bbs:m-20261201-04', tier: 1, kind: 'handoff', options: ['handled', 'reply'] },
  ]);
  expect(agents).toEqual([]);
  expect(sources[0].details.capacity).toBe(7);
});

test('a full board is a suspicion, and every option of every item applies', async () => {
  const swarm = await aScratch(boardFiles([...someMessages(6), aQuestion(7)])).open();
  expect(swarm.snapshot.inbox.map(({ tier, kind }) => [tier, kind])).toEqual([
    [1, 'question'],
    [2, 'full'],
  ]);
  for (const item of swarm.snapshot.inbox) {
    for (const option of item.options)
      expect(offer(swarm, option, selectionOf(swarm.views[0], item))).toHaveProperty('effect');
  }
  expect(offer(swarm, 'post', { view: swarm.views[0] })).toHaveProperty('refusal');
});

test('a bad entry is shown with its line, and hides no other', async () => {
  const { id, ...nameless } = aMessage(2);
  const text = `${boardText([aMessage(1), nameless, aMessage(1, { summary: 'Twin' })]).replace('<message>\n', '<message>\nTODO\n')}- id: m-9\n`;
  const { messages, problems } = await read({ [BOARD]: text });
  expect(messages.map((message) => message.id)).toEqual(['m-20261201-01', 'no-id', 'm-20261201-01~2']);
  expect(problems.map(({ line, message }) => `${line} ${message}`)).toEqual([
    '4 this text belongs to no entry',
    '10 no-id has no id',
    '14 two messages have the id m-20261201-01',
    '23 this message is outside the <message> block, so no role reads it',
  ]);
});

test('lines that end in a lone CR are an error, not one long id', async () => {
  const { messages, problems } = await read({ [BOARD]: CLEAN.replaceAll('\n', '\r') });
  expect(messages).toEqual([]);
  expect(problems).toMatchObject([{ severity: 'error', message: expect.stringContaining('lone CR') }]);
});

test('a board that ends inside a character is a problem on that line, which may be a cut', async () => {
  const bytes = Buffer.from(CLEAN);
  const { problems } = await read({ [BOARD]: bytes.subarray(0, bytes.indexOf('开') + 2) });
  expect(problems).toMatchObject([{ line: 5, remedy: expect.stringContaining('cut short') }]);
});

test('a closing tag inside a sentence does not end the block', async () => {
  const { messages, problems } = await read(
    boardFiles([aMessage(1, { summary: 'Drop </message> here' }), aMessage(2)]),
  );
  expect(messages).toHaveLength(2);
  expect(problems).toMatchObject([{ line: 8, message: expect.stringContaining('bbs.py') }]);
});

test('a board that is cut short keeps its last good view, and is never written', async () => {
  const scratch = aScratch(boardFiles(MESSAGES));
  const swarm = await scratch.open();
  const cut = CLEAN.slice(0, CLEAN.indexOf('</message>'));
  scratch.write(BOARD, cut);
  swarm.sources[0].freshView();
  await swarm.settle({ fetch: () => false });
  expect(swarm.views[0].messages).toHaveLength(2);
  expect(swarm.views[0].problems).toMatchObject([{ line: 3, severity: 'error' }]);
  await expect(scratch.act('post', null, aMessage(3))).rejects.toMatchObject({ code: 'failed' });
  await expect(scratch.act('bbs-list')).rejects.toThrow('never closed');
  expect(scratch.tree()).toEqual({ [BOARD]: Buffer.from(cut).toString('latin1') });
});

test('a detail file is the body, but only from inside docs/bbs', async () => {
  const details = [
    'docs/bbs/refunds.md',
    '[see](docs/bbs/refunds.md#why)',
    'docs/bbs/../../.env',
    'docs/bbs/link.md',
    '../../.env',
    'as we discussed',
  ];
  const messages = details.map((detail, index) => aMessage(index + 1, { detail }));
  const scratch = aScratch({ ...boardFiles(messages), 'docs/bbs/refunds.md': '# Refunds\n', '.env': 'private' });
  symlinkSync(scratch.path('.env'), scratch.path('docs/bbs/link.md'));
  const { snapshot } = await scratch.open();
  expect(snapshot.messages.map(({ body }) => body)).toEqual(['# Refunds\n', '# Refunds\n', '', '', '', '']);
  expect(snapshot.problems.map(({ message }) => message)).toEqual(Array(3).fill(expect.stringContaining('outside')));
  expect((await scratch.act('bbs-show', 'm-20261201-01')).text).toContain('# Refunds');
});

test('an unchanged board is not parsed again', async () => {
  const [open] = (await aScratch(boardFiles(MESSAGES)).open()).sources;
  const { parsed } = open.reader.counts;
  open.freshView();
  expect(open.reader.counts.parsed).toBe(parsed);
});

test("list prints the snapshot's array; a role sees its own and those to all; history is readable", async () => {
  const history = [{ date: '2026-11-30', summary: 'Tables designed.' }];
  const scratch = aScratch(boardFiles([aMessage(1), aQuestion(2), aMessage(3, { to: 'all' })], history));
  expect(await scratch.json('bbs', 'list')).toEqual((await scratch.json('status')).messages);
  const { json } = await scratch.act('bbs-list', null, { to: 'Test' });
  expect(json.map(({ id }) => id)).toEqual(['m-20261201-01', 'm-20261201-03']);
  expect(await scratch.act('bbs-history')).toMatchObject({ json: history, text: '2026-11-30  Tables designed.' });
});

test('a message keeps its age from one command to the next, though the board is written again', async () => {
  const question = aQuestion(1, { id: 'q1' });
  const scratch = aScratch(boardFiles([question])).age(BOARD, 300);
  const [before] = await scratch.json('bbs', 'list');
  scratch.write(BOARD, boardText([question, aQuestion(2, { id: 'q2', summary: 'The new one' })]));

  expect((await scratch.json('bbs', 'list'))[0].sentAt).toBe(before.sentAt);
  expect((await scratch.run('status', '--line')).stdout).toContain('The new one');
});

test.each([
  'The mail is wrong. It has\n    from: noreply@shop.test\n    to: the buyer',
  '|\n    - id: the order number\n    - type: card or cash',
])('lines under the summary %j are only text, and the question can be answered', async (summary) => {
  const scratch = aScratch(boardFiles([aQuestion(1, { summary })]));
  expect((await scratch.open()).snapshot.problems).toEqual([]);
  await scratch.act('reply', 'm-20261201-01', { summary: 'Fixed' });
  expect((await scratch.open()).snapshot.messages).toMatchObject([{ summary: 'Fixed' }]);
});
