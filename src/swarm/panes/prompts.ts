/** Recognising a pane that waits for an answer. */
import { shorten } from '../../model/text.ts';

/** Each ends in `$`, the end of the screen: a question that has scrolled up was answered. */
const DEFAULT_PROMPT_PATTERNS = [
  // Claude Code's and Codex's permission, plan and trust menus.
  String.raw`(Do you|Would you like|Allow )[^?]{0,200}\?[^]{0,900}?^[❯›>▌ ]*1\. (Yes|Allow).*(\n.*){1,8}$(?!\n)`,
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

export function findPrompt(screen: string, patterns: readonly RegExp[]): Prompt | null {
  const lines = screen
    .split('\n')
    .map((line) =>
      line
        .slice(-LINE_POINTS)
        .replace(/^ ?│|│$/g, '')
        .trim(),
    )
    .filter((line) => line !== '' && !line.startsWith('╰'))
    .slice(-LAST_LINES);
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
  const shown = lines.slice(rule === -1 ? first : rule + 1).filter((line) => !isRule(line));
  return {
    question: shorten(lines[first] ?? '', 160),
    text: shown.map((line) => line.replace(/^[❯›>▌] ?/, '')).join('\n'),
  };
}
