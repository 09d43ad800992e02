/** One task's row in `index.md`, which may be a table's row or a list's item. */
import { oneLine } from '../../../model/text.ts';
import { statusWord } from '../../../model/vocabulary.ts';
import { STATUS_EMOJI, type Status, statusOf } from './status.ts';

export interface Row {
  id: string;
  title: string;
  owner: string | null;
  status: Status;
  attempts: number;
  dependsOn: readonly string[];
  /** The task before the change. Only what differs from it is touched, besides the status. */
  was: Pick<Row, 'title' | 'owner' | 'attempts' | 'dependsOn'> | null;
}

const COLUMNS = {
  id: /^(?:id|task_id|编号|任务_?id)$/,
  title: /^(?:title|name|task|标题|任务|名称)$/,
  owner: /^(?:owner|agent|assignee|负责人)$/,
  status: /^(?:status|state|状态)$/,
  attempts: /^(?:attempts|tries|retries|尝试|尝试次数|重试|重试次数)$/,
  depends: /^(?:depends_on|depends|deps|dependencies|依赖)$/,
};
export type Column = keyof typeof COLUMNS | undefined;

const MARK = /⏳|🟡|✅|❌|⏸|⤼/u;
const MARK_AND_STYLE = /(?:⏳|🟡|✅|❌|⏸|⤼)\ufe0f?/u;
const STATUS_WORD = /(?<![\w-])(?:pending|in[_ -]progress|done|completed|failed|blocked|skipped)(?![\w-])/gi;

export const cellsOf = (line: string): string[] => line.split(/(?<!\\)\|/);

export const columnsOf = (header: string): Column[] =>
  cellsOf(header).map((cell) =>
    (Object.keys(COLUMNS) as Column[]).find((key) => key && COLUMNS[key].test(statusWord(cell))),
  );

/** Makes text safe for a table's cell: it cannot end the cell or the line, or be taken for a status emoji. */
export const cellText = (text: string): string =>
  oneLine(text).replaceAll('|', '\\|').replace(new RegExp(MARK_AND_STYLE, 'gu'), '').trim();

const fill = (cell: string, value: string) =>
  cell.trim() === '' ? ` ${value} ` : cell.replace(cell.trim(), () => value);

/** Blanks out the id and title, which may hold words that look like a status or an agent. */
const masked = (text: string, row: Row) =>
  [row.id, row.title, cellText(row.title)]
    .filter((own) => own !== '' && statusOf(own) === null)
    .sort((a, b) => b.length - a.length)
    .reduce((rest, own) => rest.replace(own, '\0'.repeat(own.length)), text);

const isRetitled = ({ title, was }: Row) => was !== null && title !== was.title;

export const hasNewDependencies = ({ dependsOn, was }: Row): boolean =>
  was !== null && dependsOn.join('\n') !== was.dependsOn.join('\n');

const splice = (text: string, at: number, length: number, value: string) =>
  text.slice(0, at) + value + text.slice(at + length);

/** Puts the row's status in the text, as an emoji, a word or both, like the old one. Gives `null` if there was none. */
function restate(text: string, row: Row): string | null {
  const visible = masked(text, row);
  const mark = MARK_AND_STYLE.exec(visible);
  const words = [...visible.matchAll(STATUS_WORD)];
  const word = mark ? words.find(([each]) => statusOf(each) === statusOf(mark[0])) : words.at(-1);
  const found = [mark, word].filter((match) => match != null).sort((a, b) => b.index - a.index);
  if (found.length === 0) return null;
  return found.reduce((edited, match) => {
    if (statusOf(match[0]) === row.status) return edited;
    return splice(edited, match.index, match[0].length, match === mark ? STATUS_EMOJI[row.status] : row.status);
  }, text);
}

export function editTableRow(line: string, columns: readonly Column[], row: Row): string | null {
  const cells = cellsOf(line);
  const where = (column: Column, guess: (cell: string) => boolean) =>
    columns.includes(column) ? columns.indexOf(column) : cells.findIndex((cell, at) => !columns[at] && guess(cell));
  const status = where('status', (cell) => statusOf(cell) !== null || MARK.test(masked(cell, row)));
  const shown = cells[status];
  if (shown === undefined) return null;
  const restated = /\P{ASCII}/u.test(statusWord(shown)) && statusOf(shown) ? null : restate(shown, row);
  cells[status] = restated ?? fill(shown, `${STATUS_EMOJI[row.status]} ${row.status}`);
  for (const [at, cell] of cells.entries()) {
    if (!columns[at] && MARK.test(cell) && statusWord(cell) === '') cells[at] = restate(cell, row) ?? cell;
  }
  const ownerAt = where('owner', (cell) => cell.trim().replace(/^@/, '') === row.was?.owner);
  const newValues = changedCells(row, columns, cells, ownerAt);
  return cells.map((cell, at) => (newValues.has(at) ? fill(cell, newValues.get(at) ?? '') : cell)).join('|');
}

/** By position: the new value of each cell whose field has changed, besides the status. */
function changedCells(row: Row, columns: readonly Column[], cells: readonly string[], ownerAt: number) {
  const values = new Map<number, string>();
  if (row.owner !== row.was?.owner) values.set(ownerAt, cellText(row.owner ?? '-'));
  // In a table with no column of ids, the title's column holds the id.
  if (isRetitled(row) && columns.includes('id')) values.set(columns.indexOf('title'), cellText(row.title));
  if (hasNewDependencies(row)) values.set(columns.indexOf('depends'), cellText(row.dependsOn.join(', ') || '-'));
  if (row.attempts !== row.was?.attempts) {
    const at = columns.indexOf('attempts');
    values.set(at, `${row.attempts}${/\/\d+/.exec(cells[at] ?? '')?.[0] ?? ''}`);
  }
  return values;
}

export function editListRow(line: string, row: Row): string | null {
  const oldTitle = isRetitled(row) && !row.id.includes(row.was?.title ?? '') ? cellText(row.was?.title ?? '') : '';
  let edited = restate(oldTitle ? line.replace(oldTitle, () => cellText(row.title)) : line, row);
  if (edited === null || !row.was) return edited;
  const { owner, attempts } = row.was;
  if (owner !== null && owner !== row.owner) {
    const name = [...masked(edited, row).matchAll(/[\p{L}\p{N}_-]+/gu)].findLast(([each]) => each === owner);
    if (name) edited = splice(edited, name.index, owner.length, cellText(row.owner ?? '-'));
  }
  const count = /(?<=attempts?[:= ] ?)\d+/i.exec(masked(edited, row));
  return count && attempts !== row.attempts ? splice(edited, count.index, count[0].length, `${row.attempts}`) : edited;
}

export function newTableRow(columns: readonly Column[], row: Row): string {
  const values = {
    id: row.id,
    title: columns.includes('id') ? row.title : row.id,
    owner: row.owner ?? '-',
    attempts: String(row.attempts),
    depends: row.dependsOn.join(', ') || '-',
  };
  const cells = columns.map((column, at) => {
    if (column === 'status') return ` ${STATUS_EMOJI[row.status]} ${row.status} `;
    if (column) return ` ${cellText(values[column])} `;
    return at === 0 || at === columns.length - 1 ? '' : ' ';
  });
  return cells.join('|');
}

export function plainRow({ id, title, status, owner }: Row): string {
  const name = /^[\p{L}\p{N}_.-]+$/u.test(id) ? id : `\`${cellText(id)}\``;
  return `- ${STATUS_EMOJI[status]} ${name} ${status} (${cellText(owner ?? '-')}): ${cellText(title)}`;
}
