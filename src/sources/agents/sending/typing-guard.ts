/** The only way to an agent for anything that types into it: its lock, the check of the basis, and its keyboard. */

import type { Agent } from '../../../model/snapshot.ts';
import { isInteractiveShell, isShellName } from '../../../programs/pane-processes.ts';
import { terminalInput } from '../../../programs/terminal-input.ts';
import { TmuxPane } from '../../../programs/tmux/tmux-pane.ts';
import type { Checked, Job } from '../../system.ts';
import type { Pane } from '../finding/pane-scanner.ts';
import { PaneKeyboard } from '../keys/keyboard.ts';
import type { RunningAgent } from '../running-agent.ts';
import type { RunningAgents } from '../source.ts';
import { nothingSent } from './nothing-sent.ts';

/** Why keys may be pressed: the owner's decision still holds, or this process has claimed one that was made earlier. */
export type Warrant = Checked | 'claimed follow-up';

/** Locks the selected agent, looks at it afresh, and runs `work` unless the basis of the decision has changed. */
export function withCheckedAgent<Result>(
  job: Pick<Job, 'checkBasis'> & { selection: { agent: Agent } },
  source: RunningAgents,
  work: (running: RunningAgent, checked: Checked) => Promise<Result>,
): Promise<Result> {
  return source.withAgent(job.selection.agent.ref, (running) => work(running, job.checkBasis()));
}

/** Call it under the agent's lock. It refuses a pane where a shell would get the keys. */
export async function keyboardFor(
  { context, memory }: RunningAgents,
  { pane, key }: RunningAgent,
  _warrant: Warrant,
): Promise<PaneKeyboard> {
  if (!pane) throw nothingSent('The agent runs outside tmux.');
  const cause = shellDanger(pane);
  if (cause) throw nothingSent(`The pane ${pane.id} is running ${pane.command}, ${cause}.`);
  return new PaneKeyboard(new TmuxPane(pane.server, pane.id), pane.running?.program ?? null, {
    promptPatterns: context.settings.tmux.promptPatterns,
    terminalInput: () => terminalInput(pane.terminal, pane.processes, context.run),
    submitKey: pane.running?.program.submitKey?.(context),
    drafts: memory.draftsOf(key),
  });
}

function shellDanger({ running, processes, command, screen }: Pane): string | null {
  if (running) return running.isSuspended ? `and ${running.program.name} is suspended there` : null;
  // A script that asks a question is a shell too, and it reads the answer as data.
  const isAtShell =
    processes.some((each) => each.isForeground && isInteractiveShell(each)) ||
    (isShellName(command) && screen?.state !== 'asking');
  return isAtShell || processes.length === 0 ? 'which would take the line as a command' : null;
}
