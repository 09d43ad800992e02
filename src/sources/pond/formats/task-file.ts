/** Reads `team/<stem>_tasks.json` more tolerantly than Pond does, and says where Pond would not. */
import type { Node } from 'jsonc-parser';
import { parseJson, parseJsonTree } from '../../../files/json.ts';
import { ParseError } from '../../../model/errors.ts';
import { isRecord, textOf } from '../../../model/json-value.ts';
import { LIMITS } from '../../../model/limits.ts';
import { newProblem, newTask } from '../../../model/records.ts';
import type { Problem, Task } from '../../../model/snapshot.ts';
import { lineAt, listSome, shorten } from '../../../model/text.ts';
import { hasZone, parseTime, toIso } from '../../../model/time.ts';
import { statusWord, type TaskStatus } from '../../../model/vocabulary.ts';

export const SKIPPED = 'Skipped by owner';

/** Pond has no status for a skipped task, so it is a failed one with this reason. */
export const skippedFields = (note?: string) =>
  ({ status: 'failed', claimedByAgentId: undefined, failureReason: note ? `${SKIPPED}: ${note}` : SKIPPED }) as const;

export type Entry = Record<string, unknown>;

export interface TaskFile {
  tasks: Task[];
  /** The ids of the tasks whose time is text with no zone. */
  zoneless: Set<string>;
  problems: Problem[];
}

const SPELLINGS: [TaskStatus, string[]][] = [
  ['open', ['open', 'pending', 'todo', 'to_do', 'new', 'ready']],
  ['active', ['claimed', 'in_progress', 'inprogress', 'active', 'assigned', 'doing', 'running']],
  ['done', ['done', 'completed', 'complete', 'finished']],
  ['failed', ['failed', 'failure', 'fail', 'error']],
];
const STATUSES = new Map(SPELLINGS.flatMap(([status, words]) => words.map((word) => [word, status] as const)));
const FIELDS = new Set(['id', 'title', 'status', 'createdAtMs', 'updatedAtMs', 'claimedByAgentId', 'failureReason']);
const MOST_PROBLEMS = 20;

/** Markdown around the data becomes spaces, so that every offset stays true. No line of JSON starts so. */
function withoutMarkdown(text: string): string {
  if (!/^\s*[#`]/.test(text)) return text;
  return text.replace(/(?<![^\n])(#|```)[^\r\n]*/g, (line) => ' '.repeat(line.length));
}

export const treeOf = (text: string): Node => parseJsonTree(withoutMarkdown(text));

export const parseEntries = (text: string): unknown[] => entriesOf(text, false);

function entriesOf(text: string, hadTasks: boolean): unknown[] {
  if (text.trim() === '') return [];
  const file = parseJson(withoutMarkdown(text));
  const entries = isRecord(file) ? (file.tasks ?? noList(file, hadTasks)) : file;
  if (!Array.isArray(entries)) throw new ParseError(1, 'it should hold {"tasks": [...]}', 'Repair it by hand.');
  if (entries.length > LIMITS.entries) throw new ParseError(null, `it holds more than ${LIMITS.entries} tasks`);
  return entries;
}

/** `{}` is a team with no tasks yet. With other keys, or after there were tasks, the list has been lost. */
function noList(file: Entry, hadTasks: boolean): [] {
  const keys = Object.keys(file).flatMap((key) => (key === 'tasks' ? [] : `"${shorten(key, 40)}"`));
  if (keys.length > 0) {
    throw new ParseError(1, `it has no "tasks" list, only ${listSome(keys)}`, 'Put the tasks under the key "tasks".');
  }
  if (hadTasks) throw new ParseError(1, 'its "tasks" list has gone', 'Put it back, or write {"tasks": []} for none.');
  return [];
}

/** The node of the list that `parseEntries` gives. */
export function listNode(tree: Node): Node | undefined {
  if (tree.type === 'array') return tree;
  const list = tree.children?.findLast(({ children }) => children?.[0]?.value === 'tasks')?.children?.[1];
  return list?.type === 'array' ? list : undefined;
}

/** A name for each entry. Agents do repeat ids, and the second `t1` is then `t1~2`. */
export function idsOf(entries: readonly unknown[]): (string | null)[] {
  const taken = new Map<string, number>();
  return entries.map((entry) => {
    const id = isRecord(entry) ? textOf(entry.id) : null;
    return id === null ? null : unusedId(id, taken);
  });
}

export function unusedId(id: string, taken: Map<string, number>): string {
  let count = taken.get(id) ?? 0;
  let name = id;
  while (taken.has(name)) name = `${id}~${++count}`;
  taken.set(name, 1).set(id, Math.max(count, 1));
  return name;
}

export function parseTaskFile(source: string, text: string, path: string, hadTasks = false): TaskFile {
  const entries = entriesOf(text, hadTasks);
  const tasks: Task[] = [];
  const zoneless = new Set<string>();
  const found: (Pick<Problem, 'severity' | 'message' | 'remedy'> & { index: number })[] = [];
  let refused = refusalOfFile(text);
  for (const [index, id] of idsOf(entries).entries()) {
    const entry = entries[index];
    const warn = (message: string, remedy: string) => found.push({ index, severity: 'warning', message, remedy });
    if (id === null || !isRecord(entry)) {
      const message = `entry ${index + 1} is not a task with an id, so Pond itself would refuse this file`;
      found.push({ index, severity: 'error', message, remedy: 'Give it an "id", or take it out.' });
      continue;
    }
    const task = taskOf(source, id, entry, path);
    tasks.push(task);
    if (!hasZone(entry.updatedAtMs)) zoneless.add(id);
    const fault = faultOf(entry);
    if (fault && !refused?.isEntry) refused = { index, cause: `task ${id} ${fault}`, isEntry: true };
    if (id !== textOf(entry.id)) warn(`an id is used twice; the later task shows as ${id}`, 'Give it its own id.');
    if (task.status === 'unknown') {
      const word = task.nativeStatus === null ? 'no status' : `the unknown status "${shorten(task.nativeStatus, 40)}"`;
      warn(`task ${id} has ${word}`, 'Pond knows open, claimed, done and failed. `swarmtop task reopen` sets it open.');
    }
    if (task.status === 'active' && task.agent === null) {
      const misspelt = misspelling(entry, 'claimedByAgentId');
      warn(`task ${id} is claimed by no agent${misspelt}`, 'Name one in "claimedByAgentId", or swap or retry it.');
    }
    if (task.status === 'failed' && task.reason === null) {
      const misspelt = misspelling(entry, 'failureReason');
      warn(`task ${id} failed with no reason given${misspelt}`, 'Ask its agent, or retry it.');
    }
  }
  if (refused) {
    const message = `Pond itself would refuse this file: ${refused.cause}`;
    const remedy = 'Pond needs plain UTF-8 JSON, with an id, a title, a status and two integer times for each task.';
    found.unshift({ index: refused.index, severity: 'warning', message, remedy });
  }
  const nodes = found.length > 0 ? listNode(treeOf(text))?.children : [];
  const problems = found.slice(0, MOST_PROBLEMS).map(({ index, ...problem }) => {
    const node = nodes?.[index];
    return newProblem(source, { path, line: node ? lineAt(text, node.offset) : null, ...problem });
  });
  if (found.length > MOST_PROBLEMS) {
    const rest = found.slice(MOST_PROBLEMS);
    const severity = rest.some((problem) => problem.severity === 'error') ? 'error' : 'warning';
    problems.push(newProblem(source, { path, severity, message: `${rest.length} more problems with its tasks` }));
  }
  return { tasks, zoneless, problems };
}

/** Pond passes over a key that it does not know, so an optional field in another spelling is lost in silence. */
function misspelling(entry: Entry, field: string): string {
  const key = Object.keys(entry).find(
    (key) => key !== field && key.replace(/[\W_]/g, '').toLowerCase() === field.toLowerCase(),
  );
  return key === undefined ? '' : `: Pond reads "${field}", not "${shorten(key, 40)}"`;
}

function taskOf(source: string, id: string, entry: Entry, path: string): Task {
  const nativeStatus = textOf(entry.status);
  const status = STATUSES.get(statusWord(nativeStatus ?? '')) ?? 'unknown';
  const reason = status === 'failed' ? textOf(entry.failureReason) : null;
  const [created, updated] = [parseTime(entry.createdAtMs), parseTime(entry.updatedAtMs)];
  const others = Object.keys(entry).filter((key) => !FIELDS.has(key));
  return newTask(source, {
    id,
    title: typeof entry.title === 'string' && entry.title.trim() ? entry.title : (textOf(entry.title) ?? '(no title)'),
    status: reason?.startsWith(SKIPPED) ? 'skipped' : status,
    nativeStatus,
    agent: textOf(entry.claimedByAgentId),
    reason,
    createdAt: created === null ? null : toIso(created),
    updatedAt: updated === null ? null : toIso(updated),
    path,
    facts: others.map((label) => ({ label, value: shorten(describe(entry[label]), 500) })),
  });
}

/** One level only, because a value can be nested deeper than the stack. */
function describe(value: unknown): string {
  const plain = (item: unknown) => (typeof item === 'object' && item !== null ? '…' : String(item));
  if (Array.isArray(value)) return value.map(plain).join(', ');
  if (!isRecord(value)) return plain(value);
  return describe(Object.entries(value).map(([key, item]) => `${key}: ${plain(item)}`));
}

function faultOf(entry: Entry): string | undefined {
  for (const key of FIELDS) {
    const value = entry[key];
    const isOptional = key === 'claimedByAgentId' || key === 'failureReason';
    if (value === undefined || value === null) {
      if (!isOptional) return `has no "${key}"`;
    } else if (key.endsWith('Ms') ? !Number.isInteger(value) : typeof value !== 'string') {
      return `has a value for "${key}" that is not ${key.endsWith('Ms') ? 'an integer' : 'text'}`;
    }
  }
  return undefined;
}

function refusalOfFile(text: string): { index: number; cause: string; isEntry?: true } | null {
  if (text.trim() === '') return null;
  try {
    const file: unknown = JSON.parse(text);
    return isRecord(file) && file.tasks !== null ? null : { index: -1, cause: 'it is not {"tasks": [...]}' };
  } catch {
    return { index: -1, cause: 'it has Markdown, comments or trailing commas' };
  }
}
