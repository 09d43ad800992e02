/** From task files to the snapshot's tasks. A task that has not changed stays the same object. */
import type { Loaded } from '../../files/reader.ts';
import { newProblem, newTask } from '../../model/records.ts';
import type { Fact, Problem, Task } from '../../model/snapshot.ts';
import { shorten } from '../../model/text.ts';
import { toIso } from '../../model/time.ts';
import type { TaskStatus } from '../../model/vocabulary.ts';
import { resolverOf } from './dependencies.ts';
import type { TaskFile } from './formats/task-file.ts';
import { stemOf } from './layout.ts';
import { openEscalation, type Team } from './team.ts';

export interface Board {
  tasks: Task[];
  files: Map<string, TaskFile>;
  problems: Problem[];
}

export const OUTPUTS = 'Outputs';

const made = new WeakMap<Loaded<TaskFile>, Task>();
const isSame = <T>(a: readonly T[], b: readonly T[]) => a.length === b.length && a.every((each, at) => each === b[at]);

export function boardOf(source: string, team: Team, earlier: Board | undefined): Board {
  const problems: Problem[] = [];
  const files = new Map<string, TaskFile>();
  const ids = team.taskFiles.map(({ value: file }) => {
    const { path } = file;
    for (const flaw of file.flaws) problems.push(newProblem(source, { path, severity: 'warning', ...flaw }));
    let { id } = file;
    const twin = files.get(id);
    if (twin) {
      for (id = stemOf(path); files.has(id); ) id += '~';
      const message = `${stemOf(twin.path)}.md also has the id ${file.id}, so this task shows as ${id}`;
      problems.push(newProblem(source, { path, severity: 'warning', message, remedy: 'Give each an id of its own.' }));
    }
    files.set(id, file);
    return id;
  });

  const resolve = resolverOf(files);
  const isMet = (id: string) => files.get(id)?.status === 'done' || files.get(id)?.status === 'skipped';
  const tasks = team.taskFiles.map((loaded, at) => {
    const file = loaded.value;
    const id = ids[at] ?? file.id;
    const isExact = file.dependsOn.length < 2 && file.dependsOn.every((name) => files.has(name));
    const dependsOn = isExact ? file.dependsOn : [...new Set(file.dependsOn.map((name) => resolve(name) ?? name))];
    const status = statusFor(file, dependsOn.every(isMet));
    const reason = reasonFor(id, file, team);
    const known = made.get(loaded);
    const isKnown = known?.id === id && known.status === status && known.reason === reason;
    if (isKnown && known.source === source && isSame(known.dependsOn, dependsOn)) return known;
    const task = newTask(source, {
      id,
      title: file.title,
      status,
      nativeStatus: file.status ?? (file.written || null),
      agent: file.owner,
      dependsOn,
      attempts: file.attempts,
      reason,
      updatedAt: toIso(loaded.modifiedMs),
      path: file.path,
      body: file.body,
      facts: factsOf(file),
    });
    made.set(loaded, task);
    return task;
  });
  return { tasks: earlier && isSame(earlier.tasks, tasks) ? earlier.tasks : tasks, files, problems };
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
  /^[-*># ]{0,8}(?:last[ _]error|error|failure|failed|reason|错误|失败原因)\*{0,2}(?:[:：]\*{0,2}|$)\s*(\S.*)/gim;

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
  if (outputs.length > 0) facts.push({ label: OUTPUTS, value: outputs.join(', ') });
  if (nextSteps.length > 0) facts.push({ label: 'Next', value: nextSteps.join('; ') });
  return facts;
}
