/** Requests in the pane of a program whose screens are not known: a menu, `[y/N]`, or a pattern from the config. */
import {
  answerRow,
  type Dialog,
  type DialogRow,
  headline,
  menuDialog,
  permissionRow,
  requestTypeFromWords,
} from './dialog.ts';
import { blockText, isRule, joinWrapped, unframe } from './lines.ts';
import { findAnyMenu, type Menu, type MenuRow } from './menu.ts';
import type { Screen } from './screen.ts';

/** A pattern from the config is tried on this many lines. */
const LAST_LINES = 24;
const PATTERN_LINE_LENGTH = 300;
const YES_OR_NO = /[[(](y(?:es)?)\/(no?)(?:\/.{1,20})?[\])](?: ?\[\w{1,3}\])?[ :?>]*$/i;
const SPINNER = /^\s*[\u2800-\u28ff✢✳✶✻✽◐◓◑◒]|esc to interrupt/;

/** A wrapped label goes on in lower case or after a comma. Anything else under a row describes it. */
function labelAndDescription({ text, below }: MenuRow): [string, string] {
  const [label = '', ...beside] = text.split(/ {2,}/);
  const wraps = beside.length === 0 && (label.includes(',') || /^[^A-Z]/.test(below[0] ?? ''));
  return wraps ? [joinWrapped([label, ...below]), ''] : [label, joinWrapped([...beside, ...below])];
}

/** The text that belongs to a menu: from the top of its frame or rule, or else from the last spinner. */
function textAbove(screen: Screen, lines: readonly string[], menu: Menu): string {
  const above = screen.lines.slice(0, menu.top);
  const edge = above.findLastIndex((line) => /^ ?[╭─━▔][─━▔]{7}/.test(line));
  const start =
    edge === -1
      ? Math.max(
          above.findLastIndex((line) => SPINNER.test(line)),
          menu.top - LAST_LINES - 1,
          -1,
        )
      : edge;
  const body = lines.slice(start + 1, menu.top).map(unframe);
  return blockText(body.filter((line) => !isRule(line)));
}

export function findMenuDialog(screen: Screen): Dialog | null {
  const lines = screen.lines.map(unframe);
  const menu = findAnyMenu(lines);
  if (!menu) return null;
  const text = textAbove(screen, lines, menu);
  const rows = menu.rows.map((row) => permissionRow(row, ...labelAndDescription(row)));
  const type = requestTypeFromWords(text);
  const subject = { summary: headline(text), text };
  if (type === 'limit' || rows.some((row) => row.effect === 'allow' || row.effect === 'widen')) {
    return menuDialog('menu-shape', { ...subject, type }, rows);
  }
  return menuDialog(
    'menu-shape',
    { ...subject, type: 'question' },
    rows.map((row, index) => asAnswer(row, menu.rows[index])),
  );
}

/** Keeps a plain no as a denial, and reads check boxes as in a question. */
function asAnswer(row: DialogRow, source: MenuRow | undefined): DialogRow {
  return source && row.effect === 'other' ? answerRow(source, row.label, row.description ?? '') : row;
}

function findYesOrNo(screen: Screen): Dialog | null {
  const line = screen.lines.at(-1)?.trim() ?? '';
  const [, yes, no] = YES_OR_NO.exec(line) ?? [];
  if (!yes || !no) return null;
  const row = { number: null, marked: false, role: 'choice' } as const;
  const rows: DialogRow[] = [
    { ...row, label: 'Yes', effect: 'allow', keys: yes.toLowerCase() },
    { ...row, label: 'No', effect: 'deny', keys: no.toLowerCase() },
  ];
  const text = textBeforePrompt(screen);
  return { ...menuDialog('yes-or-no', { type: 'other', summary: line, text }, rows), input: 'line', evidence: line };
}

/** The last line with the output that leads up to it, which often says what is at stake. */
function textBeforePrompt(screen: Screen): string {
  const last = screen.lines.slice(-LAST_LINES);
  const start = last.slice(0, -1).findLastIndex((line) => isRule(line) || SPINNER.test(line));
  return blockText(last.slice(start + 1));
}

export const findBuiltInPrompt = (screen: Screen): Dialog | null => findMenuDialog(screen) ?? findYesOrNo(screen);

/** The lines that the config's patterns are tried on: the last that are not blank, without frames and indents. */
export const lastLines = (screen: Screen): string =>
  screen.lines
    .map((line) => unframe(line).slice(-PATTERN_LINE_LENGTH).trim())
    .filter((line) => line !== '' && !line.startsWith('╰'))
    .slice(-LAST_LINES)
    .join('\n');

/** The lines, from the one where it starts, that the first matching pattern matches. */
export function matchPatterns(text: string, patterns: readonly string[]): string | null {
  for (const pattern of patterns) {
    const match = new RegExp(pattern, 'im').exec(text);
    if (!match) continue;
    const end = text.indexOf('\n', match.index + match[0].length);
    return text.slice(text.slice(0, match.index).lastIndexOf('\n') + 1, end === -1 ? undefined : end);
  }
  return null;
}

/** A prompt that one of the user's patterns matches. If it is no menu, it takes any line as its answer. */
export function findPatternPrompt(screen: Screen, patterns: readonly string[]): Dialog | null {
  const text = matchPatterns(lastLines(screen), patterns);
  if (text === null) return null;
  const questions = [{ text, choices: [], multiple: false, freeText: true }];
  const asLine = menuDialog('', { type: 'question', summary: headline(text), text, questions }, []);
  return { ...(findBuiltInPrompt(screen) ?? { ...asLine, input: 'line' }), rule: 'prompt-pattern', evidence: text };
}
