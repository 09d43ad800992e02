/** `index.md` is free-form and the scheduler trusts it, so a task's row and the ready set change with the task. */
import { lineEndOf } from '../../../model/text.ts';
import type { Resolver } from '../dependencies.ts';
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

export interface IndexChange {
  rows: readonly Row[];
  /** Tasks whose rows go. */
  removed?: readonly string[];
  ready: readonly string[];
  resolve: Resolver;
}

const READY =
  /^([-*>#\s]{0,8}(?:current(?:ly)? |当前 ?)?ready(?:[ _]?(?:set|tasks|now|集合))?[*\s]{0,4}[:：=][*\s]{0,4})(.*)$/i;
const READY_HEADING = /^#{1,6} (?:current(?:ly)? |当前 ?)?ready(?:[ _]?(?:set|tasks|集合))?\s*$/i;
const RULE = /^[\s|:-]+$/;
const ARROW = /(→|->|=>)/;
const BULLET = /^\s*[-*+] /;
const isDrawing = (line: string) => ARROW.test(line) && !BULLET.test(line);
const namesIn = (text: string) =>
  [...text.matchAll(/`([^`]+)`|[\p{L}\p{N}][\p{L}\p{N}_.-]*/gu)].map(([whole, quoted]) => quoted ?? whole);

export function updateIndex(text: string, change: IndexChange): string {
  const rows = new Map(change.rows.map((row) => [row.id, row]));
  const unseen = new Set(rows.values());
  const lines: (string | null)[] = text.split(/(?<=\n)/);
  let columns: Column[] = [];
  let table: { last: number; columns: Column[] } | undefined;
  let above = '';
  for (const [at, whole] of lines.entries()) {
    const line = whole?.replace(/\r?\n$/, '') ?? '';
    const isCells = cellsOf(line).length > 2 && !BULLET.test(line) && !READY.test(line);
    if (!isCells) columns = [];
    else if (RULE.test(line)) columns = columnsOf(above);
    above = line;
    if (!isCells && isDrawing(line)) lines[at] = redraw(whole ?? '', rows, change.resolve);
    const id = isCells ? tableSubject(line, columns, change.resolve) : listSubject(line, change.resolve);
    const isTaskTable = columns.includes('status') && (columns.includes('id') || columns.includes('title'));
    if (isTaskTable && (id !== undefined || !table)) table = { last: at, columns };
    const row = rows.get(id ?? '');
    const edited = row && (isCells ? editTableRow(line, columns, row) : editListRow(line, row));
    if (row && edited) {
      lines[at] = edited + whole?.slice(line.length);
      unseen.delete(row);
    } else if (id !== undefined && change.removed?.includes(id)) lines[at] = null;
  }
  if (table && unseen.size > 0) {
    const { last, columns } = table;
    const added = [...unseen].map((row) => newTableRow(columns, row) + lineEndOf(text)).join('');
    lines[last] = (lines[last] ?? '').replace(/[^\n]$/, (end) => end + lineEndOf(text)) + added;
  }
  const edited = withReadySet(lines.join(''), change);
  return table || unseen.size === 0 ? edited : withLines(edited, [...unseen].map(plainRow).join(lineEndOf(text)));
}

/** The first cell that names a task. A bare number may only be the row's own, so it counts last. */
function tableSubject(line: string, columns: readonly Column[], resolve: Resolver): string | undefined {
  const cells = cellsOf(line).filter((_, at) =>
    columns.includes('id') ? columns[at] === 'id' : columns[at] !== 'depends',
  );
  const names = cells.flatMap((cell) => (resolve(cell.trim()) ? cell.trim() : namesIn(cell).slice(0, 1)));
  const [first, second] = names.filter((name) => resolve(name) !== undefined || statusOf(name) === null);
  if (first === undefined) return undefined;
  return (/^\d+$/.test(first) && second !== undefined ? resolve(second) : undefined) ?? resolve(first);
}

/** A line that starts with a task's name. A chain of arrows that is no list item draws the graph. */
function listSubject(line: string, resolve: Resolver): string | undefined {
  if (READY.test(line) || isDrawing(line)) return undefined;
  const names = namesIn(line.replace(/^\s*(?:\d+[.)]|[-*+]) (?:\[[ xX]\] )?/, '').slice(0, 400));
  const name = names.find((each) => resolve(each) !== undefined || (statusOf(each) === null && !/^task$/i.test(each)));
  return name === undefined ? undefined : resolve(name);
}

/** A drawing of the graph may repeat the marks. */
function redraw(line: string, rows: ReadonlyMap<string, Row>, resolve: Resolver): string {
  const nodes = line.split(ARROW).map((node) => {
    const [id, another] = namesIn(node).flatMap((name) => resolve(name) ?? []);
    const row = another === undefined ? rows.get(id ?? '') : undefined;
    return (row && editListRow(node, row)) ?? node;
  });
  return nodes.join('');
}

function withReadySet(text: string, { ready, resolve }: IndexChange): string {
  const wanted = new Set(ready);
  const isCurrent = (shown: string) => {
    const ids = new Set(namesIn(shown).flatMap((name) => resolve(name) ?? []));
    return ids.size === wanted.size && [...ids].every((id) => wanted.has(id));
  };
  const list = (shown: string) => {
    const names = ready.map(cellText).join(', ');
    const remark = /\s(?:#|<!--).*$/.exec(shown)?.[0] ?? '';
    if (shown[0] === '{') return `{${names}}${remark}`;
    return (shown[0] === '[' || names === '' ? `[${names}]` : names) + remark;
  };
  const isNames = (line: string) =>
    /\S/.test(line) &&
    !/^#|\|/.test(line) &&
    namesIn(line).every((name) => resolve(name) || /^(?:none|无|空)$/i.test(name));

  const eol = lineEndOf(text);
  const lines = text.split(/(?<=\n)/);
  for (let at = 0; at < lines.length; at++) {
    const whole = lines[at] ?? '';
    const line = whole.trimEnd();
    const [, label, shown] = READY.exec(line) ?? [];
    if (shown && !isCurrent(shown)) lines[at] = label + list(shown) + whole.slice(line.length);
    if (shown || (label === undefined && !READY_HEADING.test(line))) continue;
    // The set is on the lines below its label.
    const first = lines[at + 1]?.trim() === '' && isNames(lines[at + 2] ?? '') ? at + 2 : at + 1;
    let end = first;
    while (isNames(lines[end] ?? '')) end++;
    const below = lines.slice(first, end).join('');
    if (isCurrent(below) || (below === '' && label === undefined && !/^(?:#|\s*$)/.test(lines[first] ?? ''))) continue;
    const bullet = /^\s*[-*] /.exec(below)?.[0];
    const items = bullet
      ? (ready.length > 0 ? ready : ['none']).map((id) => bullet + cellText(id))
      : [list(below || '[')];
    lines.splice(first, end - first, (whole.endsWith('\n') ? '' : eol) + items.join(eol) + eol);
    at = first;
  }
  return lines.join('');
}
