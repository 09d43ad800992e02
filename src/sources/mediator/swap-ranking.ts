/** Who could take a task: by write scope, then capabilities, then load. */
import type { Choice } from '../../model/action.ts';
import type { Task, View } from '../../model/snapshot.ts';
import { OUTPUTS } from './board.ts';
import { type Details, detailsOf, type Profile } from './details.ts';
import { covers } from './write-scope.ts';

export interface RankedAgent extends Choice {
  /** It may write all that the task needs, and has not failed at it yet. */
  isSuited: boolean;
}

export type Ranker = (task: Task) => RankedAgent[];

const loadsByList = new WeakMap<readonly Task[], Map<string, number>>();

/** How many running tasks each agent has. Offers ask on every key, so it is counted once for each list. */
function loadsOf(tasks: readonly Task[]): ReadonlyMap<string, number> {
  let loads = loadsByList.get(tasks);
  if (loads) return loads;
  loads = new Map();
  for (const { agent, status } of tasks) {
    const name = status === 'active' && agent?.toLowerCase();
    if (name) loads.set(name, (loads.get(name) ?? 0) + 1);
  }
  loadsByList.set(tasks, loads);
  return loads;
}

function ownersOf(tasks: readonly Task[]): Profile[] {
  const names = [...new Set(tasks.map(({ agent }) => agent))];
  return names.flatMap((name) => (name === null || name === 'user' ? [] : { name, write: [], capabilities: [] }));
}

/** The choices for who gets a task next, best first. */
export const otherAgents = (task: Task, view: View): Choice[] =>
  rankerOf(detailsOf(view), view.tasks)(task).map(({ value, note }) => ({ value, note }));

/** Ranks everyone but the task's present owner, best first. */
export function rankerOf({ profiles, tried }: Details, tasks: readonly Task[]): Ranker {
  const triedBy = new Map(tried);
  const everyone = profiles.length > 0 ? profiles : ownersOf(tasks);
  const ranked = new Map<string, RankedAgent[]>();
  return (task) => {
    const outputs = task.facts.find(({ label }) => label === OUTPUTS)?.value.split(', ') ?? [];
    const failed = triedBy.get(task.id) ?? [];
    const key = JSON.stringify([task.agent, outputs, failed]);
    const fits = ranked.get(key) ?? rank(everyone, task.agent, outputs, failed, loadsOf(tasks));
    ranked.set(key, fits);
    return fits;
  };
}

function rank(
  everyone: readonly Profile[],
  owner: string | null,
  outputs: readonly string[],
  failed: readonly string[],
  loads: ReadonlyMap<string, number>,
): RankedAgent[] {
  const present = everyone.find(({ name }) => name.toLowerCase() === owner?.toLowerCase());
  const paths = [...(present?.write ?? []), ...outputs];
  const skills = present?.capabilities.map((skill) => skill.toLowerCase()) ?? [];
  const scored = everyone
    .filter((profile) => profile !== present)
    .map(({ name, write, capabilities }) => ({
      name,
      hasFailed: failed.includes(name),
      covered: paths.filter((path) => write.some((scope) => covers(scope, path))).length,
      shared: skills.filter((skill) => capabilities.some((own) => own.toLowerCase() === skill)).length,
      load: loads.get(name.toLowerCase()) ?? 0,
    }))
    .sort(
      (a, b) =>
        Number(a.hasFailed) - Number(b.hasFailed) || b.covered - a.covered || b.shared - a.shared || a.load - b.load,
    );
  return scored.map(({ name, hasFailed, covered, shared, load }) => {
    const reach =
      covered === paths.length ? 'covers the write scope' : `${covered ? 'part of the' : 'other'} write scope`;
    const notes = [
      hasFailed && 'had it before',
      paths.length > 0 && reach,
      shared > 0 && (shared === skills.length ? 'same skills' : `${shared} of ${skills.length} skills`),
      load === 0 ? 'idle' : `${load} running`,
    ];
    const isSuited = !hasFailed && (paths.length > 0 ? covered === paths.length : shared > 0);
    return { value: name, note: notes.filter(Boolean).join(', '), isSuited };
  });
}
