import { expect, test } from 'vitest';
import { secretIn } from '../../../src/model/secrets.ts';
import { offer } from '../../../src/swarm/act/offer.ts';
import { undo } from '../../../src/swarm/act/undo.ts';
import { aMessage, aQuestion, BOARD, boardFiles, boardText, someMessages } from '../../support/bbs-files.ts';
import { aScratch } from '../../support/scratch.ts';

const NEW = { from: 'dev', to: 'test', type: 'handoff', summary: 'Ready.', date: '2026-12-01' };
const add = (scratch, inputs = {}, options = {}) => scratch.act('post', null, { ...NEW, ...inputs }, options);
const flags = (inputs) => Object.entries({ ...NEW, ...inputs }).flatMap(([name, value]) => [`--${name}`, value]);
const undoLast = async (scratch) =>
  undo(await scratch.open(), { actor: { name: 'user', isOwner: true, isCertain: true }, confirmed: 'flag' }, {});

test('init creates an empty board, and leaves one that exists', async () => {
  const scratch = aScratch();
  await scratch.json('bbs', 'init');
  expect(scratch.tree()).toEqual(boardFiles());
  scratch.write(BOARD, boardText([aMessage(1)]));
  await scratch.act('bbs-init');
  expect(scratch.tree()).toEqual(boardFiles([aMessage(1)]));
});

test('add writes the fields in order, with whitespace collapsed', async () => {
  const scratch = aScratch(boardFiles([aMessage(1)]));
  const extras = { files: 'a, b', verify: 'npm test', need: 'A look', risk: 'Low', decision: 'Go', detail: 'none yet' };
  const reversed = Object.fromEntries(Object.entries(extras).reverse());
  const result = await scratch.json('bbs', 'add', ...flags({ ...reversed, summary: ' Two\n\tlines ' }));
  expect(result.id).toBe('m-20261201-02');
  expect(scratch.tree()).toEqual(boardFiles([aMessage(1), aMessage(2, { summary: 'Two lines', ...extras })]));
});

test("an id is one more than the local day's highest, counting what replies answer", async () => {
  const scratch = aScratch(boardFiles([aMessage(2), aMessage(3, { reply_to: 'm-20261201-09' })]));
  expect((await add(scratch)).data.id).toBe('m-20261201-10');
  const now = () => new Date(2026, 11, 2, 0, 5).getTime();
  expect((await add(scratch, { date: undefined }, { now })).data.id).toBe('m-20261202-01');
  expect((await add(scratch, { 'reply-to': 'm-20261201-11' })).data.id).toBe('m-20261201-12');
});

test('an edit keeps UTF-16, CRLF, blank lines and the older name', async () => {
  const untidy = (messages) =>
    Buffer.from(`\ufeff${boardText(messages).replace('</m', '\n</m').trimEnd()}`.replaceAll('\n', '\r\n'), 'utf16le');
  const scratch = aScratch({ 'docs/bbs/bbs.md': untidy([aMessage(1)]) });
  await add(scratch);
  expect(scratch.tree()).toEqual({
    'docs/bbs/bbs.md': untidy([aMessage(1), aMessage(2, { summary: 'Ready.' })]).toString('latin1'),
  });
});

test('a summary holds 500 code points', async () => {
  const scratch = aScratch(boardFiles());
  await add(scratch, { summary: '🙂'.repeat(500) });
  await expect(add(scratch, { summary: '🙂'.repeat(501) })).rejects.toThrow('501 characters');
});

const TOKEN = `ghp_${'a1'.repeat(18)}`;

test.each([
  ['an eighth message', 7, ['add', ...flags({})], 3, 'm-20261201-07'],
  ['a long summary', 1, ['add', ...flags({ summary: 'x'.repeat(501) })], 3, '500'],
  ['a long reply', 1, ['reply', 'm-20261201-01', '--summary', 'x'.repeat(501)], 3, '--detail'],
  ['a secret', 1, ['add', ...flags({ verify: `login ${TOKEN}` }), '--wait'], 3, 'The verify field'],
  ['a day that does not exist', 1, ['add', ...flags({ date: '2026-02-30' })], 2, '--date'],
  ['an unknown message', 1, ['done', 'm-1999'], 2, 'no message'],
  ['an unconfirmed clear', 1, ['clear'], 2, '--yes'],
  ['an unconfirmed archive', 0, ['archive', '--summary', 'Done'], 2, 'docs/bbs/topic.md'],
  ['an archive with messages left', 1, ['archive', '--summary', 'Done', '--yes'], 3, 'm-20261201-01'],
  ['a long archive summary', 0, ['archive', '--summary', 'x'.repeat(121), '--yes'], 3, '120'],
])('refuses %s, and changes no byte', async (_, count, args, exit, cause) => {
  const scratch = aScratch({ ...boardFiles(someMessages(count)), 'docs/bbs/topic.md': 'Notes' });
  const before = scratch.tree();
  const { code, stdout, stderr } = await scratch.run('bbs', ...args);
  expect([code, stderr]).toEqual([exit, expect.stringContaining(cause)]);
  expect(stdout + stderr).not.toContain(TOKEN);
  expect(scratch.tree()).toEqual(before);
});

test.each([
  `sk-${'aB3'.repeat(9)}`,
  `AKIA${'A1'.repeat(8)}`,
  '-----BEGIN OPENSSH PRIVATE KEY-----',
  'password: hunter2',
  'password: my-secret-123',
  'DB_PASS=s3cr3tPw99',
  'pwd=Sup3rS3cret',
  'PASSWORD=admin-1',
  'mysql --password S3cretPw99',
  'deploy --api-key 8f3kQ92mZx1p',
  'key: 9f8e7d6c5b4a39281706f5e4d3c2b1a0',
  'secret: wJalrXUtnFEMI/K7MDENG/bPxRfiCY',
  'The password is hunter2.',
  'DB_PASSWORD=swordfish',
  '"api_key": "9f8e7d6c5b4a"',
  '密码：abc123456',
  'postgres://shop:s3cret@db/shop',
  `Authorization: Bearer ${'k9'.repeat(12)}`,
])('%s is a secret', (text) => expect(secretIn(text)).not.toBeNull());

test.each([
  'The token is expired; the password: required',
  'Set API_KEY=$SHOP_KEY or token: <your token>',
  'Fixed in 3f786850e387550fdab836ed7e6dc881de23001b',
  'See task-runner-configuration and sk-learn-based-classifier',
  'max_token=4096, ssh://git@host:22/shop',
  'Reset password: src/auth/reset.ts',
  'refresh token: src/auth/oauth2.ts',
  'Bug in password: src/auth/v2.ts:41',
  'token: `lib/oauth2`, secret: config2.yaml',
  'reset password: step-2 fails',
  'Tests pass: 118/120, pass=1180, bypass=enabled',
  'pwd=/home/dev/shop2, sort key: created_at_2, key=order_id',
  'All tests pass: test_login_v2; tests pass: e2e-checkout, unit',
  '密码是sha256加密的',
  'The password is base64-encoded, the old password is SHA-256 hashed',
  'Token: 15-minute expiry; design token: color-primary-500',
  'Rename token: getAccessToken() is gone',
  'secret: STRIPE_WEBHOOK_SECRET is unset. The API key is STRIPE_SECRET_KEY_TEST in CI',
  'Add a --password option, and --token --verbose',
])('%s is no secret', (text) => expect(secretIn(text)).toBeNull());

const ASKED = 'm-20261201-01';

test.each([
  ['answers as the owner', 'reply', ASKED, { from: 'user', summary: 'Yes' }, 'dev'],
  ['posts as the owner', 'post', null, { ...NEW, from: '@User' }, 'dev'],
  ["answers the owner's question", 'reply', ASKED, { summary: 'Yes' }, 'dev'],
  ['answers it by posting', 'post', null, { ...NEW, 'reply-to': ASKED }, 'dev'],
  ['answers it, named only by --from', 'reply', ASKED, { from: 'dev', summary: 'Yes' }, 'user'],
  ['answers its own question to the owner', 'reply', ASKED, { summary: 'Yes' }, 'product'],
  ["deletes another's question to the owner", 'handled', ASKED, {}, 'dev'],
])('refuses an agent that %s', async (_, action, id, inputs, as) => {
  const scratch = aScratch(boardFiles([aQuestion(1)]));
  await expect(scratch.act(action, id, inputs, { as })).rejects.toMatchObject({ code: 'refused' });
  expect(scratch.tree()).toEqual(boardFiles([aQuestion(1)]));
});

test('the asker may withdraw a question, and a role that is asked beside the owner may answer', async () => {
  const scratch = aScratch(boardFiles([aQuestion(1), aQuestion(2, { to: 'user, dev' })]));
  await scratch.act('handled', ASKED, {}, { as: 'Product' });
  await scratch.act('reply', 'm-20261201-02', { summary: 'Yes' }, { as: 'dev' });
  expect((await scratch.open()).snapshot.messages).toMatchObject([{ from: 'dev', to: 'product' }]);
});

test('a reply replaces the original, even on a full board, and leaves a follow-up', async () => {
  const scratch = aScratch(boardFiles([aQuestion(1), ...someMessages(7).slice(1)]));
  const result = await scratch.json('bbs', 'reply', 'm-20261201-01', '--summary', 'Yes', '--date', '2026-12-01');
  const reply = aMessage(8, {
    from: 'user',
    to: 'product',
    type: 'decision',
    summary: 'Yes',
    reply_to: 'm-20261201-01',
  });
  expect(scratch.tree()).toEqual(boardFiles([...someMessages(7).slice(1), reply]));
  expect(result.told).toBe(false);
  const followUps = async () => (await scratch.open()).snapshot.inbox.filter(({ tier }) => tier === 3);
  expect(await followUps()).toMatchObject([{ agent: 'product', line: expect.stringContaining('m-20261201-08') }]);
  await scratch.act('handled', 'm-20261201-08', {}, { as: 'product' });
  expect(await followUps()).toEqual([]);
});

test.each([
  ['several lines', '可以。\n- up to $100\n- not gift cards'],
  ['a long text', 'word '.repeat(200).trim()],
])("the dashboard's reply keeps %s whole in a detail file, and undo removes it", async (_, summary) => {
  const scratch = aScratch(boardFiles([aQuestion(1)]));
  const swarm = await scratch.open();
  const { preset } = offer(swarm, 'reply', { view: swarm.views[0], message: swarm.snapshot.messages[0] });
  await scratch.act('reply', 'm-20261201-01', { ...preset, summary });
  const { messages, problems } = (await scratch.open()).snapshot;
  expect(messages).toMatchObject([{ body: `${summary}\n`, summary: expect.stringContaining(summary.slice(0, 3)) }]);
  expect(problems).toEqual([]);
  await undoLast(scratch);
  expect(scratch.tree()).toEqual(boardFiles([aQuestion(1)]));
});

test('done deletes one message; clear deletes those that were confirmed, and keeps the history', async () => {
  const history = [{ date: '2026-11-30', summary: 'Earlier.' }];
  const scratch = aScratch(boardFiles(someMessages(3), history));
  const seen = await scratch.see('clear');
  await scratch.act('handled', 'm-20261201-02');
  expect(scratch.tree()).toEqual(boardFiles([aMessage(1), aMessage(3)], history));
  await expect(scratch.act('clear', null, {}, { seen })).rejects.toThrow('changed while');
  await scratch.act('clear');
  expect(scratch.tree()).toEqual(boardFiles([], history));
});

test('archive keeps the newest nine, and deletes only the topic files that were listed', async () => {
  const history = Array.from({ length: 9 }, (_, day) => ({ date: `2026-11-0${day + 1}`, summary: `Day ${day}` }));
  const kept = { 'docs/bbs/sketch.png': 'x', 'docs/bbs/old/a.md': 'x', 'docs/guide.md': 'x' };
  const scratch = aScratch({ ...boardFiles([], history), ...kept, 'docs/bbs/refunds.md': 'x' });
  const swarm = await scratch.open();
  const { effect } = offer(swarm, 'archive', { view: swarm.views[0] });
  expect(effect).toContain('docs/bbs/refunds.md');
  const seen = await scratch.see('archive');
  const before = scratch.write('docs/bbs/later.md', 'x').tree();
  const entry = { date: '2026-12-01', summary: 'Shipped' };
  await expect(scratch.act('archive', null, entry, { seen })).rejects.toThrow('changed while you were deciding');
  await scratch.act('archive', null, entry);
  expect(scratch.tree()).toEqual({
    ...boardFiles([], [...history.slice(1), entry]),
    ...kept,
  });
  await undoLast(scratch);
  expect(scratch.tree()).toEqual(before);
  await scratch.json('bbs', 'archive', '--summary', 'Again', '--keep-details', '--yes');
  expect(Object.keys(scratch.tree())).toEqual(Object.keys(before));
});

test('undo keeps what agents posted since, and never overfills the board', async () => {
  const scratch = aScratch(boardFiles(someMessages(7)));
  await scratch.act('handled', 'm-20261201-01');
  await add(scratch, {}, { as: 'dev' });
  await expect(undoLast(scratch)).rejects.toThrow('more than 7');
  await scratch.act('handled', 'm-20261201-02', {}, { as: 'test' });
  await undoLast(scratch);
  expect(scratch.tree()).toEqual(
    boardFiles([...someMessages(7).slice(2), aMessage(8, { summary: 'Ready.' }), aMessage(1)]),
  );
});

test('ten writers at once fill the board with seven different ids', async () => {
  const scratch = aScratch(boardFiles());
  const runs = await Promise.all(
    someMessages(10).map(({ summary }) => scratch.run('bbs', 'add', ...flags({ summary }))),
  );
  expect(runs.map(({ code }) => code).sort()).toEqual([0, 0, 0, 0, 0, 0, 0, 3, 3, 3]);
  expect((await scratch.open()).snapshot.messages.map(({ id }) => id)).toEqual(someMessages(7).map(({ id }) => id));
});
