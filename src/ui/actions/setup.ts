import { shellQuote } from '../../model/text.ts';
import type { Ui } from '../ui.ts';
import { complain } from './notices.ts';
import { runInTerminal } from './run-in-terminal.ts';

/** Hands the terminal to `swarmtop init`, which asks what to set up, and then looks for what it made. */
export async function runSetup(ui: Ui): Promise<void> {
  const { swarm, dryRun } = ui;
  if (swarm.context.readOnly) return complain(ui, 'swarmtop was started with --read-only.');
  const folder = swarm.searchScope.folders.slice(0, 1).flatMap((path) => ['--dir', path]);
  const words = [
    process.execPath,
    process.argv[1] ?? '',
    'init',
    '--pause',
    ...folder,
    ...(dryRun ? ['--dry-run'] : []),
  ];
  await runInTerminal(ui, { command: 'swarmtop init', script: words.map(shellQuote).join(' ') });
  await swarm.rediscover();
}
