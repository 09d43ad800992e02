import { harmless } from '../../model/text.ts';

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
  const added = harmless(multiline ? lines : lines.replace(/\n+$/, '').replace(/[\n\t]+/g, ' '));
  return { value: value.slice(0, caret) + added + value.slice(caret), caret: caret + added.length };
}

/** The readline keys. `null` for a key that does no editing. */
export function editField(field: TextField, key: string, multiline = false): TextField | null {
  const { value, caret } = field;
  const previous = () => characterAt(value, caret - 1)[0];
  const next = () => characterAt(value, caret)[1];
  const without = (start: number, end: number) => ({ value: value.slice(0, start) + value.slice(end), caret: start });
  switch (key) {
    case 'Left':
      return { value, caret: previous() };
    case 'Right':
      return { value, caret: next() };
    case 'Home':
    case 'Ctrl-a':
      return { value, caret: 0 };
    case 'End':
    case 'Ctrl-e':
      return { value, caret: value.length };
    case 'Backspace':
      return without(previous(), caret);
    case 'Delete':
      return without(caret, next());
    case 'Ctrl-u':
      return without(0, caret);
    case 'Ctrl-k':
      return without(caret, value.length);
    case 'Ctrl-w': {
      const head = value.slice(0, caret).trimEnd();
      return without(Math.max(head.lastIndexOf(' '), head.lastIndexOf('\n')) + 1, caret);
    }
    case 'Alt-Enter':
    case 'Ctrl-j':
      return multiline ? insertText(field, '\n', true) : null;
    case 'Space':
      return insertText(field, ' ', multiline);
    default:
      return [...key].length === 1 ? insertText(field, key, multiline) : null;
  }
}
