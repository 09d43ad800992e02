/** Reads `team/<stem>_tasks.json` more tolerantly than Pond does, and says where Pond would not. */
import type { Node } from 'jsonc-parser';
import { firstTokenCharacter, outlineJson, parseJson, parseJsonTree } from '../../../files/json.ts';
import { applySplices, editJson, memberSplices, type Splice } from '../../../files/json-edit.ts';
import { ParseError } from '../../../model/errors.ts';
import { isRecord, textOf } from '../../../model/json-value.ts';
import { LIMITS } from '../../../model/limits.ts';
import { newProblem, newTask } from '../../../model/records.ts';
import type { Problem, Task } from '../../../model/snapshot.ts';
import { lineAt, listSome, shorten } from '../../../model/text.ts';
import { hasZone, parseTime, toIso } from '../../../model/time.ts';
import { statusWord, type TaskStatus } from '../../../model/vocabulary.ts';
import { type Fault, faultsOf, POND_FIELDS, type ReadEntry } from './task-faults.ts';

export const SKIPPED = 'Skipped by owner';
/** The note on each task that an abort skips. */
export const ABORTED = 'the run was aborted';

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
const MOST_PROBLEMS = 20;

/**
 * Replaces Markdown around the JSON with spaces, so that offsets stay the same. No line of JSON starts like Markdown.
 */
function withoutMarkdown(text: string): string {
  if (!/^\s*[#`]/.test(text)) return text;
  return text.replace(/(?<![^\n])(#|```)[^\r\n]*/g, (line) => ' '.repeat(line.length));
}

const treeOf = (text: string): Node => parseJsonTree(withoutMarkdown(text));

/** Where each entry's object is in the text, by the entry's index. */
function entrySpans(text: string): ({ start: number; end: number } | undefined)[] {
  const json = withoutMarkdown(text);
  const isBareList = firstTokenCharacter(json) === '[';
  const { outline, spans } = outlineJson(json, isBareList ? 1 : 2);
  return parseEntries(outline).map((index) => spans[Number(index)]);
}

export const parseEntries = (text: string): unknown[] => entriesOf(text, false);

function entriesOf(text: string, hadTasks: boolean): unknown[] {
  if (text.trim() === '') return [];
  const file = parseJson(withoutMarkdown(text));
  const entries = isRecord(file) ? (file.tasks ?? noList(file, hadTasks)) : file;
  if (!Array.isArray(entries)) throw new ParseError(1, 'it should hold {"tasks": [...]}', 'Repair it by hand.');
  if (entries.length > LIMITS.entries) throw new ParseError(null, `it holds more than ${LIMITS.entries} tasks`);
  return entries;
}

/** `{}` is a team with no tasks yet. If it has other keys, or the file had tasks before, the list has been lost. */
function noList(file: Entry, hadTasks: boolean): [] {
  const keys = Object.keys(file).flatMap((key) => (key === 'tasks' ? [] : `"${shorten(key, 40)}"`));
  if (keys.length > 0) {
    throw new ParseError(1, `it has no "tasks" list, only ${listSome(keys)}`, 'Put the tasks under the key "tasks".');
  }
  if (hadTasks) throw new ParseError(1, 'its "tasks" list has gone', 'Put it back, or write {"tasks": []} for none.');
  return [];
}

/** The node of the list that `parseEntries` gives. */
function listNode(tree: Node): Node | undefined {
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
  const read = idsOf(entries).map((id, index): ReadEntry => {
    const entry = entries[index];
    return id !== null && isRecord(entry) ? { entry, task: taskOf(source, id, entry, path) } : { entry, task: null };
  });
  return {
    tasks: read.flatMap(({ task }) => task ?? []),
    zoneless: new Set(read.flatMap(({ entry, task }) => (task && !hasZone(entry.updatedAtMs) ? task.id : []))),
    problems: problemsOf(source, path, text, faultsOf(text, read)),
  };
}

/** The first few faults with their lines, and one problem for the rest. */
function problemsOf(source: string, path: string, text: string, found: readonly Fault[]): Problem[] {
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
  return problems;
}

function taskOf(source: string, id: string, entry: Entry, path: string): Task {
  const nativeStatus = textOf(entry.status);
  const status = STATUSES.get(statusWord(nativeStatus ?? '')) ?? 'unknown';
  const reason = status === 'failed' ? textOf(entry.failureReason) : null;
  const [created, updated] = [parseTime(entry.createdAtMs), parseTime(entry.updatedAtMs)];
  const others = Object.keys(entry).filter((key) => !POND_FIELDS.includes(key));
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

/** Describes a value to one level only, because it can be nested deeper than the stack allows. */
function describe(value: unknown): string {
  const plain = (item: unknown) => (typeof item === 'object' && item !== null ? '…' : String(item));
  if (Array.isArray(value)) return value.map(plain).join(', ');
  if (!isRecord(value)) return plain(value);
  return describe(Object.entries(value).map(([key, item]) => `${key}: ${plain(item)}`));
}

// Edits of a task file that leave every other byte alone.

/** `changes` goes from an entry's index to its new fields; `undefined` removes one. */
export function setFields(text: string, changes: ReadonlyMap<number, Entry>): string {
  const spans = entrySpans(text);
  // Each entry is edited apart, so that an abort of thousands parses the file once.
  const splices = [...changes].flatMap(([index, fields]): Splice[] => {
    const span = spans[index];
    if (!span) return [];
    return [{ ...span, text: Object.entries(wellFormed(fields)).reduce(setField, text.slice(span.start, span.end)) }];
  });
  return applySplices(text, splices);
}

/** JSON can spell half of a surrogate pair, but Pond's parser then refuses the whole file. */
function wellFormed(fields: Entry): Entry {
  const repair = (value: unknown) => (typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\ufffd') : value);
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, repair(value)]));
}

function setField(entry: string, [key, value]: [string, unknown]): string {
  const current = (parseJson(entry) as Entry)[key];
  // To Pond a null is the same as no field.
  if ((current ?? undefined) === value) return entry;
  const edited = editJson(entry, [key], value);
  // Removing a repeated key uncovers the one before it.
  return value === undefined ? setField(edited, [key, value]) : edited;
}

export function appendEntry(text: string, given: Entry): string {
  const entry = wellFormed(given);
  if (text.trim() === '') return JSON.stringify({ tasks: [entry] }, null, 2);
  const tree = treeOf(text);
  const list = listNode(tree);
  return applySplices(text, list ? memberSplices(text, list, -1, entry) : memberSplices(text, tree, 'tasks', [entry]));
}

export function removeEntry(text: string, index: number): string {
  const list = listNode(treeOf(text));
  return list ? applySplices(text, memberSplices(text, list, index, undefined)) : text;
}
