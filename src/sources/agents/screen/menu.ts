/** Finding a menu by its shape: a marked choice among several, with nothing but key hints below it. */
import { indentOf, isRule, joinWrapped } from './lines.ts';

export interface MenuRow {
  /** The number that the program shows, or `null` in a menu without numbers. */
  number: number | null;
  text: string;
  /** The lines under the row, which are the rest of its label or its description. */
  below: string[];
  /** Whether the menu's cursor is on it. */
  marked: boolean;
  line: number;
}

export interface Menu {
  rows: MenuRow[];
  /** The line of the first row. */
  top: number;
  /** The key hints below the rows, as one line. */
  hints: string;
}

const NUMBERED = /^(\s*(?:([❯›>▌●▶➤→◉]) ?|[○◯↑↓] )?\s{0,3}(\d{1,2}))[.)] +(\S.*)$/;
const MARKED = /^(\s*[❯›>●▶➤◉] )(\S.*)$/;
const KEY = String.raw`(?:shift ?\+ ?)?(?:esc|escape|enter|return|tab|space|ctrl|⏎|↵)`;
const HINT = new RegExp(
  String.raw`^(?:(?:press |\()?${KEY}\b|\(?use (?:the )?(?:arrow|enter|↑)|[↑↓←▲▼])|\b${KEY}\S* to (?!interrupt)`,
  'i',
);
/** A line that waits for the number to be typed, such as `Choice [1-3]:`. */
const NUMBER_PROMPT = /^(?:your )?(?:choice|choose|select|selection|pick|option|#\?).{0,40}$(?<=[:?>])/i;
const MOST_LINES_BELOW = 8;

interface NumberedLine extends MenuRow {
  number: number;
  /** The column of the full stop after the number. All rows of one menu share it. */
  column: number;
}

function numberedAt(lines: readonly string[], line: number): NumberedLine | null {
  const [, prefix, marker, number, text] = NUMBERED.exec(lines[line] ?? '') ?? [];
  if (prefix === undefined || text === undefined) return null;
  return { number: Number(number), text, below: [], marked: marker !== undefined, line, column: prefix.length };
}

/** The first line, going from `row` in one direction, that is neither blank nor indented under a row. */
function lineBeyond(lines: readonly string[], row: NumberedLine, step: 1 | -1): number {
  let at = row.line + step;
  while (lines[at] === '' || indentOf(lines[at] ?? '') > row.column) at += step;
  return at;
}

/** The rows on one side of `row`, nearest first. */
function rowsBeside(lines: readonly string[], row: NumberedLine, step: 1 | -1): NumberedLine[] {
  const next = numberedAt(lines, lineBeyond(lines, row, step));
  if (!next || next.marked || next.number !== row.number + step || Math.abs(next.column - row.column) > 1) return [];
  return [next, ...rowsBeside(lines, next, step)];
}

/**
 * The hints under a menu, or `null` if what is there shows that the menu is not waiting: output, a spinner, a shell's
 * prompt or an input box. A status line or a to-do list may follow a hint that offers to cancel.
 */
function hintsIn(footer: readonly string[], mayWrap: boolean): string | null {
  const shown = footer.map((line) => line.trim()).filter((line) => line !== '' && !line.startsWith('╰'));
  const isHint = (line: string) => HINT.test(line) || NUMBER_PROMPT.test(line);
  const showsProgress = (line: string) => isRule(line) || /^[❯›>](\s|$)|[$#]$|\(.*esc to interrupt/.test(line);
  const hints = joinWrapped(shown);
  if (shown.length > MOST_LINES_BELOW || shown.some(showsProgress)) return null;
  if (shown.every(isHint)) return hints;
  return isHint(shown[0] ?? '') && (mayWrap || /esc to cancel|ctrl\S* to edit/i.test(hints)) ? hints : null;
}

function menuAround(lines: readonly string[], row: NumberedLine, mayWrap: boolean): Menu | null {
  const rows = [...rowsBeside(lines, row, -1).reverse(), row, ...rowsBeside(lines, row, 1)];
  const end = lineBeyond(lines, rows.at(-1) ?? row, 1);
  const hints = hintsIn(lines.slice(end), mayWrap);
  if (rows.length < 2 || hints === null) return null;
  const belowOf = (index: number, line: number) => lines.slice(line + 1, rows[index + 1]?.line ?? end);
  return {
    rows: rows.map((each, index) => ({
      ...each,
      below: belowOf(index, each.line)
        .filter(Boolean)
        .map((line) => line.trim()),
    })),
    top: rows[0]?.line ?? row.line,
    hints,
  };
}

function findNumbered(lines: readonly string[], mayWrap: boolean): Menu | null {
  // A menu that is quoted inside a choice's description is further right than the real one.
  const cursors = lines
    .map((_, line) => numberedAt(lines, line))
    .filter((row): row is NumberedLine => row?.marked === true)
    .sort((a, b) => a.column - b.column || b.line - a.line);
  for (const cursor of cursors) {
    const menu = menuAround(lines, cursor, mayWrap);
    if (menu) return menu;
  }
  return null;
}

const followsQuestion = (lines: readonly string[], top: number): boolean =>
  /^\s*\? |[?？]$/.test(lines.slice(0, top).findLast(Boolean) ?? '');

/** A numbered list with no cursor is a menu only if it follows a question and starts with a yes. */
function findUnmarked(lines: readonly string[]): Menu | null {
  const first = numberedAt(
    lines,
    lines.findLastIndex((line) => /^\s*1[.)] (Yes|Allow)\b/i.test(line)),
  );
  return first && followsQuestion(lines, first.line) ? menuAround(lines, first, false) : null;
}

/** A shell prompt with output under it has this shape too, so the menu also needs a question or key hints. */
function findUnnumbered(lines: readonly string[], mayWrap: boolean): Menu | null {
  const cursor = lines.findLastIndex((line) => MARKED.test(line));
  const column = MARKED.exec(lines[cursor] ?? '')?.[1]?.length;
  if (column === undefined) return null;
  const isRow = (line = '') => indentOf(line.replace(/[○◯]/, ' ')) === column && !HINT.test(line.trim());
  let top = cursor;
  let end = cursor + 1;
  while (isRow(lines[top - 1]) && !followsQuestion(lines, top)) top--;
  while (isRow(lines[end])) end++;
  const hints = hintsIn(lines.slice(end), mayWrap);
  if (end - top < 2 || hints === null || (hints === '' && !followsQuestion(lines, top))) return null;
  const rows = lines.slice(top, end).map((text, index) => ({
    number: null,
    text: text.slice(column),
    below: [],
    marked: top + index === cursor,
    line: top + index,
  }));
  return rows.some((row) => /^\d+[.)] /.test(row.text)) ? null : { rows, top, hints };
}

/** The menu at the end of a known program's dialog, whose hints wrap in a narrow pane. */
export const findDialogMenu = (lines: readonly string[]): Menu | null =>
  findNumbered(lines, true) ?? findUnnumbered(lines, true);

/** The menu at the end of any program's screen. */
export const findAnyMenu = (lines: readonly string[]): Menu | null =>
  findNumbered(lines, false) ?? findUnmarked(lines) ?? findUnnumbered(lines, false);

/** Gives the button under a list of check boxes the next number, so that it reads as the menu's last row. */
export function numberButton(lines: readonly string[], labels: readonly string[]): readonly string[] {
  const box = numberedAt(
    lines,
    lines.findLastIndex((line) => /^[\s❯●]*\d+\. \[.\]/.test(line)),
  );
  const labelOf = (line = '') => line.replace(/^[\s❯●]+/, '');
  const button = lines.findLastIndex((line) => labels.includes(labelOf(line)));
  if (!box || button < box.line) return lines;
  const marker = /[❯●]/.test(lines[button] ?? '') ? '❯' : ' ';
  return lines.with(button, `${`${marker} ${box.number + 1}`.padStart(box.column)}. ${labelOf(lines[button])}`);
}
