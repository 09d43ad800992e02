// What the dashboard's drawing costs over a long time, and on a large diff.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { residentMb } from '../processes.js';
import { taskAt, writeTeamTask } from '../projects.js';
import { figure } from '../report.js';
import { interleaved, median } from '../sampling.js';
import { DOWN } from '../terminal.js';
import { openOnTasks } from './keys.js';

const DIFF = { files: 100, linesEach: 100 };
const DIFF_LINES = 2 * DIFF.files * DIFF.linesEach;

/** Each key moves to a task that has not been shown before, so its row and its detail are new text. */
export async function* text(stage, { sizes }) {
  const count = sizes.at(-1);
  const terminal = await openOnTasks(stage.swarm(count));
  const megabytes = [];
  for (let position = 2; position <= count; position++) {
    terminal.press(DOWN);
    await terminal.shows(` ${position}/`);
    if (position % 50 === 0) megabytes.push(residentMb(terminal.pid));
  }
  await terminal.close();
  const fifth = (index) =>
    median(megabytes.slice((megabytes.length * index) / 5, (megabytes.length * (index + 1)) / 5));
  yield {
    measure: `Memory in the last fifth of ${figure(count)} keys that show new text`,
    unit: 'MB',
    ours: fifth(4),
    against: 'their second fifth',
    theirs: fifth(1),
    reach: 1.1,
  };
}

const worktreeOf = (folder) => join(folder, '../worktree');

/** One running task, whose worktree has rewritten every line of every file. */
function writeLargeChange(folder, env) {
  const git = (...args) => execFileSync('git', args, { cwd: folder, env, stdio: 'ignore' });
  const writeFiles = (at, verb) => {
    for (let file = 0; file < DIFF.files; file++) {
      const lineAt = (_, line) =>
        `export const price${file}x${line} = ${verb}(orders[${line}], ${(file * line) % 97});\n`;
      writeFileSync(
        join(at, `prices-${String(file).padStart(3, '0')}.js`),
        Array.from({ length: DIFF.linesEach }, lineAt).join(''),
      );
    }
  };
  writeTeamTask(folder, { ...taskAt(0), status: 'in_progress' });
  writeFiles(folder, 'truncate');
  git('init', '--quiet', '--initial-branch', 'main');
  git('add', '.');
  git('-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid', 'commit', '--quiet', '--message', 'Start');
  git('worktree', 'add', '-b', 'agent/00001-task', worktreeOf(folder));
  writeFiles(worktreeOf(folder), 'round');
}

export async function* diff(stage, { repeats }) {
  const folder = stage.project('large-diff', (at) => writeLargeChange(at, stage.env));
  const git = stage.program(['git', '--no-pager'], worktreeOf(folder));
  const openDiff = async () => {
    const terminal = await stage.swarmtopIn(folder).open();
    terminal.press('2\r');
    await terminal.quiet(300);
    const pressedAt = terminal.press(']');
    return { terminal, ms: (await terminal.shows(`${DIFF.files} files`)) - pressedAt };
  };
  const timeFirstPage = async () => {
    const { terminal, ms } = await openDiff();
    await terminal.close();
    return { ms };
  };
  const [ours, theirs] = await interleaved(repeats, [
    timeFirstPage,
    () => git.time(['diff', '--output=/dev/null', 'main']),
  ]);
  const name = `a ${figure(DIFF_LINES)}-line diff`;
  yield {
    measure: `First page of ${name}`,
    unit: 'ms',
    ours: ours.ms,
    against: '`git diff`',
    theirs: theirs.ms,
    reach: 3,
  };

  const terminals = [(await openDiff()).terminal, await stage.lazygit().open()];
  terminals[0].press('}}}');
  await terminals[0].quiet(300);
  const timeKey = (terminal) => async () => {
    const pressedAt = terminal.press(DOWN);
    do await terminal.quiet(80);
    while (terminal.lastOutputAt < pressedAt && performance.now() - pressedAt < 10_000);
    if (terminal.lastOutputAt < pressedAt) throw new Error(`A key changed nothing:\n${terminal.text}`);
    return { ms: terminal.lastOutputAt - pressedAt };
  };
  const [scrolling, lazygit] = await interleaved(Math.min(90, repeats * 6), terminals.map(timeKey));
  await Promise.all(terminals.map((terminal) => terminal.close()));
  yield {
    measure: `Key that scrolls ${name}`,
    unit: 'ms',
    ours: scrolling.ms,
    against: 'lazygit',
    theirs: lazygit.ms,
    reach: 1,
  };
}
