/** The checks that stand between a request and a write: `--read-only`, and the owner's confirmation. */
import type { Action, ActionChannel, ActionRequest, Proposal, Selection } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import type { Swarm } from '../swarm.ts';

export function checkWritable({ context }: Swarm): void {
  if (context.readOnly) throw new SwarmError('refused', 'swarmtop was started with --read-only. Nothing was written.');
}

/** Asks, unless the request was confirmed beforehand. */
export async function requireConfirmation(
  request: Pick<ActionRequest, 'confirmed' | 'dryRun'>,
  question: string,
  channel: ActionChannel,
) {
  if (request.confirmed || request.dryRun) return request.confirmed;
  if (!channel.ask)
    throw new SwarmError('usage', `${question}\nThere is no terminal to confirm at. Add --yes to go ahead.`);
  if (await channel.ask(question)) return 'terminal';
  throw new SwarmError('refused', 'Not confirmed. Nothing was written.');
}

/** All that an offer shows, as a terminal prints it before the question. */
export const wholePrompt = ({ effect, mustSee }: Proposal): string =>
  mustSee && !effect.includes(mustSee) ? `${effect}\n\n${mustSee}\n` : effect;

/**
 * An agent's name fits whatever that agent asks next, so it does not say which request the owner means. Only the request's id
 * or a prompt's basis does. A denial needs neither, because it lets nothing run.
 */
export function mayBeUnseen(
  { settles }: Action,
  { target, basis, dryRun }: ActionRequest,
  { item }: Selection,
): boolean {
  if (settles === undefined || settles === 'denies' || basis !== undefined || dryRun) return false;
  return !item?.request?.id || !target?.includes(item.request.id);
}

/** Shows a request that was called by a short name, and asks. `--yes` cannot stand in for that. */
export async function requireSeen({ command }: Action, { item }: Selection, offered: Proposal, channel: ActionChannel) {
  const prompt = wholePrompt(offered);
  if (channel.ask) return requireConfirmation({}, prompt, channel);
  const cause =
    'A short name does not say which request you saw, and there is no terminal to ask at. Nothing was sent.';
  const remedy = `If you mean this one, give "${command}" its whole REF: ${item?.ref}`;
  throw new SwarmError('refused', `${prompt}\n${cause}\n${remedy}`);
}
