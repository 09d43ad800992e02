/** `index.md` is free-form and the scheduler trusts it, so a task's row and the ready set change with the task. */
import { lineEndOf } from '../../../model/text.ts';
import type { DependencyResolver } from '../view/dependencies.ts';
import { withLines } from './edit-fields.ts';
import {
  type Column,
  cellsOf,
  cellText,
  columnsOf,
  editListRow,
  editTableRow,
  newTableRow,
  plainRow,
  type Row,
} from './index-row.ts';
import { statusOf } from './status.ts';

// The list of ready tasks in `index.md`. It follows its label on the same line, or stands on the lines below it.

const READY_LINE =
  /^([-*>#\s]{0,8}(?:current(?:ly)? |当前 ?)?ready(?:[ _]?(?:set|tasks|now|集合))?[*\s]{0,4}[:：=][*\s]{0,4})(.*)$/i;
const READY_HEADING = /^#{1,6} (?:current(?:ly)? |当前 ?)?ready(?:[ _]?(?:set|tasks|集合))?\s*$/i;

interface ReadySet {
  ready: readonly string[];
  resolve: DependencyResolver;
}

/** The words of a text that could name a task. */
const namesIn = (text: string): string[] =>
  [...text.matchAll(/`([^`]+)`|[\p{L}\p{N}][\p{L}\p{N}_.-]*/gu)].map(([whole, quoted]) => quoted ?? whole);

function withReadySet(text: string, set: ReadySet): string {
  const lines = text.split(/(?<=\n)/);
  for (let at = 0; at < lines.length; at++) {
    const whole = lines[at] ?? '';
    const line = whole.trimEnd();
    const [, label, shown] = READY_LINE.exec(line) ?? [];
    if (shown && !isCurrent(shown, set)) lines[at] = label + inlineList(shown, set) + whole.slice(line.length);
    else if (!shown && (label !== undefined || READY_HEADING.test(line))) replaceBelow(lines, at, set, lineEndOf(text));
  }
  return lines.join('');
}

function replaceBelow(lines: string[], labelAt: number, set: ReadySet, lineEnd: string): void {
  const label = lines[labelAt] ?? '';
  const hasGap = lines[labelAt + 1]?.trim() === '' && holdsOnlyNames(lines[labelAt + 2], set);
  const first = labelAt + (hasGap ? 2 : 1);
  let end = first;
  while (holdsOnlyNames(lines[end], set)) end++;
  const shown = lines.slice(first, end).join('');
  // Prose under a heading is not a list that can be replaced.
  const isProse = shown === '' && !READY_LINE.test(label.trimEnd()) && !/^(?:#|\s*$)/.test(lines[first] ?? '');
  if (isProse || isCurrent(shown, set)) return;
  const bullet = /^\s*[-*] /.exec(shown)?.[0];
  const names = set.ready.length > 0 ? set.ready : ['none'];
  const items = bullet ? names.map((id) => bullet + cellText(id)) : [inlineList(shown || '[', set)];
  lines.splice(first, end - first, (label.endsWith('\n') ? '' : lineEnd) + items.join(lineEnd) + lineEnd);
}

function isCurrent(shown: string, { ready, resolve }: ReadySet): boolean {
  const ids = new Set(namesIn(shown).flatMap((name) => resolve(name) ?? []));
  return ids.size === ready.length && ready.every((id) => ids.has(id));
}

/** The set in the style of what it replaces, whose brackets and comment it keeps. */
function inlineList(shown: string, { ready }: ReadySet): string {
  const names = ready.map(cellText).join(', ');
  const comment = /\s(?:#|<!--).*$/.exec(shown)?.[0] ?? '';
  if (shown[0] === '{') return `{${names}}${comment}`;
  return (shown[0] === '[' || names === '' ? `[${names}]` : names) + comment;
}

function holdsOnlyNames(line: string | undefined, { resolve }: ReadySet): boolean {
  if (line === undefined || !/\S/.test(line) || /^#|\|/.test(line)) return false;
  return namesIn(line).every((name) => resolve(name) || /^(?:none|无|空)$/i.test(name));
}

interface IndexChange extends ReadySet {
  rows: readonly Row[];
  /** Tasks whose rows go. */
  removed?: readonly string[];
}

const RULE = /^[\s|:-]+$/;
const ARROW = /(→|->|=>)/;
const BULLET = /^\s*[-*+] /;
const isDrawing = (line: string) => ARROW.test(line) && !BULLET.test(line);

/** One line of the index. `columns` is `null` for a line that is not a table's. */
interface IndexLine {
  text: string;
  lineEnd: string;
  columns: Column[] | null;
  /** The task whose row it is. */
  id: string | undefined;
}

export function updateIndex(text: string, change: IndexChange): string {
  const rows = new Map(change.rows.map((row) => [row.id, row]));
  const lines = parseLines(text, change.resolve);
  const missing = new Set(rows.values());
  const edited = lines.map((line) => {
    const row = rows.get(line.id ?? '');
    const rowText = row && (line.columns ? editTableRow(line.text, line.columns, row) : editListRow(line.text, row));
    if (row && rowText) missing.delete(row);
    else if (line.id !== undefined && change.removed?.includes(line.id)) return '';
    return (rowText || redraw(line, rows, change.resolve)) + line.lineEnd;
  });
  const lineEnd = lineEndOf(text);
  const tableEnd = endOfTaskTable(lines);
  const columns = lines[tableEnd]?.columns;
  if (columns && missing.size > 0) {
    const added = [...missing].map((row) => newTableRow(columns, row) + lineEnd).join('');
    edited[tableEnd] = (edited[tableEnd] ?? '').replace(/[^\n]$/, (end) => end + lineEnd) + added;
  }
  const updated = withReadySet(edited.join(''), change);
  return columns || missing.size === 0 ? updated : withLines(updated, [...missing].map(plainRow).join(lineEnd));
}

function parseLines(whole: string, resolve: DependencyResolver): IndexLine[] {
  let above: IndexLine | undefined;
  return whole.split(/(?<=\n)/).map((line) => {
    const text = line.replace(/\r?\n$/, '');
    const isCells = cellsOf(text).length > 2 && !BULLET.test(text) && !READY_LINE.test(text);
    const tableColumns = () => (RULE.test(text) ? columnsOf(above?.text ?? '') : (above?.columns ?? []));
    const columns = isCells ? tableColumns() : null;
    const id = columns ? tableSubject(text, columns, resolve) : listSubject(text, resolve);
    above = { text, lineEnd: line.slice(text.length), columns, id };
    return above;
  });
}

/** The line that new rows go below: the last task in a table of tasks, or else the top of such a table. */
function endOfTaskTable(lines: readonly IndexLine[]): number {
  const isTaskTable = ({ columns }: IndexLine) =>
    columns?.includes('status') && (columns.includes('id') || columns.includes('title'));
  const lastRow = lines.findLastIndex((line) => isTaskTable(line) && line.id !== undefined);
  return lastRow === -1 ? lines.findIndex(isTaskTable) : lastRow;
}

/** The task that a table's row is about. A bare number may just be the row's number, so a name after it wins. */
function tableSubject(line: string, columns: readonly Column[], resolve: DependencyResolver): string | undefined {
  const cells = cellsOf(line).filter((_, at) =>
    columns.includes('id') ? columns[at] === 'id' : columns[at] !== 'depends',
  );
  const names = cells.flatMap((cell) => (resolve(cell.trim()) ? cell.trim() : namesIn(cell).slice(0, 1)));
  const [first, second] = names.filter((name) => resolve(name) !== undefined || statusOf(name) === null);
  if (first === undefined) return undefined;
  return (/^\d+$/.test(first) && second !== undefined ? resolve(second) : undefined) ?? resolve(first);
}

/** The task that a line starts with. A chain of arrows outside a list is a drawing of the graph, and no task's row. */
function listSubject(line: string, resolve: DependencyResolver): string | undefined {
  if (READY_LINE.test(line) || isDrawing(line)) return undefined;
  const names = namesIn(line.replace(/^\s*(?:\d+[.)]|[-*+]) (?:\[[ xX]\] )?/, '').slice(0, 400));
  const name = names.find((each) => resolve(each) !== undefined || (statusOf(each) === null && !/^task$/i.test(each)));
  return name === undefined ? undefined : resolve(name);
}

/** Updates the status emojis in a line that draws the dependency graph. */
function redraw({ text, columns }: IndexLine, rows: ReadonlyMap<string, Row>, resolve: DependencyResolver): string {
  if (columns || !isDrawing(text)) return text;
  const nodes = text.split(ARROW).map((node) => {
    const [id, another] = namesIn(node).flatMap((name) => resolve(name) ?? []);
    const row = another === undefined ? rows.get(id ?? '') : undefined;
    return (row && editListRow(node, row)) ?? node;
  });
  return nodes.join('');
}
