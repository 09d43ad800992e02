/** Where an agent's pane is, as far as the snapshot says. Offers use this, also for agents on other machines. */
import type { Agent } from '../../model/snapshot.ts';
import { shellQuote } from '../../model/text.ts';
import { PANE_FACT, SERVER_FACT } from './read.ts';

interface KnownPane {
  /** Such as `main:1.0 running claude, known by its process`. */
  where: string;
  /** The command that attaches a terminal to it. */
  attach: string;
}

export function paneOf({ id, name, pane, facts, nativeState }: Agent): KnownPane | { refusal: string } {
  const fact = (wanted: string) => facts.findLast(({ label }) => label === wanted)?.value;
  const where = fact(PANE_FACT);
  if (nativeState === 'gone') return { refusal: `${name} has ended` };
  if (nativeState && !pane) return { refusal: `${name} runs outside tmux` };
  if (!pane || !where) {
    return {
      refusal: `No tmux pane is known for ${name}. In its pane, run: tmux set -p @swarmtop-agent ${shellQuote(id)}`,
    };
  }
  const socket = fact(SERVER_FACT);
  return { where, attach: `tmux ${socket ? `-S ${shellQuote(socket)} ` : ''}attach -t ${shellQuote(pane)}` };
}
