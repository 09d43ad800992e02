/** Each step is refused for one cause, and succeeds without it. */
import { expect, test } from 'vitest';
import { aMessage, aQuestion, boardFiles } from '../support/bbs-files.ts';
import { CHAT, chatFiles, LOG, QUEUE } from '../support/chat-files.ts';
import { mediatorFiles } from '../support/mediator-files.ts';
import { pondFiles } from '../support/pond-files.ts';
import { aScratch } from '../support/scratch.ts';

const ID = 'm-20261201-01';
const team = (status, options) => () => mediatorFiles({ '01-api': { status, owner: 'backend' } }, options);
const board = (message) => () => boardFiles([message]);
const FROM_OWNER = aMessage(1, { from: 'user', to: 'dev', type: 'decision' });
const locked = () => ({ ...chatFiles(), [`${CHAT}/nova.lock`]: '' });

async function expectRefusedThenDone(scratch, step, refusedAs, reason, allowedAs) {
  const [action, target = null, inputs = {}] = step;
  const before = scratch.tree();
  const refused = scratch.act(action, target, inputs, { as: refusedAs });
  await expect(refused).rejects.toMatchObject({ code: 'refused', message: expect.stringContaining(reason) });
  expect(scratch.tree()).toEqual(before);
  await scratch.act(action, target, inputs, { as: allowedAs });
  expect(scratch.tree()).not.toEqual(before);
}

test.each([
  [['complete', '01'], 'tester', "01-api is backend's", 'backend', team('in_progress')],
  [['complete', '01'], 'bakend', "01-api is backend's", 'scheduler', team('in_progress')],
  [['fail', '01', { reason: 'No' }], 'tester', "01-api is backend's", 'backend', team('in_progress')],
  [['escalate', '01', { reason: 'timeout' }], 'tester', "01-api is backend's", 'backend', team('in_progress')],
  [['reopen', '01'], 'tester', "01-api is backend's", 'scheduler', team('done')],
  [['edit-task', '01', { title: 'Less' }], 'tester', "01-api is backend's", 'scheduler', team('pending')],
  [['claim', '01'], 'tester', "01-api is backend's", 'backend', team('pending')],
  [['claim', '01', { agent: 'tester' }], 'backend', 'only for itself', 'scheduler', team('pending')],
  [['claim', '01', { agent: 'user' }], 'scheduler', 'Only the owner can take', 'user', team('pending')],
  [['claim', '01'], 'backend', 'commander mode', 'user', team('pending', { mode: 'commander' })],
  [['clear'], 'dev', `${ID} is for user`, 'user', board(aQuestion(1))],
  [['clear'], 'product', `${ID} is for user`, 'user', board(aQuestion(1))],
  [['clear'], 'test', "the owner's message to dev", 'dev', board(FROM_OWNER)],
  [['handled', ID], 'test', "the owner's message to dev", 'dev', board(FROM_OWNER)],
  [['reply', ID, { summary: 'Done' }], 'test', "the owner's message to dev", 'dev', board(FROM_OWNER)],
  [['handled', ID], 'dev', `${ID} is for user`, 'product', board(aQuestion(1, { to: 'owner' }))],
  [['unlock', null, { name: 'nova', force: true }], 'iris', 'only that member or the owner', 'nova', locked],
])('%j is refused for %s, since "%s", and done for %s', (step, refusedAs, reason, allowedAs, files) =>
  expectRefusedThenDone(aScratch(files()), step, refusedAs, reason, allowedAs),
);

test("after the owner's takeover, a worker claims nothing and the scheduler leaves that task alone", async () => {
  const scratch = aScratch(mediatorFiles({ '01-api': { status: 'failed' }, '02-page': {} }));
  await scratch.act('takeover', '01');

  await expectRefusedThenDone(scratch, ['complete', '01'], 'scheduler', 'The owner has taken 01-api over', 'user');
  await expect(scratch.act('claim', '02', {}, { as: 'backend' })).rejects.toThrow('commander mode');
  await scratch.act('observer');
  await scratch.act('claim', '02', {}, { as: 'backend' });
});

test.each([
  [['complete', 'claimed'], 'main'],
  [['fail', 'claimed', { reason: 'No' }], 'coder'],
  [['reopen', 'claimed'], 'coder'],
  [['edit-task', 'claimed', { title: 'Less' }], 'main'],
  [['claim', 'open', { agent: 'coder' }], 'coder'],
])("in Pond, %j is refused for another's task, and done for %s", (step, allowedAs) =>
  expectRefusedThenDone(aScratch(pondFiles()), step, 'tester', 'Only that agent, main or the owner', allowedAs),
);

test('a member restores the last good queue, and sets no order of its own', async () => {
  const scratch = aScratch(chatFiles());
  await scratch.open();
  scratch.write(QUEUE, '{"queue": [');

  const reordered = scratch.act('restore', null, { names: ['iris'] }, { as: 'iris' });

  await expect(reordered).rejects.toThrow('Only the owner sets a new order');
  await scratch.act('restore', null, {}, { as: 'iris' });
});

const kindsIn = async (scratch, ownerNames) =>
  (await scratch.open({ settings: { ownerNames } })).snapshot.inbox.flatMap(({ tier, kind }) =>
    tier === 1 ? kind : [],
  );

test.each([
  ['请@用户确认', []],
  ['@Alexandre, may I?', ['Alexandre']],
  ['Is it so, @a.b (cto)?', ['@A.B (CTO)']],
])('"%s" in the chat calls the owner with the names %j, until the owner writes', async (text, names) => {
  const scratch = aScratch(chatFiles());
  const append = (author, words) =>
    scratch.write(LOG, `${scratch.read(LOG)}\n## 2026-12-01 10:00 — ${author}\n\n${words}\n`);
  append('nova', text);

  expect(await kindsIn(scratch, names)).toEqual(['question']);
  expect(await kindsIn(scratch, [])).toEqual(names.length > 0 ? [] : ['question']);
  append('owner', 'Yes');
  expect(await kindsIn(scratch, names)).toEqual([]);
});

test("a message to one of the owner's names is the owner's to answer", async () => {
  const scratch = aScratch(boardFiles([aQuestion(1, { to: 'Alexandre' }), aQuestion(2, { to: 'owner' })]));
  const settings = { ownerNames: ['alexandre'] };
  const reply = (options) => scratch.act('reply', ID, { summary: 'Yes' }, { as: 'dev', ...options });

  expect(await kindsIn(scratch, settings.ownerNames)).toEqual(['question', 'question']);
  expect(await kindsIn(scratch, [])).toEqual(['question']);
  await expect(reply({ settings })).rejects.toThrow(`${ID} is for user`);
  await reply();
});
