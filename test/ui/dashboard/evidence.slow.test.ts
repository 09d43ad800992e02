/** The detail's diff and history, from real repositories. */
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDashboard } from '../../support/dashboard.ts';
import { aRepository } from '../../support/git-repository.ts';
import { mediatorFiles, taskPath } from '../../support/mediator-files.ts';
import { eventually } from '../../support/scratch.ts';

const numbered = (word, count) => Array.from({ length: count }, (_, at) => `${word} ${at + 1}\n`).join('');

/** `work` maps each branch to the files that its worktree changes. */
function aProject(work, log = '') {
  const tasks = { '01-api': { status: 'failed' }, '02-page': { status: 'failed', owner: 'frontend' } };
  const project = aRepository({ ...mediatorFiles(tasks, { log }), 'app.js': 'old line\n' });
  project.age(taskPath('01-api'), 5);
  for (const [branch, files] of Object.entries(work)) {
    const folder = join(project.base, branch.replace('/', '-'));
    project.git('worktree', 'add', '-b', branch, folder);
    for (const [path, text] of Object.entries(files)) project.write(join(folder, path), text);
  }
  return project;
}

const API_WORK = {
  'agent/01-api': { 'app.js': 'new line\n', 'long.js': numbered('step', 200), 'red.js': 'alarm \x1b]52;c;eA==\x07\n' },
  'agent/02-page': { 'page.js': 'the page\n' },
};

test('the report gives the size of the work, and the diff follows the cursor, in colour', async () => {
  const screen = await openDashboard(aProject(API_WORK));
  await screen.shows(/Changes +3 files +\+202 -1/, '] diff');

  await screen.press(']');

  await screen.shows(/\+200 -0 +long\.js +new/, '-old line', '+new line');
  const colourOf = (text) => {
    const { x, y } = screen.find(text);
    return screen.terminal.buffer.active.getLine(y).getCell(x).getFgColor();
  };
  expect(colourOf('-old line')).not.toBe(colourOf('+new line'));
  await screen.press('j');
  await screen.shows('+the page');
  expect(screen.text()).not.toContain('old line');
});

test('on a small screen the diff moves by file, is searched, and stays in view while a decision is made', async () => {
  const project = aProject(API_WORK);
  const screen = await openDashboard(project, { cols: 70, rows: 20 });
  await screen.press(']');
  await screen.shows('3 files');

  await screen.press('}', '}');
  await screen.shows('long.js file 2/3', '+step 1');
  await screen.press('/', ...'p 15', 'Enter');
  await screen.shows('11 matching');
  await screen.press('n');
  await screen.shows('150 +step 150');
  await screen.press('Esc', '}');
  await screen.shows('+alarm ^[]52;c;eA==^G');
  expect(screen.output).not.toContain('\x1b]52');
  await screen.press('}');
  await screen.shows('The last file is in view.');

  await screen.press('g', 'x');
  await screen.shows('Skip 01-api', '3 files');
  await screen.press('Enter');
  await eventually(() => project.read(taskPath('01-api'))).toContain('status: skipped');
});

test("| hands the whole diff to the user's pager, with no escape sequence in it", async () => {
  const project = aProject(API_WORK);
  const screen = await openDashboard(project, { env: { PAGER: `cat > ${project.base}/paged` } });
  await screen.press(']');
  await screen.shows('+new line');

  await screen.press('|');

  await eventually(() => project.has('../paged') && project.read('../paged')).toMatch(/\+step 200\n.*alarm \^\[/s);
  await screen.shows('1 Inbox');
});

test('work that nothing ties to the task is not shown unasked, and . goes through the likely ones', async () => {
  const work = { 'worktree-agent-a1': { 'a.js': 'first guess\n' }, 'worktree-agent-b2': { 'b.js': 'second guess\n' } };
  const screen = await openDashboard(
    aProject(work, '- dispatched 01-api and 02-page in worktree-agent-a1, worktree-agent-b2\n'),
  );
  await screen.press(']');
  await screen.shows('not certain', '. next diff');
  expect(screen.text()).not.toContain('guess');

  await screen.press('.');
  await screen.shows('+first guess', 'not certain');
  await screen.press('.');
  await screen.shows('+second guess');
});

test('the cursor moves while git hangs', async () => {
  const project = aProject(API_WORK);
  const screen = await openDashboard(project);
  project.write(join(project.bin, 'git'), `#!/bin/sh\ntouch ${project.base}/asked\nexec sleep 600\n`, 0o755);
  await screen.press('j', ']');
  await eventually(() => project.has('../asked')).toBe(true);
  await screen.shows('Reading…');

  await screen.press('k', '[');

  await screen.shows(/>! failed +Task 01-api/, 'recommended');
});

test('the history tab has the earlier errors and decisions', async () => {
  const project = aProject({}, '- 2026-01-05 09:31 failed 01-api attempts=1: the key was refused\n');
  await project.json('task', 'retry', '01-api', '--note', 'Use the new key');
  const screen = await openDashboard(project);
  await screen.select('01-api');

  await screen.press('[', 'Enter');

  await eventually(screen.words).toMatch(/the key was refused.*Use the new key/);
});

test("a candidate's verdict is asked for below its diff", async () => {
  const project = aProject({ 'agent-team/integration-shop': { 'merged.js': 'the result\n' } });
  project.write('.agent-team/candidate.md', 'quality: passed\nartifacts:\n  - agent-team/integration-shop\n');
  const screen = await openDashboard(project, { cols: 80, rows: 24 });
  await screen.press('/', ...'status:review', 'Enter');

  await screen.press('M');

  await screen.shows('[Accept', '+the result');
});
