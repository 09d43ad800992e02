import fc from 'fast-check';
import { expect, test } from 'vitest';
import { aQuestion, BOARD, boardFiles, boardText } from '../support/bbs-files.ts';
import { chatFiles } from '../support/chat-files.ts';
import { openDashboard } from '../support/dashboard.ts';
import { aRepository } from '../support/git-repository.ts';
import { mediatorFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { pondFiles } from '../support/pond-files.ts';
import { seeded } from '../support/property.ts';
import { eventually } from '../support/scratch.ts';

const ID = 'm-20261201-01';
const ESCALATE = 'escalate 01-api --as backend --reason agent_request --wait --json';
const ASK = 'bbs add --from product --to user --type question --date 2026-12-01 --summary Refunds? --wait --json';
const QUESTIONS = ['.agent-team', 'docs'];

/**
 * Each excursion starts on `main` with the questions in the files and not committed, and ends there. `asked` is a commit
 * that holds them. A command that starts with `!` must stop at a conflict; every other must succeed.
 */
const restore = [`checkout asked -- ${QUESTIONS.join(' ')}`, 'reset -q'];
const committed = (...commands) => ['add -A', 'commit -m Asked', ...commands, 'reset -q base'];
const EXCURSIONS = [
  ['stash', 'stash pop'],
  ['stash -u', 'stash pop'],
  ['stash -u', 'checkout other', 'checkout main', 'stash pop'],
  ['stash -u', 'checkout empty', 'checkout main', 'stash pop'],
  ['stash -u', 'checkout other', '!stash apply', 'reset --hard', 'clean -fd', 'checkout main', 'stash pop'],
  ['reset --hard', ...restore],
  ['clean -fd', ...restore],
  ['reset --hard', 'clean -fdx', ...restore],
  ['checkout -- .', 'status', ...restore],
  [`restore --source other -- ${taskPath('01-api')} ${BOARD}`, ...restore],
  committed('checkout other', 'checkout --detach base', 'checkout main'),
  committed('!merge other', 'merge --abort'),
  committed('merge -X theirs other', 'reset --hard ORIG_HEAD'),
  committed('!rebase other', 'rebase --abort'),
  committed('rebase unrelated', 'reset --hard asked'),
  committed('revert --no-edit HEAD', 'reset --hard HEAD~1'),
  ['worktree add ../linked other', 'worktree remove ../linked'],
];

/** The pauses are part of the input: they decide which of git's states the waiters and the dashboard get to see. */
const { seed, numRuns } = seeded(EXCURSIONS.length);
const rounds = Math.ceil(numRuns / EXCURSIONS.length);
const everyExcursion = fc.shuffledSubarray(EXCURSIONS, { minLength: EXCURSIONS.length });
const commands = fc.sample(everyExcursion, { seed, numRuns: rounds }).flat(2);
const pauses = fc.sample(fc.constantFrom(0, 0, 5, 30, 300), { seed, numRuns: commands.length });

test(
  'git commands in a random order decide nothing and all work, beside waiting agents and a dashboard',
  async () => {
    const team = mediatorFiles({ '01-api': { status: 'pending' } });
    const scratch = aRepository({ ...team, ...boardFiles(), ...chatFiles(), ...pondFiles() });
    scratch.git('tag', 'base');
    scratch.branch('unrelated', { 'notes.md': 'Notes\n' });
    scratch.branch('other', {
      [taskPath('01-api')]: taskFile('01-api', { status: 'skipped' }),
      '.agent-team/abort-report-1.md': 'Stop',
      [BOARD]: boardText([aQuestion(2, { from: 'user', to: 'product', summary: 'Not this', reply_to: ID })]),
    });
    for (const command of ['checkout -b empty', 'rm -r .', 'commit -m Empty', 'checkout main'])
      scratch.git(...command.split(' '));
    const waiters = [ESCALATE, ASK].map((command) => scratch.start(command.split(' ')));
    for (const { seen } of waiters) await eventually(() => seen.stderr).toContain('Waiting for');
    const screen = await openDashboard(scratch, { args: ['--dir', '.'] });
    scratch.commitAll();
    scratch.git('tag', 'asked');
    scratch.git('reset', '-q', 'base');
    const state = () => [scratch.git('status', '--porcelain'), scratch.git('diff')];
    const [before, changes] = [state(), await scratch.json('log')];

    for (const [index, command] of commands.entries()) {
      if (command.startsWith('!')) expect(scratch.tryGit(...command.slice(1).split(' ')).stdout).toContain('CONFLICT');
      else scratch.git(...command.split(' '));
      await new Promise((resolve) => setTimeout(resolve, pauses[index]));
      const heard = waiters.map(({ seen }) => seen.stdout).join('');
      expect(heard, `after ${commands.slice(Math.max(0, index - 6), index + 1).join('; ')}`).toBe('');
    }

    expect(state()).toEqual(before);
    expect(await scratch.json('log')).toEqual(changes);
    for (const { seen } of waiters) await eventually(() => seen.stderr).toMatch(/The question is back.*\n$/);
    await screen.shows('Refunds?');
    expect(await scratch.json('task', 'swap', '01-api', '--agent', 'writer')).toMatchObject({ told: true });
    // The question has not taken the id that the other branch's message replies to.
    expect(await scratch.json('bbs', 'reply', 'm-20261201-03', '--summary', 'Yes')).toMatchObject({ told: true });
    const answers = await Promise.all(waiters.map(async ({ ended }) => JSON.parse((await ended).stdout)));
    expect(answers).toMatchObject([{ user_decision: 'swap_agent', new_agent: 'writer' }, { summary: 'Yes' }]);
  },
  60_000 + rounds * 60_000,
);
