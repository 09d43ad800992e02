import { shellQuote } from '../../model/text.ts';
import type { Ui } from '../ui.ts';
import { warn } from './notices.ts';
import { runInTerminal } from './run-in-terminal.ts';

/** Hands the terminal to `swarmtop init`, which asks what to set up, and then looks for what it made. */
export async function runSetup(ui: Ui): Promise<void> {
  const { swarm, dryRun } = ui;
  if (swarm.context.readOnly) return warn(ui, 'swarmtop was started with --read-only.');
  const folder = swarm.searchScope.folders.slice(0, 1).flatMap((path) => ['--dir', path]);
  const flags = ['--pause', ...folder, ...(dryRun ? ['--dry-run'] : [])];
  const words = [process.execPath, process.argv[1] ?? '', 'init', ...flags];
  await runInTerminal(ui, { command: 'swarmtop init', script: words.map(shellQuote).join(' ') });
  await swarm.rediscover();
}
