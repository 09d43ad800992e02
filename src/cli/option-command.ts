import { isRefusal } from '../model/plan.ts';
import { selectionOf, targetOf } from '../model/selection.ts';
import type { InboxItem } from '../model/snapshot.ts';
import { shellQuote } from '../model/text.ts';
import { loadActions, type Swarm } from '../swarm/index.ts';

const { actionNamed, offer: offerOf } = await loadActions();

/** The command that takes one of an item's options, with a word in capitals where only the owner can say. */
export function optionCommand(swarm: Swarm, item: InboxItem, option: string): string {
  const action = actionNamed(option);
  const view = swarm.view(item.source);
  if (!action || !view) return `swarmtop ${option}`;
  const selection = selectionOf(view, item);
  const offer = offerOf(swarm, option, selection);
  const { preset = {}, choices = {} } = isRefusal(offer) ? {} : offer;
  const values = action.inputs.flatMap(({ name, required, positional }) => {
    if (!(required || (positional && preset[name] !== undefined))) return [];
    const value = [preset[name] ?? choices[name]?.[0]?.value ?? name.toUpperCase()].flat().map(String).map(shellQuote);
    return positional ? value : [`--${name}`, ...value];
  });
  const target = targetOf(action, selection)?.ref;
  const named = target ? [shellQuote(target), ...values] : [...values, '--source', shellQuote(item.source)];
  return ['swarmtop', action.command, ...named].join(' ');
}
