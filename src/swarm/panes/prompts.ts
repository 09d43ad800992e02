/** Recognising a pane that waits for an answer. */
import { shorten } from '../../model/text.ts';

const OPTION = String.raw`[❯›>▌ ]*\d\. `;
const KEY_HINT = String.raw`.*\b(esc|enter|tab|ctrl\S*) to (?!interrupt)`;
const BELOW_HINT = String.raw`((?<=\b(esc to cancel|ctrl\S* to edit).*)(\n(?!.*to interrupt).*){1,6})?`;

/** Each ends in `$`, the end of the screen: a question that has scrolled up was answered. */
const DEFAULT_PROMPT_PATTERNS = [
  // Claude Code's and Codex's permission, plan and trust menus. Anything else below the options shows an answer, but for
  // a few lines under the hint that offers to cancel: the rest of that hint, a status line, a to-do list.
  String.raw`(Do you|Would you like|Allow )[^?]{0,200}\?((?!^${OPTION}(Yes|Allow))[^]){0,900}?^[❯›>▌ ]*1\. (Yes|Allow).*(\n(?=${OPTION}|${KEY_HINT}).*){1,8}${BELOW_HINT}$(?!\n)`,
  // Their menus of answers.
  String.raw`(Enter to (select|confirm|submit)).{0,80}Esc to (cancel|go back|interrupt).*$(?!\n)`,
  String.raw`[\[(]y(es)?/no?(/.{1,20})?[\])][ :?>]*$(?!\n)`,
];

export interface Prompt {
  question: string;
  /** The prompt as the pane shows it, without what moves. */
  text: string;
}

const LAST_LINES = 24;
const LINE_POINTS = 300;
const isRule = (line: string) => /^[╭─━]{8}/.test(line);

export const compilePatterns = (patterns: readonly string[] | null): RegExp[] =>
  (patterns ?? DEFAULT_PROMPT_PATTERNS).map((pattern) => new RegExp(pattern, 'im'));

const option = new RegExp(`^${OPTION}`);
const keyHint = new RegExp(`^(?!${OPTION})${KEY_HINT}`, 'i');

/** Without frames and indents. An option that is wrapped, or described below itself, becomes one line. */
function linesOf(screen: string): string[] {
  const lines: string[] = [];
  let optionIndent = Number.POSITIVE_INFINITY;
  for (const framed of screen.split('\n')) {
    const line = framed.slice(-LINE_POINTS).replace(/^ ?│|│$/g, '');
    const text = line.trim();
    if (text === '' || text.startsWith('╰')) continue;
    const number = option.exec(line)?.[0];
    if (!number && line.search(/\S/) >= optionIndent) lines.push(`${lines.pop()} ${text}`.slice(0, LINE_POINTS));
    else {
      lines.push(text);
      optionIndent = number?.length ?? Number.POSITIVE_INFINITY;
    }
  }
  return lines.slice(-LAST_LINES);
}

export function findPrompt(screen: string, patterns: readonly RegExp[]): Prompt | null {
  const lines = linesOf(screen);
  const tail = lines.join('\n');
  const match = patterns.map((pattern) => pattern.exec(tail)).find(Boolean);
  if (!match) return null;
  const at = tail.slice(0, match.index).split('\n').length - 1;
  const asks = (line: string) => /[?？]$/.test(line);
  const asked = /[?？]|[\])][ :>]*$/.test(lines[at] ?? '')
    ? at
    : lines.findLastIndex((line, index) => index < at && asks(line));
  const first = asked === -1 ? at : asked;
  // A dialog says above its question what it wants to do; above the dialog, spinners turn.
  const rule = lines.findLastIndex((line, index) => index < first && isRule(line));
  // The hints under a menu change as its cursor moves, and what is under them changes by itself.
  const lastOption = lines.findLastIndex((line) => option.test(line));
  const hint = lines.findIndex((line, index) => index > Math.max(first, lastOption) && keyHint.test(line));
  const shown = lines
    .slice(rule === -1 ? first : rule + 1, hint === -1 ? undefined : hint)
    .filter((line) => !isRule(line));
  return {
    question: shorten(lines[first] ?? '', 160),
    text: shown.map((line) => line.replace(/^[❯›>▌] ?/, '')).join('\n'),
  };
}
