/** Who could take a task: by write scope, then whether it is free to work, then capabilities, then load. */

import type { Choice } from '../../../model/action.ts';
import { memoize } from '../../../model/memoize.ts';
import type { Agent, Task, View } from '../../../model/snapshot.ts';
import { sameName } from '../../../model/text.ts';
import { type AgentProfile, detailsOf, type MediatorDetails } from './details.ts';

/**
 * Whether the glob `scope` allows all that `wanted` names. `wanted` may be a glob itself, which is why no
 * library for matching paths fits: `src/*` matches the text `src/**`, and does not cover it.
 */
export function scopeCovers(scope: string, wanted: string): boolean {
  const [, before, choices, after] = /^([^{]*)\{([^{}]*)\}([^{]*)$/.exec(scope) ?? [];
  if (choices !== undefined && scope !== wanted) {
    return choices.split(',').some((choice) => scopeCovers(`${before}${choice.trim()}${after}`, wanted));
  }
  const fitsName = (pattern: string, name: string) =>
    name !== '**' && fits([...pattern], [...name], '*', (a, b) => a === b || (a === '?' && b !== '*'));
  return fits(segmentsOf(scope), segmentsOf(wanted), '**', fitsName);
}

const segmentsOf = (glob: string) => glob.replace(/^\.\//, '').replace(/\/$/, '/**').split('/');

/** Matches with wildcards. It backtracks only to the latest `any`, so it cannot take exponential time. */
function fits(pattern: string[], items: string[], any: string, same: (part: string, item: string) => boolean): boolean {
  let retry: { part: number; item: number } | undefined;
  let part = 0;
  for (let item = 0; item < items.length; ) {
    const next = pattern[part];
    if (next === any) retry = { part: ++part, item };
    else if (next !== undefined && same(next, items[item] ?? '')) [part, item] = [part + 1, item + 1];
    else if (retry) [part, item] = [retry.part, ++retry.item];
    else return false;
  }
  return pattern.slice(part).every((rest) => rest === any);
}

export interface RankedAgent extends Choice {
  /** It may write all that the task needs, is free to work, and has not failed at it yet. */
  isSuited: boolean;
}

export type AgentRanker = (task: Task) => RankedAgent[];

/** What an agent's tasks say about how free it is. */
type Load = { running: number; blocked: number };

const NO_LOAD: Load = { running: 0, blocked: 0 };

/** By agent, in lower case. Offers ask on every key, so each list of tasks is counted once. */
const loadsOf = memoize((tasks: readonly Task[]): ReadonlyMap<string, Load> => {
  const loads = new Map<string, Load>();
  for (const { agent, nativeStatus } of tasks) {
    if (agent === null || (nativeStatus !== 'in_progress' && nativeStatus !== 'blocked')) continue;
    const load = loads.get(agent.toLowerCase()) ?? { ...NO_LOAD };
    load[nativeStatus === 'blocked' ? 'blocked' : 'running']++;
    loads.set(agent.toLowerCase(), load);
  }
  return loads;
});

const HELD_UP: Partial<Record<Agent['state'], string>> = {
  waiting: 'waits for you',
  failed: 'has a failed task',
  stalled: 'stalled',
  gone: 'gone',
};

interface Availability {
  running: number;
  isHeldUp: boolean;
  words: string;
}

function availabilityOf(state: Agent['state'] = 'idle', { running, blocked }: Load = NO_LOAD): Availability {
  const heldUp = HELD_UP[state] ?? (blocked > 0 && state === 'idle' ? 'blocked' : undefined);
  const free = state === 'active' ? 'working' : 'idle';
  return { running, isHeldUp: heldUp !== undefined, words: heldUp ?? (running > 0 ? `${running} running` : free) };
}

function ownersOf(tasks: readonly Task[]): AgentProfile[] {
  const names = [...new Set(tasks.map(({ agent }) => agent))];
  return names.flatMap((name) => (name === null || name === 'user' ? [] : { name, write: [], capabilities: [] }));
}

/** The choices for who gets a task next, best first. */
export const otherAgents = (task: Task, view: View): Choice[] =>
  rankerOf(detailsOf(view), view.agents, view.tasks)(task).map(({ value, note }) => ({ value, note }));

/** Ranks everyone but the task's present owner, best first. */
export function rankerOf(
  { profiles, tried }: Pick<MediatorDetails, 'profiles' | 'tried'>,
  agents: readonly Agent[],
  tasks: readonly Task[],
): AgentRanker {
  const states = new Map(agents.map(({ id, state }) => [id.toLowerCase(), state]));
  const availability = (name: string) =>
    availabilityOf(states.get(name.toLowerCase()), loadsOf(tasks).get(name.toLowerCase()));
  const triedBy = new Map(tried);
  const everyone = profiles.length > 0 ? profiles : ownersOf(tasks);
  const ranked = new Map<string, RankedAgent[]>();
  return (task) => {
    const { outputs = [] } = task;
    const failed = triedBy.get(task.id) ?? [];
    const key = JSON.stringify([task.agent, outputs, failed]);
    const fits = ranked.get(key) ?? rank(everyone, task.agent, outputs, failed, availability);
    ranked.set(key, fits);
    return fits;
  };
}

function rank(
  everyone: readonly AgentProfile[],
  owner: string | null,
  outputs: readonly string[],
  failed: readonly string[],
  availability: (name: string) => Availability,
): RankedAgent[] {
  const present = everyone.find(({ name }) => sameName(name, owner));
  const paths = [...(present?.write ?? []), ...outputs];
  const skills = present?.capabilities.map((skill) => skill.toLowerCase()) ?? [];
  const scored = everyone
    .filter((profile) => profile !== present)
    .map(({ name, write, capabilities }) => ({
      name,
      hasFailed: failed.includes(name),
      covered: paths.filter((path) => write.some((scope) => scopeCovers(scope, path))).length,
      shared: skills.filter((skill) => capabilities.some((own) => own.toLowerCase() === skill)).length,
      ...availability(name),
    }))
    .sort(
      (a, b) =>
        Number(a.hasFailed) - Number(b.hasFailed) ||
        b.covered - a.covered ||
        Number(a.isHeldUp) - Number(b.isHeldUp) ||
        b.shared - a.shared ||
        a.running - b.running,
    );
  return scored.map(({ name, hasFailed, covered, shared, isHeldUp, words }) => {
    const reach =
      covered === paths.length ? 'covers the write scope' : `${covered ? 'part of the' : 'other'} write scope`;
    const notes = [
      hasFailed && 'had it before',
      paths.length > 0 && reach,
      shared > 0 && (shared === skills.length ? 'same skills' : `${shared} of ${skills.length} skills`),
      words,
    ];
    const isSuited = !hasFailed && !isHeldUp && (paths.length > 0 ? covered === paths.length : shared > 0);
    return { value: name, note: notes.filter(Boolean).join(', '), isSuited };
  });
}
