import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { chatFiles, entryText, LOG } from '../../support/chat-files.ts';
import { aScratch } from '../../support/scratch.ts';

function aChatWith(...texts) {
  const scratch = aScratch(chatFiles());
  for (const text of texts) appendFileSync(scratch.path(LOG), entryText('iris', text));
  return scratch;
}

const inboxOf = async (scratch) => (await scratch.open()).snapshot.inbox;

test('@user is one item however often it is repeated, until the owner writes', async () => {
  const text = 'The index is built.\n@User may I drop the `old` one?';
  const scratch = aChatWith(text, 'Still here.', text);
  expect(await inboxOf(scratch)).toMatchObject([
    { tier: 1, title: 'iris: @User may I drop the `old` one?', agent: 'iris', body: text, options: ['say', 'dismiss'] },
  ]);
  await scratch.act('say', null, { text: 'Yes, @user agrees.' });
  expect(await inboxOf(scratch)).toEqual([]);
});

test.each(['请 @user 确认', 'Over to you, @owner.'])('%j calls on the owner', async (text) => {
  expect(await inboxOf(aChatWith(text))).toHaveLength(1);
});

test.each(['Mail me@user.test', 'Install @user/kit', 'Ask @username', 'Set `@user`', '```\n@user\n```', '> @user hi'])(
  '%j does not',
  async (text) => expect(await inboxOf(aChatWith(text))).toEqual([]),
);
