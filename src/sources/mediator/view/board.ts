/** From task files to the snapshot's tasks. A task that has not changed stays the same object. */
import type { LoadedFile } from '../../../files/reader.ts';
import { newProblem, newTask } from '../../../model/records.ts';
import { isSameList } from '../../../model/same-list.ts';
import type { Fact, Problem, Task } from '../../../model/snapshot.ts';
import { shorten } from '../../../model/text.ts';
import { toIso } from '../../../model/time.ts';
import type { TaskStatus } from '../../../model/vocabulary.ts';
import type { TaskFile } from '../formats/task-file.ts';
import { stemOf } from '../layout.ts';
import { openEscalation, type Team } from '../read.ts';
import { resolverOf } from './dependencies.ts';

// Each task's id and dependencies. Most edits leave them alone, and then they are not worked out again.

type Files = readonly LoadedFile<TaskFile>[];

export interface DependencyLinks {
  /** One entry for each task file. `positions` are the indexes of its dependencies, with -1 for a missing one. */
  tasks: { id: string; dependsOn: string[]; positions: number[] }[];
  /** The positions of the tasks that name one which does not exist. */
  dangling: number[];
  /** No task depends on itself or on a later one, which leaves no room for a cycle. It is the usual case. */
  isOrdered: boolean;
  problems: Problem[];
}

function areLinksUnchanged(before: Files, now: Files): boolean {
  const isLike = ({ value: a }: LoadedFile<TaskFile>, b: TaskFile | undefined) =>
    a.id === b?.id && a.alias === b.alias && a.path === b.path && isSameList(a.dependsOn, b.dependsOn);
  return before.length === now.length && before.every((file, at) => file === now[at] || isLike(file, now[at]?.value));
}

function linksOf(source: string, files: Files): DependencyLinks {
  const problems: Problem[] = [];
  const byId = new Map<string, { id: string; path: string; alias: string | null; at: number }>();
  const ids = files.map(({ value: file }, at) => {
    const { path } = file;
    let { id } = file;
    const twin = byId.get(id);
    if (twin) {
      for (id = stemOf(path); byId.has(id); ) id += '~';
      const message = `${stemOf(twin.path)}.md also has the id ${file.id}, so this task shows as ${id}`;
      problems.push(newProblem(source, { path, severity: 'warning', message, remedy: 'Give each an id of its own.' }));
    }
    byId.set(id, { id, path, alias: file.alias, at });
    return id;
  });
  const resolve = resolverOf(byId);
  const dangling: number[] = [];
  let isOrdered = true;
  const tasks = files.map(({ value: file }, at) => {
    const resolved = file.dependsOn.map((name) => resolve(name) ?? name);
    const dependsOn = resolved.length > 1 ? [...new Set(resolved)] : resolved;
    const positions = dependsOn.map((other) => byId.get(other)?.at ?? -1);
    if (positions.includes(-1)) dangling.push(at);
    isOrdered &&= positions.every((other) => other < at);
    return { id: ids[at] ?? file.id, dependsOn, positions };
  });
  return { tasks, dangling, isOrdered, problems };
}

export interface Board {
  tasks: Task[];
  /** Each task's file, in the same order. */
  files: LoadedFile<TaskFile>[];
  links: DependencyLinks;
  /** The positions of the failed tasks and of those with warnings. They are worked out again at every reading. */
  watched: number[];
  problems: Problem[];
}

const isMet = (file: LoadedFile<TaskFile> | undefined) =>
  file?.value.status === 'done' || file?.value.status === 'skipped';

export function boardOf(source: string, team: Team, earlier: Board | undefined): Board {
  const files = team.taskFiles;
  const kept = earlier && areLinksUnchanged(earlier.files, files) ? earlier : undefined;
  const links = kept?.links ?? linksOf(source, files);
  const earlierTask = earlierTasks(earlier, kept !== undefined);
  const tasks = [...(kept?.tasks ?? [])];
  const affected = kept ? affectedBy(files, kept) : [...files.keys()];
  for (const at of affected) {
    const [loaded, link] = [files[at], links.tasks[at]];
    if (loaded && link) tasks[at] = taskOf(source, team, loaded, link, earlierTask(loaded, at));
  }
  const watched = affected.filter((at) => files[at]?.value.status === 'failed' || files[at]?.value.warnings.length);
  const warnings = watched
    .flatMap((at) => files[at]?.value ?? [])
    .flatMap(({ path, warnings }) =>
      warnings.map((each) => newProblem(source, { path, severity: 'warning', ...each })),
    );
  const problems = [...warnings, ...links.problems];
  return {
    tasks: earlier && isSameList(earlier.tasks, tasks) ? earlier.tasks : tasks,
    files,
    links,
    watched,
    problems,
  };
}

/** Finds the task that an unchanged file gave in the earlier reading. */
function earlierTasks(earlier: Board | undefined, isSameOrder: boolean) {
  const byFile = new Map(isSameOrder ? [] : earlier?.files.map((loaded, at) => [loaded, earlier.tasks[at]]));
  return (loaded: LoadedFile<TaskFile>, at: number) =>
    earlier?.files[at] === loaded ? earlier.tasks[at] : byFile.get(loaded);
}

function taskOf(
  source: string,
  team: Team,
  loaded: LoadedFile<TaskFile>,
  link: DependencyLinks['tasks'][number],
  known?: Task,
): Task {
  const file = loaded.value;
  const { id, dependsOn, positions } = link;
  const isFree = positions.every((other) => isMet(team.taskFiles[other]));
  const status = statusFor(file, isFree);
  const reason = reasonFor(id, file, team);
  if (
    known?.id === id &&
    known.status === status &&
    known.reason === reason &&
    isSameList(known.dependsOn, dependsOn)
  ) {
    return known;
  }
  return newTask(source, {
    id,
    title: file.title,
    status,
    nativeStatus: file.status ?? (file.written || null),
    agent: file.owner,
    dependsOn,
    attempts: file.attempts,
    reason,
    updatedAt: toIso(loaded.modifiedMs),
    outputs: file.outputs,
    path: file.path,
    body: file.body,
    facts: factsOf(file),
  });
}

/** The positions of the tasks that may differ from `earlier`, in order. No id or dependency has changed since then. */
function affectedBy(files: Board['files'], earlier: Board): number[] {
  const affected = new Set(earlier.watched);
  const turned = new Set<number>();
  files.forEach((loaded, at) => {
    if (loaded === earlier.files[at]) return;
    affected.add(at);
    if (isMet(loaded) !== isMet(earlier.files[at])) turned.add(at);
  });
  if (turned.size > 0) {
    const hasTurned = (at: number) => turned.has(at);
    earlier.links.tasks.forEach(({ positions }, at) => void (positions.some(hasTurned) && affected.add(at)));
  }
  return [...affected].sort((a, b) => a - b);
}

function statusFor({ status }: TaskFile, isFree: boolean): TaskStatus {
  if (status === 'pending') return isFree ? 'open' : 'blocked';
  return status === 'in_progress' ? 'active' : (status ?? 'unknown');
}

/** The scheduler stores no error, so a failed task's is taken from wherever one was left. */
function reasonFor(id: string, file: TaskFile, team: Team): string | null {
  if (file.status === 'done' && file.gate.status === 'failed') {
    return ['Its quality gate failed', file.gate.notes.join('; ')].filter(Boolean).join(': ');
  }
  if (file.status !== 'failed') return null;
  const logged = team.log.failures.get(id);
  return (
    openEscalation(team, id, file.owner)?.last_error ||
    (logged?.changesSince === 0 && logged.error) ||
    file.gate.notes.join('; ') ||
    errorIn(file.body)
  );
}

const LABELLED =
  /^[-*># ]{0,8}(?:last[ _]error|error|failure|failed|reason|错误|失败原因)\*{0,2}(?:[:：]\*{0,2}|$)\s*(\S.*(?:\n[ \t]+\S.*){0,40})/gim;

function errorIn(body: string): string | null {
  const error =
    [...body.matchAll(LABELLED)].at(-1)?.[1] ??
    body.split('\n').findLast((line) => /\b(?:error|failed)\b|失败/i.test(line) && !line.startsWith('>'));
  return error ? shorten(error.trim(), 500) : null;
}

function factsOf({ gate, outputs, nextSteps }: TaskFile): Fact[] {
  const facts: Fact[] = [];
  if (gate.status !== '' && gate.status !== 'pending') {
    facts.push({ label: 'Gate', value: [gate.status, gate.notes.join('; ')].filter(Boolean).join(': ') });
  }
  if (outputs.length > 0) facts.push({ label: 'Outputs', value: outputs.join(', ') });
  if (nextSteps.length > 0) facts.push({ label: 'Next', value: nextSteps.join('; ') });
  return facts;
}
