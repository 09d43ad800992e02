/** The checks that stand between a request and a write: `--read-only`, and the owner's confirmation. */
import type { ActionChannel, ActionRequest } from '../../model/action.ts';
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
