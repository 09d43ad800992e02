/** The yaml library recurses into whatever it is given, so a text is measured before it is parsed. */
import { CST, Lexer, LineCounter, Parser, parseDocument } from 'yaml';
import { ParseError } from '../../../model/errors.ts';

const MOST_KB = 64;
const MOST_DEPTH = 64;
const MOST_ALIASES = 32;
/** Each costs an error with its stack, and only the first is shown. */
const MOST_STRAYS = 1000;
const REMEDY = 'A config needs some twenty lines; take out the rest.';

export function checkSize(text: string): void {
  if (Buffer.byteLength(text) > MOST_KB * 1024) throw new ParseError(null, `it is over ${MOST_KB} KB`, REMEDY);
}

/** Gives the names of its anchors. The library's first two stages keep a stack of their own, so any depth is safe. */
function measure(text: string, firstLine: number): Set<string> {
  const parser = new Parser();
  const anchors = new Set<string>();
  const tooMuch = (cause: string) =>
    new ParseError(firstLine + text.slice(0, parser.offset).trimEnd().split('\n').length - 1, cause, REMEDY);
  let [aliases, strays, previous] = [0, 0, ''];
  for (const lexeme of new Lexer().lex(text)) {
    strays += [...parser.next(lexeme)].filter(({ type }) => type === 'error').length;
    const type = previous === CST.SCALAR ? null : CST.tokenType(lexeme);
    previous = lexeme;
    if (type === 'anchor') anchors.add(lexeme.slice(1));
    if (type === 'alias' && anchors.has(lexeme.slice(1))) aliases++;
    if (parser.stack.length > MOST_DEPTH) throw tooMuch(`this is nested more than ${MOST_DEPTH} deep`);
    if (aliases > MOST_ALIASES) throw tooMuch(`anchors are used more than ${MOST_ALIASES} times`);
    if (strays > MOST_STRAYS) throw tooMuch('this is not "key: value"');
  }
  return anchors;
}

export function parseYaml(text: string, firstLine = 1) {
  const anchors = measure(text, firstLine);
  const lineCounter = new LineCounter();
  // Its own check for a repeated key compares every key with every other.
  const document = parseDocument(text, { schema: 'failsafe', prettyErrors: false, uniqueKeys: false, lineCounter });
  return { document, anchors, lineAt: (offset = 0) => lineCounter.linePos(offset).line };
}

export type Yaml = ReturnType<typeof parseYaml>;
