/** The abort report's commands are run, in projects that also hold the owner's work and that of earlier runs. */
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { abort, ODD_NAMES } from '../../support/mediator-abort.ts';
import { mediatorFiles, STATE, shopFiles, taskFile, taskPath } from '../../support/mediator-files.ts';
import { aScratch } from '../../support/scratch.ts';

const ACCEPTED = '- 2026-01-06 10:00 apply strategy=pr-style: accepted\n';
const RUNNING = { status: 'in_progress', attempts: 1 };

function aRepository(files) {
  const scratch = aScratch(files);
  const identity = ['-c', 'user.name=t', '-c', 'user.email=t@example.com'];
  const run = (env, args) =>
    execFileSync('git', [...identity, ...args], { cwd: scratch.dir, env: { ...scratch.env, ...env } }).toString();
  const git = (...args) => run({}, args);
  git('init', '-q', '-b', 'main');
  git('add', '.');
  git('commit', '-q', '-m', 'Start');
  return {
    scratch,
    git,
    gitAt: (date, ...args) => run({ GIT_COMMITTER_DATE: date }, args),
    worktree: (branch, folder) => git('worktree', 'add', '-q', '-b', branch, join(scratch.base, 'trees', folder)),
    branches: () => git('branch', '--format=%(refname:short)').trim().split('\n'),
    trees: () => readdirSync(join(scratch.base, 'trees')).sort(),
  };
}

test("the run's worktrees and branches go, and the owner's stay", async () => {
  const tasks = { '01-api': RUNNING, '02-page': { ...RUNNING, outputs: ['worktree-agent-b2'] } };
  const log = '- 2026-01-05 09:10 01-api works in .claude/worktrees/agent-a1\n- 2026-01-05 09:20 merged into release\n';
  const files = { ...mediatorFiles(tasks, { log }), [STATE]: 'upstream_merged: [worktree-agent-c3]\n' };
  const { scratch, git, worktree, branches, trees } = aRepository(files);
  for (const [at, branch] of [
    'agent/01-api',
    'worktree-agent-a1',
    'worktree-agent-b2',
    'worktree-agent-c3',
  ].entries()) {
    worktree(branch, ODD_NAMES[at]);
  }
  git('branch', 'agent/02-page');
  worktree('release', 'release');
  worktree('worktree-agent-a12', 'other-session');
  git('worktree', 'add', '-q', '--detach', join(scratch.base, 'trees/bisect'));
  for (const name of ['mine', 'agent/my-experiment', 'agent-team/integration-older']) git('branch', name);

  const { report, leftAlone, cleanUp } = await abort(scratch);
  expect(report).not.toContain('\u001b');
  expect(trees()).toHaveLength(7);
  cleanUp();

  expect(trees()).toEqual(['bisect', 'other-session', 'release']);
  const listed = ['agent-team/integration-older', 'agent/my-experiment', 'release', 'worktree-agent-a12'];
  expect(branches()).toEqual([...listed, 'main', 'mine'].sort());
  for (const name of [...listed, 'bisect']) expect(leftAlone).toContain(name);
  expect(scratch.has('oops')).toBe(false);
});

test('from a linked worktree the commands are the same as from the project, and none is for main', async () => {
  const { scratch, git, worktree, branches, trees } = aRepository(shopFiles());
  git('switch', '-q', '-c', 'topic');
  git('worktree', 'add', '-q', join(scratch.base, 'trees/main'), 'main');
  worktree('agent/01-schema', 'here');
  worktree('agent/03-cart-page', 'cart');
  const project = scratch.dir;
  scratch.dir = join(scratch.base, 'trees/here');

  const { cleanUp } = await abort(scratch);
  scratch.dir = project;
  cleanUp();

  expect(trees()).toEqual(['main']);
  expect(branches()).toEqual(['main', 'topic']);
});

test("an earlier run's branches stay, even where this run uses their task's id again", async () => {
  const tasks = { '00-old': { status: 'done' }, '01-api': RUNNING, '02-page': RUNNING, '03-docs': {} };
  const log = `- 2026-01-05 09:10 done 00-old in worktree-agent-aa\n${ACCEPTED}`;
  const { scratch, git, gitAt, branches } = aRepository({
    ...mediatorFiles(tasks, { log }),
    [STATE]: 'upstream_merged: [worktree-agent-aa]\n',
    [taskPath('09-unindexed')]: taskFile('09-unindexed', { status: 'skipped' }),
  });
  const kept = ['agent/00-old', 'agent/03-docs', 'agent/09-unindexed', 'worktree-agent-aa'];
  for (const name of [...kept, 'agent/02-page']) git('branch', name);
  gitAt('2026-01-04T12:00:00Z', 'branch', 'agent/01-api');

  (await abort(scratch)).cleanUp();

  expect(branches()).toEqual([...kept, 'agent/01-api', 'main'].sort());
});

test("a result's integration branch is the run's", async () => {
  const candidate = 'quality: passed\nartifacts:\n  - {path: agent-team/integration-shop, kind: branch}\n';
  const { scratch, git, branches } = aRepository({ ...shopFiles(), '.agent-team/candidate.md': candidate });
  git('branch', 'agent-team/integration-shop');
  (await abort(scratch)).cleanUp();
  expect(branches()).toEqual(['main']);
});

test('uncommitted work in a worktree is not removed', async () => {
  const { scratch, worktree, branches } = aRepository(shopFiles());
  worktree('agent/03-cart-page', 'cart');
  scratch.write('../trees/cart/draft.ts', 'unsaved');
  const { cleanUp } = await abort(scratch);
  expect(cleanUp).toThrow(/modified or untracked/);
  expect(scratch.read('../trees/cart/draft.ts')).toBe('unsaved');
  expect(branches()).toContain('agent/03-cart-page');
});

test("office: only this run's snapshots are copied back, the earliest last", async () => {
  const log = `${ACCEPTED}- 2026-01-07 09:00 [Wave 1] dispatched=1 tasks: [01-report]\n`;
  const scratch = aScratch(mediatorFiles({ '01-report': RUNNING }, { kind: 'office', log }));
  const snapshot = (folder, name, text) =>
    scratch.write(`.agent-team/snapshots/${folder}/${name}`, text).write(name, 'present');
  snapshot('01-report-20260107T093000', 'report.md', 'second try');
  snapshot('01-report-20260107T090100', 'report.md', 'accepted');
  snapshot('01-report-20260105T090000', 'report.md', 'before the earlier run');
  snapshot('07-minutes', 'minutes.md', 'of a task that this run lacks');
  snapshot('session-a', 'budget.md', 'before the earlier run');
  snapshot('session-a', 'plan.md', 'accepted');
  const entry = (name, ts) => JSON.stringify({ ts, original: name, snapshot: name });
  const manifest = [entry('budget.md', '2026-01-05T09:00:00'), entry('plan.md', '2026-01-07T09:02:00')];
  scratch.write('.agent-team/snapshots/session-a/MANIFEST.jsonl', manifest.join('\n'));
  snapshot('session-b', 'agenda.md', 'before the earlier run');
  scratch.age('.agent-team/snapshots/session-b', (Date.now() - Date.UTC(2026, 0, 4)) / 60_000);

  const { leftAlone, cleanUp } = await abort(scratch);
  cleanUp();

  expect(['report.md', 'plan.md'].map(scratch.read)).toEqual(['accepted', 'accepted']);
  expect(['minutes.md', 'budget.md', 'agenda.md'].map(scratch.read)).toEqual(['present', 'present', 'present']);
  expect(leftAlone).toMatch(/01-report-20260105T090000\n.*07-minutes\n.*session-a\/budget.md\n.*session-b\n/s);
});

test('an accept far up a long log still ends the earlier run', async () => {
  const log = ACCEPTED + '- 2026-01-07 09:00 checked the index\n'.repeat(5000);
  const scratch = aScratch(mediatorFiles({ '01-report': RUNNING }, { kind: 'office', log }));
  scratch.write('.agent-team/snapshots/01-report-20260105T090000/report.md', 'old');
  expect((await abort(scratch)).script).toBe('');
});

test("the fork of another run's task stays, and so does a folder that is tied to nothing", async () => {
  const scratch = aScratch(mediatorFiles({ '01-intro': RUNNING }, { kind: 'content' }));
  for (const name of ['writer-01-intro', 'backend-draft', 'backend-04-index', 'my-notes'])
    scratch.write(`.agent-team/forks/${name}/a.md`, 'Draft');
  (await abort(scratch)).cleanUp();
  expect(readdirSync(scratch.path('.agent-team/forks'))).toEqual(['backend-04-index', 'my-notes']);
});

test.each([
  ['development', 'directory-fork', 'rm -rf'],
  ['development', 'none', 'cp --'],
  ['office', 'git-worktree', 'git branch -D'],
])('in a project of the kind %s, the isolation %s decides', async (kind, isolation, command) => {
  const { scratch, git } = aRepository(shopFiles({ kind: `${kind}\nisolation: ${isolation}` }));
  git('branch', 'agent/03-cart-page');
  scratch.write('.agent-team/forks/frontend-03-cart-page/a', '').write('.agent-team/snapshots/03-cart-page/a', '');
  const { report, script } = await abort(scratch);
  expect(report).toContain(`- kind: ${kind}\n- isolation: ${isolation}\n`);
  expect(['rm -rf', 'cp --', 'git branch -D'].filter((each) => script.includes(each))).toEqual([command]);
});

test('the branch of a task that the owner took over stays, and so does one that the log merely mentions', async () => {
  const log = '- 2026-01-05 09:10 02-payment-api works in worktree-agent-a1\n- 2026-01-05 09:20 keep agent/notes\n';
  const { scratch, git, branches } = aRepository(shopFiles({ log }));
  const kept = ['agent/02-payment-api', 'agent/notes', 'worktree-agent-a1'];
  for (const name of [...kept, 'agent/03-cart-page']) git('branch', name);
  await scratch.act('takeover', '02-payment-api');
  (await abort(scratch)).cleanUp();
  expect(branches()).toEqual([...kept, 'main'].sort());
});

test('with no verdict in the log, what is older than its first line stays', async () => {
  const { scratch, gitAt } = aRepository(shopFiles());
  gitAt('2025-10-01T00:00:00Z', 'branch', 'agent/03-cart-page');
  expect((await abort(scratch)).script).toBe('');

  const office = aScratch(shopFiles({ kind: 'office' }));
  office.write('.agent-team/snapshots/03-cart-page-20251101-0900/report.txt', 'old');
  expect((await abort(office)).script).toBe('');
});

test('a snapshot folder with neither a task nor a manifest is not copied back', async () => {
  const scratch = aScratch(shopFiles({ kind: 'office' })).write('.agent-team/snapshots/my-backup/README.md', 'old');
  expect(await abort(scratch)).toMatchObject({ script: '', leftAlone: expect.stringContaining('my-backup') });
});
