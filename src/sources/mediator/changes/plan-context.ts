/** What every plan starts from, and the edits that several of them share. */

import type { FreshFiles } from '../../../files/fresh.ts';
import type { Actor } from '../../../model/action.ts';
import { graphOf } from '../../../model/graph.ts';
import { type Edit, type Refusal, refuse, refuseAsUsageError } from '../../../model/plan.ts';
import type { Task, View } from '../../../model/snapshot.ts';
import { listSome, sameName } from '../../../model/text.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { updateIndex } from '../formats/index-file.ts';
import { hasNewDependencies, type Row } from '../formats/index-row.ts';
import { type LogEvent, logLine } from '../formats/log-file.ts';
import { isOpen, parseRun, type Run, runText } from '../formats/run-file.ts';
import { withMode } from '../formats/state-file.ts';
import { parseTaskFile, type TaskFile } from '../formats/task-file.ts';
import type { Team } from '../read.ts';
import { resolverOf } from '../view/dependencies.ts';
import type { Mode } from '../vocabulary.ts';

export interface PlanContext {
  files: FreshFiles;
  view: View;
  team: Team;
  now: number;
  actor: Pick<Actor, 'name' | 'isOwner'> & Partial<Actor>;
}

/** A task as its file is at this moment, which the commit checks again. */
export interface FreshTask {
  task: Task;
  file: TaskFile;
  text: string;
}

export function freshTask({ files, view, team }: PlanContext, id: string): FreshTask | Refusal {
  const known = graphOf(view.tasks).task(id);
  // A file that has just become unreadable is out of the view; reading it names the cause.
  const path = known?.path ?? (team.unreadable.has(id) ? `${team.layout.tasks}/${id}.md` : null);
  const file = path === null ? null : files.parse(path, parseTaskFile);
  if (!known || !file) return refuseAsUsageError(`There is no task "${id}" any more.`);
  const task = { ...known, nativeStatus: file.status ?? file.written, agent: file.owner, attempts: file.attempts };
  return { task, file, text: files.text(file.path) ?? '' };
}

export function rowOf(id: string, file: TaskFile, was: TaskFile | null): Row {
  const { title, owner, attempts, dependsOn } = file;
  return { id, title, owner, attempts, dependsOn, status: file.status ?? 'pending', was };
}

/** The tasks that are ready once `rows` are as given. */
export function readyAfter(tasks: readonly Task[], rows: readonly Row[], removed: readonly string[] = []): string[] {
  const after = new Map(tasks.map(({ id, nativeStatus, dependsOn }) => [id, { status: nativeStatus, dependsOn }]));
  for (const row of rows) {
    const known = hasNewDependencies(row) ? undefined : after.get(row.id)?.dependsOn;
    after.set(row.id, { status: row.status, dependsOn: known ?? resolved(row.dependsOn, tasks) });
  }
  for (const id of removed) after.delete(id);
  const isMet = (id: string) => after.get(id)?.status === 'done' || after.get(id)?.status === 'skipped';
  return [...after].flatMap(([id, { status, dependsOn }]) =>
    status === 'pending' && dependsOn.every(isMet) ? id : [],
  );
}

/** A task's file may name a dependency by its number alone. */
function resolved(names: readonly string[], tasks: readonly Task[]): string[] {
  const resolve = resolverOf(new Map(tasks.map((task) => [task.id, task])));
  return names.map((name) => resolve(name) ?? name);
}

/** A missing index is not created: one that held a single task would mislead the scheduler. */
export function indexEdits(
  { files, view, team }: PlanContext,
  rows: readonly Row[],
  removed: readonly string[] = [],
): Edit[] {
  const path = team.layout.index;
  const text = files.text(path);
  if (text === null) return [];
  const known = [...rows.map(({ id }) => ({ id, path: null })), ...view.tasks];
  const resolve = resolverOf(new Map(known.map((task) => [task.id, task])));
  const ready = readyAfter(view.tasks, rows, removed);
  return [{ op: 'write', path, text: updateIndex(text, { rows, removed, ready, resolve }) }];
}

export function logEdit({ team, now, actor }: PlanContext, events: LogEvent | LogEvent[]): Edit {
  const lines = [events].flat().map((event) => logLine(now, actor.name, event));
  return { op: 'append', path: team.layout.log, text: lines.join('') };
}

export function modeEdit({ files, team }: PlanContext, mode: Mode): Edit {
  return { op: 'write', path: team.layout.state, text: withMode(files.text(team.layout.state) ?? '', mode) };
}

export const runEdit = ({ team }: PlanContext, run: Run): Edit => ({
  op: 'write',
  path: team.layout.run,
  text: runText(run),
});

/** The run's record as it is on disk, while the run hands out the team's tasks. */
export function openRunOf({ files, team }: PlanContext): Run | null {
  const run = files.parse(team.layout.run, parseRun);
  return run && isOpen(run) ? run : null;
}

/** The name as its definition spells it. A project that defines no agents has no roster to check against. */
export function agentNamed({ team, view }: PlanContext, given: string): string | Refusal {
  const name = given.trim().replace(/^@/, '');
  const roster = team.agents.length > 0 ? team.agents.map((agent) => agent.name) : view.agents.map(({ id }) => id);
  const known = [...roster, OWNER].find((each) => sameName(each, name));
  if (known) return known;
  if (team.agents.length > 0)
    return refuseAsUsageError(`There is no agent "${name}". Defined: ${listSome(roster, 8)}.`);
  if (/^[\p{L}\p{N}][\p{L}\p{N}_.:-]{0,63}$/u.test(name)) return name;
  return refuseAsUsageError(`"${name}" cannot be an agent's name. Use letters, digits and hyphens.`);
}

/** The skill's name for the one that acts on everybody's tasks. It has no definition. */
const SCHEDULER = 'scheduler';

export const isNamed = ({ name }: PlanContext['actor'], agent: string): boolean =>
  sameName(name.replace(/^@/, ''), agent);

export const isWorker = (actor: PlanContext['actor']): boolean => !actor.isOwner && !isNamed(actor, SCHEDULER);

/** A worker acts on its own tasks and on nobody's; the scheduler acts on all but those that the owner has taken over. */
export function othersTaskRefusal({ actor }: PlanContext, id: string, owner: string | null): Refusal | null {
  if (actor.isOwner || owner === null) return null;
  if (owner === OWNER) return refuse(`The owner has taken ${id} over. Leave it to them.`);
  if (!isWorker(actor) || isNamed(actor, owner)) return null;
  const remedy = actor.isCertain === false ? ' Say who you are with --as.' : '';
  return refuse(
    `${id} is ${owner}'s, not ${actor.name}'s. Only its agent, the scheduler or the owner acts on it.${remedy}`,
  );
}
