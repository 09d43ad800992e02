import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withBlockedCount } from '../../../src/model/inbox.ts';
import { newTask } from '../../../src/model/records.ts';
import { selectionOf } from '../../../src/model/selection.ts';
import { deadlockItems } from '../../../src/sources/mediator/view/deadlocks.ts';
import { scopeCovers } from '../../../src/sources/mediator/view/swap-ranking.ts';
import { offer } from '../../../src/swarm/act/offer.ts';
import { AGENTS, LOG, mediatorFiles, shopFiles, taskPath } from '../../support/mediator-files.ts';
import { aScratch } from '../../support/scratch.ts';

/** Every option of every item must apply to it. */
async function inboxOf(scratch) {
  const swarm = await scratch.open();
  const [view] = swarm.views;
  const inbox = swarm.snapshot.inbox.filter(({ tier }) => tier < 3);
  for (const item of inbox) {
    for (const option of item.options) expect(offer(swarm, option, selectionOf(view, item))).toHaveProperty('effect');
  }
  return inbox;
}
const inboxFor = (tasks, options = {}) => inboxOf(aScratch(mediatorFiles(tasks, options)));

test('a failed task says why, what it holds up, and who fits best', async () => {
  expect(await inboxOf(aScratch(shopFiles()))).toMatchObject([
    {
      subject: '02-payment-api',
      why: 'Gave up after 3 attempts: the sandbox key was refused (401)',
      holds: 2,
      options: ['swap', 'retry', 'skip', 'takeover'],
      advice: { swap: 'to fullstack: covers the write scope, same skills, idle', skip: 'frees 04-checkout-page' },
    },
  ]);
});

test('candidates rank by write scope, then capabilities, then load', async () => {
  const able = { write: ['src/**'], capabilities: ['sql'] };
  const agents = { a: { capabilities: ['sql'] }, b: { write: ['**'] }, c: able, d: able, old: able };
  const tasks = { t: { owner: 'old', status: 'failed' }, u: { owner: 'c', status: 'in_progress' } };
  const swarm = await aScratch(mediatorFiles(tasks, { agents })).open();
  const { choices, preset } = offer(swarm, 'swap', selectionOf(swarm.views[0], swarm.views[0].tasks[0]));
  expect(choices.agent.map(({ value }) => value)).toEqual(['d', 'c', 'b', 'a']);
  expect(preset).toEqual({ agent: 'd' });
});

test.each([
  ['src/**', 'src/api/**', true],
  ['src/', './src/a.ts', true],
  ['**/*.{ts,js}', 'src/*.ts', true],
  ['src/*', 'src/**', false],
  ['src/api/**', 'src/**', false],
  ['src/**', 'srcs/a', false],
])('%s covers %s: %s', (scope, wanted, result) => expect(scopeCovers(scope, wanted)).toBe(result));

test.each([
  ['timeout', 'retry'],
  ['agent_request', 'retry'],
  ['max_attempts', 'swap'],
  ['deadlock', 'skip'],
])('for %s the advice is %s', async (reason, first) => {
  const scratch = aScratch(mediatorFiles({ a: {} }));
  await scratch.act('escalate', 'a', { reason, error: 'Help' }, { as: 'backend' });
  const [{ options, why }] = await inboxOf(scratch);
  expect([options[0], why.endsWith(': Help')]).toEqual([first, true]);
});

test('what has been tried is not advised again', async () => {
  const scratch = aScratch(mediatorFiles({ a: { status: 'failed', attempts: 1 } }));
  const advised = [];
  for (let round = 0; round < 3; round++) {
    const [action] = (await inboxOf(scratch))[0].options;
    advised.push(action);
    await scratch.act(action, 'a', { agent: 'fullstack' });
    await scratch.act('fail', 'a', { reason: 'Again' });
  }
  expect(advised).toEqual(['retry', 'swap', 'takeover']);
});

test('no swap is advised to an agent that may not write there', async () => {
  const agents = { backend: AGENTS.backend, writer: AGENTS.writer };
  expect((await inboxFor({ a: { status: 'failed', attempts: 3 } }, { agents }))[0].options[0]).toBe('retry');
});

test.each([
  [
    'a failed task explains it',
    { a: { status: 'failed' }, b: { after: 'a', status: 'blocked' } },
    [['failed', 'a', 1]],
  ],
  ['a blocked task stops all', { a: { status: 'blocked' }, b: { after: 'a' } }, [['deadlock', 'a', 1]]],
  ['other work goes on', { a: { status: 'blocked' }, b: {} }, []],
  ['a cycle', { a: { after: 'b' }, b: { after: 'a' }, c: { after: 'b' }, d: {} }, [['deadlock', 'a', 2]]],
  ['a task waits for itself', { a: { after: 'a' } }, [['deadlock', 'a', 0]]],
  ['a finished task breaks the cycle', { a: { after: 'b' }, b: { after: 'a', status: 'skipped' } }, []],
  [
    'a diamond is no cycle',
    { a: { after: ['b', 'c'] }, b: { after: 'd' }, c: { after: 'd' }, d: { after: 'e' }, e: {} },
    [],
  ],
  ['a missing dependency', { a: { after: 'x' }, b: {} }, [['deadlock', 'a', 0]]],
  ['a failed gate', { a: { status: 'done', gate: 'failed', notes: ['red'] } }, [['gate', 'a', 0]]],
  [
    'an agent is gone',
    { a: { status: 'in_progress', owner: 'x' }, b: { owner: 'x' } },
    [
      ['gone', 'a', 0],
      ['gone', 'b', 0],
    ],
  ],
])('%s', async (_, tasks, items) =>
  expect((await inboxFor(tasks)).map(({ kind, subject, holds }) => [kind, subject, holds])).toEqual(items),
);

test("an agent's task stalls after an hour; the owner's does not", async () => {
  const status = 'in_progress';
  const scratch = aScratch(mediatorFiles({ a: { status }, b: { status }, c: { status, owner: 'user' } }));
  scratch.age(taskPath('a'), 61).age(taskPath('b'), 50).age(taskPath('c'), 61);
  expect(await inboxOf(scratch)).toMatchObject([{ kind: 'stalled', subject: 'a', tier: 2 }]);
});

test('a result waits until the log has a verdict on it', async () => {
  const candidate = (faults) => `# Made 2026-01-05 10:00:30\n\n\`\`\`yaml\ncandidate:\n  quality: ${faults}\n\`\`\`\n`;
  const log = '- 2026-01-04 10:00 accept\n- 2026-01-05 10:00 ready, apply_policy=auto-apply, waiting for accept\n';
  const scratch = aScratch({ ...mediatorFiles({}, { log }), '.agent-team/candidate.md': candidate('passed') });
  await scratch.act('add', null, { title: 'accept' });
  expect(await inboxOf(scratch)).toMatchObject([{ kind: 'review', line: '/agent-team:agent-team accept' }]);
  const faults =
    'failed\n  task_failures:\n    - task_id: a\n      reason: red\n  conflicts: [{file: a, b}, {file: c}]';
  scratch.write('.agent-team/candidate.md', candidate(faults));
  expect((await inboxOf(scratch))[0].why).toContain('Quality failed, 1 failed task, 2 conflicts.');
  expect((await scratch.act('candidate')).text).toContain('reason: red');
  appendFileSync(scratch.path(LOG), '- 2026-01-05 10:00 apply strategy=pr-style: merged\n');
  expect(await inboxOf(scratch)).toEqual([]);
});

test.each([
  ['a cycle', '19999'],
  ['a missing dependency', 'x'],
])('a chain of 20,000 that starts in %s is one item', (_, first) => {
  const tasks = Array.from({ length: 20_000 }, (_, at) =>
    newTask('m', { id: `${at}`, title: '', status: 'blocked', dependsOn: [at ? `${at - 1}` : first] }),
  );
  expect(deadlockItems(tasks, new Set()).map((item) => withBlockedCount(item, tasks).holds)).toEqual([19_999]);
});

test('an escalation with no error and no attempts still gives its reason', async () => {
  const scratch = aScratch(mediatorFiles({ a: {} }));
  await scratch.act('escalate', 'a', { reason: 'max_attempts' });
  expect((await scratch.open()).snapshot.inbox[0].why).toBe('Ran out of attempts; no error was recorded.');
});

test('a skip that would free nothing says when that is because of other tasks', async () => {
  const skipAdvice = async (others) =>
    (await aScratch(mediatorFiles({ a: { status: 'failed' }, b: {}, ...others })).open()).snapshot.inbox[0].advice.skip;
  expect(await skipAdvice({})).toBe('give it up; it frees nothing');
  expect(await skipAdvice({ c: { after: ['a', 'b'] } })).toBe('give it up; c would still wait for other tasks');
});
