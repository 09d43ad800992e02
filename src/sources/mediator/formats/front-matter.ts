import { ParseError } from '../../../model/errors.ts';
import { lineAt } from '../../../model/text.ts';
import { type Fields, parseFields } from './fields.ts';

export interface FrontMatter extends Fields {
  /** The offsets of the closing `---` and of the line after it. */
  end: number;
  bodyStart: number;
}

const OPENING = /(?<=^|\n)\ufeff?-{3,}[ \t]*(?:\r?\n|$)/;
const CLOSING = /\n(?:-{3,}|\.{3})[ \t]*(?:\r?\n|\r?$)/g;

/** Whatever stands above the first `---`, such as a title, is passed over. */
export function parseFrontMatter(text: string): FrontMatter {
  const opening = OPENING.exec(text);
  if (!opening && /---\r(?!\n)/.test(text)) {
    throw new ParseError(1, 'its lines end in a bare carriage return', 'Save it with LF or CRLF line ends.');
  }
  if (!opening) {
    const cause = text.trim() === '' ? 'the file is empty' : 'the file has no front matter';
    throw new ParseError(1, cause, 'Start it with its fields, between two lines of ---.');
  }
  const from = opening.index + opening[0].length;
  CLOSING.lastIndex = from - 1;
  const closing = CLOSING.exec(text);
  if (!closing) {
    const remedy = 'An agent may still be saving it; if not, finish the fields and close them with a line of ---.';
    throw new ParseError(
      lineAt(text, text.trimEnd().length),
      'the file ends in the middle of its front matter',
      remedy,
    );
  }
  const end = closing.index + 1;
  const { byKey, strays } = parseFields(text, from, end, lineAt(text, from));
  return { byKey, strays, end, bodyStart: closing.index + closing[0].length };
}
