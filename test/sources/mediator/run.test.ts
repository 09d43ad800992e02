/** What `swarmtop run` says and refuses before it starts anything. `test/terminal/run.test.ts` has the runs themselves. */
import { expect, test } from 'vitest';
import { resultIn } from '../../../src/sources/shared/result-line.ts';
import { aRepository } from '../../support/git-repository.ts';
import { mediatorFiles } from '../../support/mediator-files.ts';
import { aScratch } from '../../support/scratch.ts';
import { installStandInWorker } from '../../support/team-run.ts';

const CONFIG = '## team-config\n\n```yaml\ngate: npm test\nretry:\n  max_attempts: 2\n```\n';
const TASKS = { '01-api': {}, '02-page': { owner: 'frontend', after: '01-api' } };

function aTeam(tasks = TASKS, files = {}, make = aRepository) {
  const scratch = make({ ...mediatorFiles(tasks), ...files });
  installStandInWorker(scratch);
  return scratch;
}

test('it shows the tasks, the programs, the gate and the cost, and starts nothing unconfirmed', async () => {
  const team = aTeam(TASKS, { 'README.md': CONFIG });
  installStandInWorker(team, 'codex');
  await team.json('agent', 'add', 'reviewer', '--program', 'codex');
  await team.json('task', 'add', 'Review it', '--agent', 'reviewer');
  const before = team.tree();

  const { code, stderr } = await team.run('run', '--parallel', '2');

  expect([code, team.tree()]).toEqual([2, before]);
  for (const words of [
    '2 at once, and 8 at most',
    '02-page: Task 02-page (frontend on claude, after 01-api)',
    '03-review-it: Review it (reviewer on codex)',
    'Gate: npm test',
  ])
    expect(stderr).toContain(words);
  expect((await team.json('run', '--dry-run')).diff).toContain('run.json');
  expect(team.tree()).toEqual(before);
});

test.each([
  ['no repository', () => aTeam(TASKS, {}, aScratch), {}, 'is not in a git repository'],
  ['a cycle', () => aTeam({ a: { after: 'b' }, b: { after: 'a' } }), {}, 'A cycle: a, b wait for each other'],
  ['a missing task', () => aTeam({ a: { after: 'z' } }), {}, 'depends on z, which does not exist'],
  ['an unknown agent', () => aTeam({ a: { owner: 'ghost' } }), {}, 'ghost, who has no definition'],
  ['an unknown program', () => aTeam(), { program: 'hal' }, '01-api needs hal, which is not installed'],
  ['nothing to do', () => aTeam({ a: { status: 'done' } }), {}, 'There is no task to do'],
  ['a task of another scheduler', () => aTeam({ a: { status: 'in_progress' } }), {}, 'seems to be at work on a'],
  [
    'a result of another scheduler',
    () => aTeam(TASKS, { '.agent-team/candidate.md': 'quality: passed\n' }),
    {},
    'whose result waits',
  ],
  [
    'a gate of several lines',
    () => aTeam(TASKS, { 'README.md': CONFIG.replace('npm test', '|\n  npm run lint\n  npm test') }),
    {},
    'The gate has several lines',
  ],
  ['no room for an agent', () => aTeam(), { parallel: 0 }, '--parallel is a whole number'],
  [
    'a damaged record',
    () => aTeam(TASKS, { '.agent-team/run.json': '{"version": 1' }),
    {},
    "run.json: the run's record is not valid JSON",
  ],
])('it refuses %s', async (_, make, inputs, reason) => {
  const team = make();
  const before = team.tree();
  await expect(team.act('run', null, inputs)).rejects.toThrow(reason);
  expect(team.tree()).toEqual(before);
});

test('a gate of "none" in the team config is no command', async () => {
  const { stderr } = await aTeam(TASKS, { 'README.md': CONFIG.replace('npm test', 'none') }).run('run');
  expect(stderr).toContain('Gate: none, so work is merged unchecked');
});

test('it refuses a detached head, which no result could be merged into', async () => {
  const team = aTeam();
  team.git('checkout', '--detach');
  await expect(team.act('run')).rejects.toThrow('is on no branch');
});

test.each([
  ['I did it.\n\nRESULT: done', { is: 'done', report: 'I did it.' }],
  ['I did it.\r\n**RESULT: done**\r\n', { is: 'done', report: 'I did it.' }],
  ['`RESULT: Done`.', { is: 'done', report: '' }],
  ['RESULT: failed the key\nwas refused', { is: 'failed', why: 'the key\nwas refused' }],
  ['No key.\n**RESULT:** failed', { is: 'failed', why: 'No key.' }],
  ['RESULT: done\nRESULT: failed: the tests broke', { is: 'failed', why: 'the tests broke' }],
  ['RESULT: done, but shall I also delete it?', null],
  ['RESULT: done\n\nShall I deploy it?', null],
  ['I would say RESULT: done', null],
  ['RESULT: not done', null],
  ['> RESULT: done', null],
])('the answer %j has the result %j', (answer, result) => expect(resultIn(answer)).toEqual(result));
