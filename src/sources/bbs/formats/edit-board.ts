/** Edits to the board's text. Each touches only the lines of the entries concerned. */
import { lineEndOf } from '../../../model/text.ts';
import type { Board } from './board.ts';
import type { Span } from './entries.ts';
import { escapeValue } from './escapes.ts';

export const EMPTY_BOARD = '# BBS\n\n<message>\n</message>\n\n<history>\n</history>\n';

/** Each value must be one line already. */
export function renderEntry(values: readonly (readonly [string, string])[]): string {
  return values.map(([key, value], index) => `${index === 0 ? '-' : ' '} ${key}: ${escapeValue(value)}\n`).join('');
}

/** Takes `gone` out of a block, and puts `added` after the last text in it. */
export function editBlock(text: string, block: Span, gone: readonly Span[], added = ''): string {
  const eol = lineEndOf(text);
  const inside = text.slice(block.start, block.end);
  const lineEnd = inside.indexOf('\n', inside.trimEnd().length);
  const at = lineEnd === -1 ? block.end : block.start + lineEnd + 1;
  let head = '';
  let from = 0;
  for (const { start, end } of gone) {
    head += text.slice(from, start);
    from = end;
  }
  head += text.slice(from, at);
  if (added === '') return head + text.slice(at);
  const lines = added.replace(/\r?\n$/, '').replace(/\r?\n/g, eol);
  return `${head}${head.endsWith('\n') ? '' : eol}${lines}${eol}${text.slice(at)}`;
}

export function withoutMessages({ text, messageBlock }: Board): string {
  if (text.slice(messageBlock.start, messageBlock.end).trim() === '') return text;
  return text.slice(0, messageBlock.start) + lineEndOf(text) + text.slice(messageBlock.end);
}

export function withHistory({ text, historyBlock }: Board, gone: readonly Span[], added: string): string {
  if (historyBlock) return editBlock(text, historyBlock, gone, added);
  const block = `${text.endsWith('\n') ? '' : '\n'}\n<history>\n${added}</history>\n`;
  return text + block.replaceAll('\n', lineEndOf(text));
}
