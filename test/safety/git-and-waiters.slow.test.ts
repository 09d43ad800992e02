import { readdirSync, renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { aQuestion, BOARD, boardFiles, boardText } from '../support/bbs-files.ts';
import { aRepository } from '../support/git-repository.ts';
import { mediatorFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';

const TASK = taskPath('01-api');
const ID = 'm-20261201-01';
const teamFiles = (status = 'pending') => mediatorFiles({ '01-api': { status } });
const REPLY = aQuestion(2, { from: 'user', to: 'product', type: 'decision', summary: 'Yes', reply_to: ID });

const mediator = {
  name: 'escalate --wait',
  files: teamFiles,
  command: ['escalate', '01-api', '--as', 'backend', '--reason', 'agent_request', '--wait', '--json'],
  path: TASK,
  /** What another branch holds. */
  tempting: taskFile('01-api', { status: 'skipped' }),
  decide: ['task', 'retry', '--note', 'Again'],
  answer: { user_decision: 'retry', note: 'Again' },
};
const bbs = {
  name: 'bbs add --wait',
  files: boardFiles,
  command: [
    ...['bbs', 'add', '--from', 'product', '--to', 'user', '--type', 'question', '--date', '2026-12-01'],
    ...['--summary', aQuestion(1).summary, '--wait', '--json'],
  ],
  path: BOARD,
  tempting: boardText([{ ...REPLY, summary: 'An answer to some other question' }]),
  decide: ['bbs', 'reply', '--summary', 'Yes'],
  answer: { summary: 'Yes' },
};

async function startWaiting(scratch, { command }) {
  const { child, seen, ended } = scratch.start(command);
  await eventually(() => seen.stderr).toContain('Waiting for');
  const id = /Waiting for .* (\S+)$/m.exec(seen.stderr.replace(/\.+$/gm, ''))[1];
  return { child, seen, ended, id, answer: async () => JSON.parse((await ended).stdout) };
}

const awaitedKinds = async (scratch) =>
  (await scratch.open()).snapshot.inbox.flatMap(({ awaited, kind }) => (awaited ? kind : []));

describe.each([mediator, bbs])('$name', (system) => {
  async function decideAndHear(scratch, waiter) {
    await eventually(() => awaitedKinds(scratch)).toEqual(['question']);
    expect(await scratch.json(...system.decide, waiter.id)).toMatchObject({ told: true });
    expect(await waiter.answer()).toMatchObject(system.answer);
  }

  test.each([[['stash']], [['stash', '-u']], [['stash', '--all']]])('git %s is no answer, and pops', async (stash) => {
    const scratch = aRepository(system.files());
    const waiter = await startWaiting(scratch, system);
    const before = scratch.git('status', '--porcelain');
    expect(before).not.toContain('swarmtop');

    scratch.git(...stash);
    await eventually(() => awaitedKinds(scratch)).toEqual(['edited']);
    scratch.git('stash', 'pop');

    expect(scratch.git('status', '--porcelain')).toBe(before);
    await decideAndHear(scratch, waiter);
  });

  test.each([
    ['git apply -R', (scratch) => scratch.write('../patch', scratch.git('diff')).git('apply', '-R', '../patch')],
    ['git show HEAD:FILE > FILE', (scratch) => scratch.write(system.path, scratch.git('show', `HEAD:${system.path}`))],
  ])('%s is no answer', async (_, revert) => {
    const scratch = aRepository(system.files());
    const waiter = await startWaiting(scratch, system);
    const asked = scratch.read(system.path);

    revert(scratch);
    await eventually(() => awaitedKinds(scratch)).toEqual(['edited']);
    scratch.write(system.path, asked);

    await decideAndHear(scratch, waiter);
  });

  test("another branch's files are no answer", async () => {
    const scratch = aRepository(system.files());
    scratch.branch('other', { [system.path]: system.tempting });
    const waiter = await startWaiting(scratch, system);
    scratch.commitAll();

    scratch.git('checkout', 'other');
    await eventually(() => awaitedKinds(scratch)).toEqual(['edited']);
    scratch.git('checkout', 'main');

    await decideAndHear(scratch, waiter);
  });

  test('after git has discarded the question, the same command asks again', async () => {
    const scratch = aRepository(system.files());
    expect((await scratch.run(...system.command, '--timeout', '0')).code).toBe(4);
    scratch.git('stash', '-u');

    await decideAndHear(scratch, await startWaiting(scratch, system));
  });

  test('an answer that was committed while nobody waited reaches the next wait', async () => {
    const scratch = aRepository(system.files());
    expect((await scratch.run(...system.command, '--timeout', '0')).code).toBe(4);
    await scratch.json(...system.decide, system === bbs ? ID : '01-api');
    scratch.commitAll();

    expect(JSON.parse((await scratch.run(...system.command)).stdout)).toMatchObject(system.answer);
  });

  test('a waiter whose output is closed is not told, and the next wait gets the answer', async () => {
    const scratch = aScratch(system.files());
    const waiter = await startWaiting(scratch, system);
    waiter.child.stdout.destroy();

    expect(await scratch.json(...system.decide, waiter.id)).toMatchObject({ told: false });

    expect((await waiter.ended).code).toBe(1);
    expect((await scratch.json('inbox', 'list')).map(({ kind }) => kind)).toEqual(['tell']);
    expect(JSON.parse((await scratch.run(...system.command)).stdout)).toMatchObject(system.answer);
    expect(await scratch.json('inbox', 'list')).toEqual([]);
  });
});

test("while a question is stashed, only the owner's reply answers for the owner", async () => {
  const scratch = aRepository(boardFiles());
  const waiter = await startWaiting(scratch, bbs);
  scratch.git('stash');
  const replyAs = (from, summary) =>
    scratch.json(
      'bbs',
      'add',
      '--from',
      from,
      '--to',
      'product',
      '--type',
      'x',
      '--summary',
      summary,
      '--reply-to',
      ID,
    );

  await replyAs('dev', 'No');
  await replyAs('user', 'Yes');

  expect(await waiter.answer()).toMatchObject({ summary: 'Yes' });
});

test('a decision after git clean is told with its note, and cannot be undone', async () => {
  const scratch = aRepository(teamFiles());
  const waiter = await startWaiting(scratch, mediator);
  scratch.git('clean', '-fd');
  await eventually(() => waiter.seen.stderr).toContain('has left the files');

  expect(await scratch.json(...mediator.decide, '01-api')).toMatchObject({ told: true });

  expect(await waiter.answer()).toEqual(mediator.answer);
  expect(await scratch.run('undo', '--yes')).toMatchObject({ code: 3, stderr: expect.stringContaining('changed') });
  expect(readdirSync(scratch.path('.agent-team')).filter((name) => name.includes('swarmtop'))).toEqual([]);
});

test('after a stash, the inbox says how to bring a change back, and undo is refused', async () => {
  const scratch = aRepository(teamFiles());
  await scratch.json('task', 'skip', '01-api');
  scratch.git('stash');

  const item = (await scratch.json('inbox', 'list')).find(({ kind }) => kind === 'overwritten');

  expect(item.why).toContain('git stash pop');
  expect((await scratch.run('undo', '--yes')).stderr).toContain('it has been taken back already');
});

test('a renamed board still brings the reply', async () => {
  const scratch = aScratch(boardFiles());
  const waiter = await startWaiting(scratch, bbs);
  renameSync(scratch.path(BOARD), scratch.path('docs/bbs/bbs.md'));
  await scratch.json(...bbs.decide, ID);
  expect(await waiter.answer()).toMatchObject(bbs.answer);
});
