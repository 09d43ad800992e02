import { escapeControls } from '../../model/text.ts';
import { pointWidth } from '../../model/width.ts';

export interface TextField {
  value: string;
  /** An offset into `value`, never inside a character. */
  caret: number;
}

export const textField = (value = ''): TextField => ({ value, caret: value.length });

let graphemes: Intl.Segmenter | undefined;

/** Where the character that holds `offset` starts and ends. */
function characterAt(value: string, offset: number): [number, number] {
  graphemes ??= new Intl.Segmenter();
  const found = graphemes.segment(value).containing(offset);
  return found ? [found.index, found.index + found.segment.length] : [Math.max(0, offset), Math.max(0, offset)];
}

export function insertText({ value, caret }: TextField, text: string, multiline: boolean): TextField {
  const lines = text.replace(/\r\n?/g, '\n');
  const added = escapeControls(multiline ? lines : lines.replace(/\n+$/, '').replace(/[\n\t]+/g, ' '));
  return { value: value.slice(0, caret) + added + value.slice(caret), caret: caret + added.length };
}

/** The character that a key types; `null` for a key such as `Up` or `Alt-x`. */
export function characterOf(key: string): string | null {
  if (key === 'Space') return ' ';
  return [...key].length === 1 ? key : null;
}

const previousCharacter = ({ value, caret }: TextField) => characterAt(value, caret - 1)[0];
const nextCharacter = ({ value, caret }: TextField) => characterAt(value, caret)[1];
const nextWord = ({ value, caret }: TextField) => caret + (/^\s*\S*/.exec(value.slice(caret))?.[0].length ?? 0);

function previousWord({ value, caret }: TextField): number {
  const head = value.slice(0, caret).trimEnd();
  return Math.max(head.lastIndexOf(' '), head.lastIndexOf('\n')) + 1;
}

type Offset = (field: TextField) => number;
const start: Offset = () => 0;
const end: Offset = ({ value }) => value.length;

/** Where each readline key moves the caret to. */
const MOVES: Record<string, Offset> = {
  Left: previousCharacter,
  'Ctrl-b': previousCharacter,
  Right: nextCharacter,
  'Ctrl-f': nextCharacter,
  'Alt-b': previousWord,
  'Alt-Left': previousWord,
  'Alt-f': nextWord,
  'Alt-Right': nextWord,
  Home: start,
  'Ctrl-a': start,
  End: end,
  'Ctrl-e': end,
};

/** How far from the caret each readline key deletes. */
const DELETIONS: Record<string, Offset> = {
  Backspace: previousCharacter,
  Delete: nextCharacter,
  'Ctrl-d': nextCharacter,
  'Ctrl-w': previousWord,
  'Alt-Backspace': previousWord,
  'Alt-d': nextWord,
  'Ctrl-u': start,
  'Ctrl-k': end,
};

/** Where each line starts and ends when the text is broken at the edge. The last column is kept for the caret. */
export function lineRanges(value: string, width: number): { start: number; end: number }[] {
  let line = { start: 0, end: 0 };
  const lines = [line];
  let used = 0;
  const startLine = (start: number) => {
    line = { start, end: start };
    lines.push(line);
    used = 0;
  };
  for (const point of value) {
    if (point === '\n') {
      startLine(line.end + 1);
      continue;
    }
    if (used + pointWidth(point) >= Math.max(3, width)) startLine(line.end);
    used += pointWidth(point);
    line.end += point.length;
  }
  return lines;
}

/** The caret in the line above or below, or `undefined` if there is no such line. */
function caretInNextLine({ value, caret }: TextField, step: number): number | undefined {
  const lines = lineRanges(value, Number.POSITIVE_INFINITY);
  const at = lines.findLastIndex(({ start }) => start <= caret);
  const next = lines[at + step];
  if (!next) return undefined;
  const offset = next.start + caret - (lines[at]?.start ?? 0);
  return offset < next.end ? characterAt(value, offset)[0] : next.end;
}

const LINE_STEPS: Record<string, number> = { Up: -1, Down: 1 };

/** The field after a key, or `null` for a key that does no editing. */
export function editField(field: TextField, key: string, multiline = false): TextField | null {
  const { value, caret } = field;
  const movedTo = LINE_STEPS[key] ? caretInNextLine(field, LINE_STEPS[key]) : MOVES[key]?.(field);
  if (movedTo !== undefined) return { value, caret: movedTo };
  const deletedTo = DELETIONS[key]?.(field);
  if (deletedTo !== undefined) {
    const from = Math.min(caret, deletedTo);
    return { value: value.slice(0, from) + value.slice(Math.max(caret, deletedTo)), caret: from };
  }
  const isLineBreak = multiline && (key === 'Alt-Enter' || key === 'Ctrl-j');
  const typed = isLineBreak ? '\n' : characterOf(key);
  return typed === null ? null : insertText(field, typed, multiline);
}
