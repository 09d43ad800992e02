/** The only way to a pane for anything that types into it. It refuses a pane where a shell would get the keys. */

import { isInteractiveShell, isReadingInput, isShellName } from '../../programs/pane-processes.ts';
import type { Runner } from '../../programs/run.ts';
import { TmuxPane } from '../../programs/tmux-pane.ts';
import { nothingSent } from './nothing-sent.ts';
import type { Pane } from './pane-scanner.ts';

/** `pane` must have been scanned just now. */
export async function paneToTypeIn(pane: Pane, run: Runner): Promise<TmuxPane> {
  const cause = await shellDanger(pane, run);
  if (cause) throw nothingSent(`The pane ${pane.id} is running ${pane.command}, ${cause}.`);
  return new TmuxPane(pane.server, pane.id);
}

async function shellDanger(pane: Pane, run: Runner): Promise<string | null> {
  if (pane.running) return pane.running.isSuspended ? `and ${pane.running.program.name} is suspended there` : null;
  const shells = pane.processes.filter(isInteractiveShell);
  // A script that asks a question is a shell too, and it reads the answer as data.
  const isAtShell =
    shells.some(({ isForeground }) => isForeground) || (isShellName(pane.command) && pane.screen?.state !== 'asking');
  if (isAtShell || pane.processes.length === 0) return 'which would take the line as a command';
  if (shells.length === 0 || (await isReadingInput(pane, pane.processes, run))) return null;
  return 'which is not reading its input, so the shell would run the line afterwards';
}
