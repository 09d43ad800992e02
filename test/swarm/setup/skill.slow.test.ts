/** Plays each role by the skill's own commands, in a project that `init` made. The loop's are in test/gitea. */
import { expect, test } from 'vitest';
import { argumentsOf } from '../../support/commands.ts';
import { anOpenClaw } from '../../support/openclaw-stand-in.ts';
import { pondEntries, pondFiles, pondTask } from '../../support/pond-files.ts';
import { aScratch, eventually } from '../../support/scratch.ts';
import { skillBlocks } from './skill-lines.ts';

async function aProject(...init) {
  const scratch = aScratch();
  await scratch.json('init', ...init);
  return scratch;
}

/** Runs lines that must succeed, with their `TASK` or `ID` filled in, and gives the output of the last. */
async function play(scratch, lines, ref = '') {
  let output = '';
  for (const line of lines) {
    const { code, stdout, stderr } = await scratch.run(...argumentsOf(line.replace(/\b(TASK|ID)\b/, ref)));
    expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
    output = stdout;
  }
  return output;
}

/** Runs a line that waits, lets the owner decide on the item that it brings, and gives the JSON that it prints. */
async function playWaiting(scratch, line, ref, decide) {
  const printed = play(scratch, [line], ref);
  const awaited = async () => (await scratch.json('status')).inbox.find((item) => item.awaited);
  await eventually(awaited).toBeDefined();
  expect(await scratch.json(...decide(await awaited()))).toMatchObject({ told: true });
  return JSON.parse(await printed);
}

const statusesIn = async (scratch) => (await scratch.json('status')).tasks.map(({ status }) => status);

test('any agent asks', async () => {
  const scratch = aScratch();
  for (const line of skillBlocks('Asking the owner').flat()) {
    const reply = await playWaiting(scratch, line, '', ({ ref }) => ['inbox', 'answer', ref, 'SQLite']);
    expect(reply).toEqual({ answer: 'SQLite' });
  }
});

test("an agent team's worker finishes one task, fails one and escalates one", async () => {
  const scratch = await aProject('mediator', '--agents', 'backend');
  for (const title of ['One', 'Two', 'Three']) await scratch.json('task', 'add', title, '--agent', 'backend');
  const [work, giveUp] = skillBlocks('Worker');
  const [[escalate]] = skillBlocks('Worker in an agent team');
  const start = work.slice(0, -1);

  await play(scratch, work, '01');
  await play(scratch, [...start, ...giveUp], '02');
  await play(scratch, start, '03');
  const decision = await playWaiting(scratch, escalate, '03', () => ['task', 'retry', '03', '--note', 'Renewed']);
  expect(decision).toEqual({ user_decision: 'retry', note: 'Renewed' });
  await play(scratch, work, '03');

  expect(await statusesIn(scratch)).toEqual(['done', 'failed', 'done']);
  expect((await scratch.json('doctor')).problems).toEqual([]);
});

test('a scheduler plans, tries a task again, and escalates', async () => {
  const scratch = await aProject('mediator', '--agents', 'backend', 'frontend');
  const [plan, dispatch, [escalate]] = skillBlocks('Scheduler');

  await play(scratch, plan);
  expect(await statusesIn(scratch)).toEqual(['open', 'blocked']);
  await play(scratch, dispatch, '01');
  expect(await statusesIn(scratch)).toEqual(['done', 'open']);
  const decision = await playWaiting(scratch, escalate, '02', () => ['task', 'swap', '02', '--agent', 'backend']);

  expect(decision).toEqual({ user_decision: 'swap_agent', new_agent: 'backend' });
  expect((await scratch.json('doctor')).problems).toEqual([]);
});

test("Pond's leader adds, retries and swaps, and its worker finishes", async () => {
  const failed = { status: 'failed', claimedByAgentId: 'coder', failureReason: 'No key' };
  const scratch = aScratch(
    pondFiles({
      tasks: [pondTask('t1', failed), pondTask('t2', failed)],
      agents: ['main', 'coder', 'tester', 'backend'],
    }),
  );
  anOpenClaw(scratch);
  const [lead] = skillBlocks('Leader');
  await play(scratch, lead.slice(0, -1), 't2');
  await play(scratch, lead.slice(-1), 't1');
  await play(scratch, skillBlocks('Worker')[0], 't2');
  expect(pondEntries(scratch)).toMatchObject([
    { claimedByAgentId: 'tester' },
    { status: 'done', claimedByAgentId: 'backend' },
    { title: 'Index the orders table', claimedByAgentId: 'coder' },
  ]);
});

test('a BBS role replies, hands over and asks the owner', async () => {
  const scratch = await aProject('bbs');
  const bug = await scratch.json(
    'bbs',
    'add',
    '--from',
    'test',
    '--to',
    'dev',
    '--type',
    'bug',
    '--summary',
    'No login',
  );
  const [[list, reply, handOver, ask, done]] = skillBlocks('BBS role');

  expect(await play(scratch, [list])).toContain('No login');
  await play(scratch, [reply, handOver], bug.id);
  const answer = await playWaiting(scratch, ask, '', ({ subject }) => ['bbs', 'reply', subject, '--summary', 'Yes']);
  expect(answer).toMatchObject({ from: 'user', summary: 'Yes' });
  await play(scratch, [done], answer.id);

  const { messages } = await scratch.json('status');
  expect(messages.map(({ to, summary }) => `${to}: ${summary}`)).toEqual([
    'test: Fixed in login.ts',
    'test: Login is ready',
  ]);
});

test('a chat member speaks, passes and heals', async () => {
  const scratch = await aProject('chat', '--agents', 'nova', 'atlas');
  anOpenClaw(scratch, { agents: ['nova', 'atlas'] });
  const [[show, say, pass, heal]] = skillBlocks('Chat member');

  await play(scratch, [show, say]);
  await scratch.json('chat', 'say', 'Thanks', '--as', 'atlas');
  await play(scratch, [pass, heal]);

  const [{ turn, entries }] = (await scratch.json('status')).queues;
  expect([turn, entries.map(({ text }) => text)]).toEqual(['atlas', ['The index is rebuilt', 'Thanks']]);
});
