/** Work that waits for agents which their owner started by hand. */
import { expect, test } from 'vitest';
import { aMessage, boardFiles } from '../support/bbs-files.ts';
import { chatFiles } from '../support/chat-files.ts';
import { mediatorFiles } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { aStandIn } from '../support/stand-in-agent.ts';
import { aTmux } from '../support/tmux.ts';

const inboxOf = async (scratch) => (await scratch.json('status')).inbox;

test.each([
  ['a ready task', mediatorFiles({ '01-api': {} }), 'backend', 'swarmtop task claim 01-api --as backend'],
  ['a handoff', boardFiles([aMessage(1, { to: 'test' })]), 'test', 'swarmtop bbs list --to test'],
  ['a turn in the chat', chatFiles({ nova: 1, atlas: 1 }), 'nova', 'It is your turn'],
])('%s is an item while its agent is idle, and nothing is typed unasked', async (_, files, name, words) => {
  const scratch = aScratch(files);
  const agent = await aStandIn(aTmux(scratch, { columns: 120, rows: 50 }), 'claude-working', { agent: name });
  expect(await inboxOf(scratch)).toEqual([]);

  await agent.show('claude-new');

  const [item] = await inboxOf(scratch);
  expect(item).toMatchObject({
    kind: 'ready',
    agent: name,
    options: ['send', 'dismiss'],
    line: expect.stringContaining(words),
  });
  expect((await scratch.run('inbox', 'show', item.ref)).stdout).toMatch(new RegExp(`swarmtop agent send .*${words}`));
  expect(agent.keys()).toBe('');
});

test("a dead worker's item gives its task back", async () => {
  const scratch = aScratch(mediatorFiles({ '01-api': { status: 'in_progress' } }));
  const agent = await aStandIn(aTmux(scratch, { columns: 120, rows: 50 }), 'claude-working', { agent: 'backend' });
  expect(await inboxOf(scratch)).toEqual([]);
  expect(await scratch.run('task', 'retry', '01-api')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('is running'),
  });

  await agent.kill('SIGKILL');

  await eventually(() => inboxOf(scratch)).toMatchObject([
    { kind: 'crashed', options: ['retry', 'swap', 'resume', 'dismiss'] },
  ]);
  expect((await scratch.run('inbox', 'show', 'mediator:backend@crashed')).stdout).toContain(
    'swarmtop task retry mediator:01-api',
  );
  await scratch.json('task', 'retry', '01-api');
  expect((await scratch.json('status')).tasks).toMatchObject([{ status: 'open' }]);
});
