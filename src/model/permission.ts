/** Who may run an action. This prevents slips; it is not authentication. */
import type { Action, Actor } from './action.ts';
import { SwarmError } from './errors.ts';

/** `leader` is the agent of the target's source that may take some of the owner's actions. */
export function checkActor(
  { who, command }: Pick<Action, 'who' | 'command'>,
  actor: Actor,
  leader: string | null,
): void {
  if (who === undefined || who === 'agent') return;
  if (who === 'person' && actor.isOwner && actor.agentVariable) {
    const cause = `${actor.agentVariable} is set, so an agent seems to be running this command`;
    throw new SwarmError('refused', `"${command}" is the owner's decision, and ${cause}. Nothing was sent.`);
  }
  if (actor.isOwner || (who === 'leader' && leader === actor.name)) return;
  const others = who === 'leader' && leader ? ` or ${leader}'s` : '';
  throw new SwarmError(
    'refused',
    `"${command}" is the owner's${others} decision, and you are acting as ${actor.name}.`,
  );
}
