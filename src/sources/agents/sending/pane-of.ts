/** Where an agent's pane is, as far as the snapshot says. Offers use this, also for agents on other machines. */
import { type Refusal, refuse } from '../../../model/plan.ts';
import type { Agent } from '../../../model/snapshot.ts';
import { shellQuote } from '../../../model/text.ts';

interface KnownPane {
  /** Such as `main:1.0 running claude, known by its process`. */
  where: string;
  /** The command that attaches a terminal to it. */
  attach: string;
}

export const describePane = ({ position, command, knownBy }: NonNullable<Agent['tmux']>): string =>
  `${position} running ${command}, known by ${knownBy}`;

export function paneOf({ id, name, pane, tmux, nativeState }: Agent): KnownPane | Refusal {
  if (nativeState === 'gone') return refuse(`${name} has ended`);
  if (nativeState && !pane) return refuse(`${name} runs outside tmux`);
  if (!pane || !tmux)
    return refuse(`No tmux pane is known for ${name}. In its pane, run: tmux set -p @swarmtop-agent ${shellQuote(id)}`);
  const server = tmux.socket ? `-S ${shellQuote(tmux.socket)} ` : '';
  return { where: describePane(tmux), attach: `tmux ${server}attach -t ${shellQuote(pane)}` };
}
