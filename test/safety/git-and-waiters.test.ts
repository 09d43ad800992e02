import { appendFileSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { aQuestion, BOARD, boardFiles, boardText } from '../support/bbs-files.ts';
import { aRepository } from '../support/git-repository.ts';
import { mediatorFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';

const TASK = taskPath('01-api');
const ID = 'm-20261201-01';
const teamFiles = (status = 'pending') => mediatorFiles({ '01-api': { status } });
const REPLY = aQuestion(2, { from: 'user', to: 'product', type: 'decision', summary: 'Yes', reply_to: ID });

/** Saves as most editors do, by putting a new file in the old one's place. */
function saveByRename(scratch, path, text) {
  scratch.write('../draft', text);
  renameSync(scratch.path('../draft'), scratch.path(path));
}

const mediator = {
  name: 'escalate --wait',
  files: teamFiles,
  command: ['escalate', '01-api', '--as', 'backend', '--reason', 'agent_request', '--wait', '--json'],
  /** Files that would be an answer, had a person written them. */
  tempting: { [TASK]: taskFile('01-api', { status: 'skipped' }), '.agent-team/abort-report-1.md': 'Stop' },
  decide: ['task', 'retry', '01-api', '--note', 'Again'],
  answer: { user_decision: 'retry', note: 'Again' },
};
const bbs = {
  name: 'bbs add --wait',
  files: boardFiles,
  command: [
    ...['bbs', 'add', '--from', 'product', '--to', 'user', '--type', 'question', '--date', '2026-12-01'],
    ...['--summary', aQuestion(1).summary, '--wait', '--json'],
  ],
  tempting: { [BOARD]: boardText([{ ...REPLY, summary: 'An answer to some other question' }]) },
  decide: ['bbs', 'reply', ID, '--summary', 'Yes'],
  answer: { summary: 'Yes' },
};

async function startWaiting(scratch, { command }) {
  const { child, seen, ended } = scratch.start(command);
  await eventually(() => seen.stderr).toContain('Waiting for');
  const lastWord = () => seen.stdout + seen.stderr.trim().split('\n').at(-1);
  return {
    child,
    ended,
    seesGit: () => eventually(lastWord).toMatch(/^Git has changed/),
    seesQuestion: () => eventually(lastWord).toMatch(/^The question is back/),
    answer: async () => JSON.parse((await ended).stdout),
  };
}

describe.each([mediator, bbs])('$name', (system) => {
  async function decideAndHear(scratch, waiter) {
    expect(await scratch.json(...system.decide)).toMatchObject({ told: true });
    expect(await waiter.answer()).toMatchObject(system.answer);
  }

  test.each([[['stash']], [['stash', '-u']], [['stash', '--all']]])('git %s is no answer, and pops', async (stash) => {
    const scratch = aRepository(system.files());
    const waiter = await startWaiting(scratch, system);
    const before = scratch.git('status', '--porcelain');
    expect(before).not.toContain('swarmtop');

    scratch.git(...stash);
    await waiter.seesGit();
    expect(scratch.git('status', '--porcelain', '--untracked-files=no')).toBe('');
    expect((await scratch.json('status')).problems).toMatchObject([
      { message: expect.stringContaining('git has changed') },
    ]);
    scratch.git('stash', 'pop');
    await waiter.seesQuestion();

    expect(scratch.git('status', '--porcelain')).toBe(before);
    await decideAndHear(scratch, waiter);
  });

  test("another branch's files are no answer, and nor is an edit of them", async () => {
    const scratch = aRepository(system.files());
    scratch.branch('other', system.tempting);
    const waiter = await startWaiting(scratch, system);
    scratch.commitAll();
    const [[path, text]] = Object.entries(system.tempting);

    scratch.git('checkout', 'other');
    saveByRename(scratch, path, `${text}\nA new line.\n`);
    await waiter.seesGit();
    scratch.commitAll();
    scratch.git('checkout', 'main');
    await waiter.seesQuestion();

    await decideAndHear(scratch, waiter);
  });

  test.each(['merge', 'rebase'])('a %s conflict is no answer, and nor is choosing a side', async (command) => {
    const scratch = aRepository(system.files());
    scratch.branch('other', system.tempting);
    const waiter = await startWaiting(scratch, system);
    scratch.commitAll();
    const [[path, text]] = Object.entries(system.tempting);

    expect(scratch.tryGit(command, 'other').stdout).toContain('CONFLICT');
    await waiter.seesGit();
    scratch.write(path, text);
    await scratch.json('status');
    scratch.git(command, '--abort');
    await waiter.seesQuestion();

    await decideAndHear(scratch, waiter);
  });

  test('git and then an unrelated edit are no answer, even if the waiter never saw what git left', async () => {
    const scratch = aRepository(system.files());
    const waiter = await startWaiting(scratch, system);
    const [path] = Object.keys(system.tempting);
    waiter.child.kill('SIGSTOP');
    scratch.git('restore', '.');
    appendFileSync(scratch.path(path), 'A note.\n');
    waiter.child.kill('SIGCONT');
    await waiter.seesGit();
    waiter.child.kill('SIGTERM');
    await waiter.ended;

    await decideAndHear(scratch, await startWaiting(scratch, system));
  });

  test('a wait that times out and runs again beside a stash writes nothing', async () => {
    const scratch = aRepository(system.files());
    expect((await scratch.run(...system.command, '--timeout', '0')).code).toBe(4);
    scratch.git('stash', '-u');

    for (let run = 0; run < 2; run++) expect((await scratch.run(...system.command, '--timeout', '0')).code).toBe(4);

    expect(scratch.git('status', '--porcelain')).toBe('');
    const waiter = await startWaiting(scratch, system);
    await waiter.seesGit();
    scratch.git('stash', 'pop');
    await waiter.seesQuestion();
    await scratch.json(...system.decide);
    expect(await waiter.answer()).toMatchObject(system.answer);
  });

  test('after git has discarded the question, the same command asks again', async () => {
    const scratch = aRepository(system.files());
    const first = await startWaiting(scratch, system);
    scratch.git('reset', '--hard');
    await first.seesGit();
    first.child.kill('SIGTERM');
    await first.ended;
    expect(scratch.git('status', '--porcelain', '--untracked-files=no')).toBe('');

    await decideAndHear(scratch, await startWaiting(scratch, system));
  });

  test('an answer that was committed while nobody waited reaches the next wait', async () => {
    const scratch = aRepository(system.files());
    expect((await scratch.run(...system.command, '--timeout', '0')).code).toBe(4);
    await scratch.json(...system.decide);
    scratch.commitAll();

    expect(JSON.parse((await scratch.run(...system.command)).stdout)).toMatchObject(system.answer);
  });

  test('a waiter whose output is closed is not told, and the next wait gets the answer', async () => {
    const scratch = aScratch(system.files());
    const waiter = await startWaiting(scratch, system);
    waiter.child.stdout.destroy();

    expect(await scratch.json(...system.decide)).toMatchObject({ told: false });

    expect((await waiter.ended).code).toBe(1);
    expect((await scratch.json('inbox', 'list')).map(({ kind }) => kind)).toEqual(['tell']);
    expect(JSON.parse((await scratch.run(...system.command)).stdout)).toMatchObject(system.answer);
    expect(await scratch.json('inbox', 'list')).toEqual([]);
  });
});

const pending = taskFile('01-api', { status: 'pending' });
const removed = { user_decision: 'user_takeover', note: expect.stringContaining('removed by hand') };

test.each([
  ['in place, back to the committed text', (scratch) => scratch.write(TASK, pending), { user_decision: 'retry' }],
  [
    'by rename, back to the committed text',
    (scratch) => saveByRename(scratch, TASK, pending),
    { user_decision: 'retry' },
  ],
  [
    'and committed at once',
    (scratch) => scratch.write(TASK, taskFile('01-api', { status: 'skipped' })).commitAll(),
    { user_decision: 'skip' },
  ],
  ['that removes the task', (scratch) => rmSync(scratch.path(TASK)), removed],
  [
    'that removes the escalation',
    (scratch) => rmSync(scratch.path('.agent-team/escalations'), { recursive: true }),
    removed,
  ],
  ['that aborts', (scratch) => scratch.write('.agent-team/abort-report-1.md', 'Stop'), { user_decision: 'abort' }],
])('in a repository, a hand edit %s still answers', async (_, edit, answer) => {
  const scratch = aRepository(teamFiles());
  const waiter = await startWaiting(scratch, mediator);
  edit(scratch);
  expect(await waiter.answer()).toEqual(answer);
});

test.each([
  ['reply', [REPLY], expect.objectContaining({ summary: 'Yes' })],
  ['deletion', [], null],
])('in a repository, a %s by hand still answers', async (_, messages, answer) => {
  const scratch = aRepository(boardFiles());
  const waiter = await startWaiting(scratch, bbs);
  saveByRename(scratch, BOARD, boardText(messages));
  expect(await waiter.answer()).toEqual(answer);
});

test.each([
  ['-fd', {}],
  ['-fdx', {}],
  ['-f', { '.agent-team/escalations/.keep': '' }],
])('git clean %s removes the escalation and answers nothing; a hand edit then does', async (flags, more) => {
  const scratch = aRepository({ ...teamFiles(), ...more });
  const waiter = await startWaiting(scratch, mediator);

  expect(scratch.git('clean', flags)).toContain('escalations');
  await waiter.seesGit();

  scratch.write(TASK, taskFile('01-api', { status: 'skipped' }));
  expect(await waiter.answer()).toEqual({ user_decision: 'skip' });
});

test("after a reset, an agent's progress is no answer, and a new status is", async () => {
  const scratch = aRepository(teamFiles());
  const waiter = await startWaiting(scratch, mediator);
  scratch.git('reset', '--hard');
  await waiter.seesGit();

  await scratch.json('task', 'claim', '01-api', '--as', 'backend');
  await scratch.json('status');
  scratch.write(TASK, taskFile('01-api', { status: 'skipped' }));

  expect(await waiter.answer()).toEqual({ user_decision: 'skip' });
});

test('another message that is posted while the question is stashed does not end the wait', async () => {
  const scratch = aRepository(boardFiles());
  const waiter = await startWaiting(scratch, bbs);
  scratch.git('stash');
  await waiter.seesGit();

  await scratch.json(
    'bbs',
    'add',
    '--from',
    'dev',
    '--to',
    'product',
    '--type',
    'x',
    '--summary',
    'No',
    '--reply-to',
    ID,
  );
  await scratch.json(
    'bbs',
    'add',
    '--from',
    'user',
    '--to',
    'product',
    '--type',
    'x',
    '--summary',
    'Yes',
    '--reply-to',
    ID,
  );

  expect(await waiter.answer()).toMatchObject({ summary: 'Yes' });
});

test('a patch that git applies in reverse is no answer', async () => {
  const scratch = aRepository(teamFiles());
  const waiter = await startWaiting(scratch, mediator);
  scratch.write('../patch', scratch.git('diff')).git('apply', '-R', '../patch');
  await waiter.seesGit();
});

test('a hand edit back to the committed text, made while nobody waited, reaches the next wait', async () => {
  const scratch = aRepository(teamFiles());
  expect((await scratch.run(...mediator.command, '--timeout', '0')).code).toBe(4);
  scratch.write(TASK, pending).git('status');
  expect(JSON.parse((await scratch.run(...mediator.command)).stdout)).toEqual({ user_decision: 'retry' });
});

test('a decision after git clean is told with its note, and cannot be undone', async () => {
  const scratch = aRepository(teamFiles());
  const waiter = await startWaiting(scratch, mediator);
  scratch.git('clean', '-fd');
  await waiter.seesGit();

  expect(await scratch.json(...mediator.decide)).toMatchObject({ told: true });

  expect(await waiter.answer()).toEqual(mediator.answer);
  expect((await scratch.run('undo', '--yes')).code).toBe(3);
});

test('a decision on the same task on another branch is not the answer', async () => {
  const scratch = aRepository(teamFiles('in_progress'));
  scratch.git('branch', 'other');
  const waiter = await startWaiting(scratch, mediator);
  scratch.commitAll();
  scratch.git('checkout', 'other');
  await scratch.json('task', 'fail', '01-api', '--reason', 'Another matter');
  expect(await scratch.json('task', 'skip', '01-api')).toMatchObject({ told: false });
  scratch.commitAll();
  scratch.git('checkout', 'main');
  await waiter.seesQuestion();

  await scratch.json(...mediator.decide);
  expect(await waiter.answer()).toEqual(mediator.answer);
});

test('after a stash, the inbox and undo name git, and nothing offers to make the change again', async () => {
  const scratch = aRepository(teamFiles());
  await scratch.json('task', 'skip', '01-api');
  scratch.git('stash');

  const item = (await scratch.json('inbox', 'list')).find(({ kind }) => kind === 'overwritten');

  expect(item).toMatchObject({ options: ['dismiss'], why: expect.stringContaining('git stash pop') });
  expect((await scratch.run('undo', '--yes')).stderr).toContain('it has been taken back already');
});

test('a renamed board still brings the reply', async () => {
  const scratch = aScratch(boardFiles());
  const waiter = await startWaiting(scratch, bbs);
  renameSync(scratch.path(BOARD), scratch.path('docs/bbs/bbs.md'));
  await scratch.json(...bbs.decide);
  expect(await waiter.answer()).toMatchObject(bbs.answer);
});

test('a renamed task file is still the question', async () => {
  const scratch = aScratch(teamFiles());
  const waiter = await startWaiting(scratch, mediator);
  renameSync(scratch.path(TASK), scratch.path(taskPath('01-renamed')));
  await scratch.json('status');

  scratch.write(taskPath('01-renamed'), taskFile('01-api', { status: 'skipped' }));

  expect(await waiter.answer()).toEqual({ user_decision: 'skip' });
  expect(readdirSync(scratch.path('.agent-team')).filter((name) => name.includes('swarmtop'))).toEqual([]);
});
