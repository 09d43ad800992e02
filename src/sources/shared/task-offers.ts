import type { Choice, Proposal } from '../../model/action.ts';

/** An offer whose `agent` is picked from a list, the first by default. */
export function offerAgents(effect: string, agents: Choice[]): Omit<Proposal, 'basis'> {
  return { effect, preset: { agent: agents[0]?.value }, choices: { agent: agents } };
}

/** The choice that leaves a new task without an agent. */
export const NOBODY_YET: Choice = { value: '', note: 'nobody yet' };
