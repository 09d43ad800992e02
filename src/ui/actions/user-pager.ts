import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { escapeControls } from '../../model/text.ts';
import type { Ui } from '../ui.ts';
import { currentTab, readyEvidence } from './evidence.ts';
import { warn } from './notices.ts';
import { runInTerminal } from './run-in-terminal.ts';

/** Hands the detail's diff, output or history to the user's own pager. */
export async function openInPager(ui: Ui): Promise<void> {
  const shown = currentTab(ui);
  const tab = shown === 'report' ? 'diff' : shown;
  const evidence = readyEvidence(ui, tab);
  if (!evidence) {
    return warn(ui, `No diff, output or history has been read. ${ui.keymap.keyOf('next-tab')} goes to the next tab.`);
  }
  const { env } = ui.swarm.context;
  const variable = tab === 'diff' && env.GIT_PAGER ? 'GIT_PAGER' : 'PAGER';
  const command = env[variable] || 'less';
  const folder = mkdtempSync(join(tmpdir(), 'swarmtop-pager-'));
  try {
    const path = join(folder, `${tab}.txt`);
    // A pager may pass escape sequences on to the terminal.
    writeFileSync(path, escapeControls(evidence.text));
    await runInTerminal(ui, { command, variable, script: `{ ${command}\n} < "$1"`, path });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
