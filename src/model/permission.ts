/** Who may run an action. This prevents slips; it is not authentication. */
import type { Action, Actor } from './action.ts';
import { SwarmError } from './errors.ts';

/** The name of the agent that acts, if it has said who it is. An agent program's variable alone does not say that. */
export const agentNameOf = ({ name, isOwner, isCertain }: Actor): string | undefined =>
  !isOwner && isCertain ? name : undefined;

/** `leader` is the agent of the target's source that may take some of the owner's actions. */
export function checkActor(
  { who, command }: Pick<Action, 'who' | 'command'>,
  actor: Actor,
  leader: string | null,
): void {
  if (who === undefined || who === 'agent') return;
  const { name, isOwner, agentVariable, otherVariables = [] } = actor;
  if (who === 'leader' && leader === name) return;
  if (isOwner && (who !== 'person' || !agentVariable)) return;
  const others = who === 'leader' && leader ? ` or ${leader}'s` : '';
  const decision = `"${command}" is the owner's${others} decision`;
  if (!agentVariable || (!isOwner && actor.isCertain)) {
    throw new SwarmError('refused', `${decision}, and you are acting as ${name}.`);
  }
  const variables = [agentVariable, ...otherVariables];
  const remedy = [`unset ${variables.join(' ')}`, ...variables.map((each) => `tmux set-environment -gu ${each}`)];
  throw new SwarmError(
    'refused',
    [
      `${decision}, and ${agentVariable} is set, so an agent seems to be running this command. Nothing was written or sent.`,
      who === 'person'
        ? 'An agent never does this, even with --as user. Leave it to the owner.'
        : 'An agent may add --as user, but only if the owner has asked for this very step.',
      `If you are the owner and your shell has inherited the variable, as in a tmux server that an agent started, use the dashboard or run: ${remedy.join('; ')}`,
    ].join('\n'),
  );
}
