/** JSON as agents write it: comments and trailing commas are fine. */
import { type ParseError as JsonError, type Node, parse, parseTree, printParseErrorCode } from 'jsonc-parser';
import { ParseError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { lineAt } from '../model/text.ts';

const TOLERANT = { allowTrailingComma: true };
const MOST_ERRORS = 100;
const UNFINISHED = 'An agent may still be saving it; if not, repair it by hand.';

export function parseJson(text: string): unknown {
  // A value takes two characters at least, so a short text cannot hold too many.
  if (text.length > 2 * LIMITS.jsonValues) checkExtent(text);
  try {
    return JSON.parse(text);
  } catch {
    return checked(text, (errors) => parse(text, errors, TOLERANT));
  }
}

/** With the offset of every value, for naming lines and for editing in place. */
export function parseJsonTree(text: string): Node {
  const tree = checked(text, (errors) => parseTree(text, errors, TOLERANT));
  if (!tree) throw new ParseError(1, 'the file is empty', UNFINISHED);
  return tree;
}

function checked<T>(text: string, read: (errors: JsonError[]) => T): T {
  checkExtent(text);
  const errors: JsonError[] = [];
  // The parser goes on after an error, and a file can hold millions.
  errors.push = (error) => {
    if (errors.length === MOST_ERRORS) throw errors;
    errors[errors.length] = error;
    return errors.length;
  };
  let value: T | undefined;
  try {
    value = read(errors);
  } catch (thrown) {
    if (thrown !== errors) throw thrown;
  }
  const [error] = errors;
  if (!error) return value as T;
  if (text.trim() === '') throw new ParseError(1, 'the file is empty', UNFINISHED);
  const end = text.trimEnd().length;
  const isCut = errors.some(({ error: code }) => /^Close|^UnexpectedEnd/.test(printParseErrorCode(code)));
  if (error.offset >= end || (isCut && error.offset + error.length >= end)) {
    throw new ParseError(lineAt(text, end), 'the file ends in the middle of its JSON', UNFINISHED);
  }
  const cause = printParseErrorCode(error.error)
    .replace(/(?<=.)[A-Z]/g, ' $&')
    .toLowerCase();
  const near = JSON.stringify(text.slice(error.offset, error.offset + 1));
  throw new ParseError(lineAt(text, error.offset), `not valid JSON: ${cause} at ${near}`, 'Repair it by hand.');
}

/**
 * Before any parsing. The tolerant parser recurses, and joins escapes and spaces one at a time; both parsers take far
 * more memory for a value than its text does.
 */
function checkExtent(text: string): void {
  let [depth, values, escapes, spaces] = [0, 0, 0, 0];
  const tooMany = (what: string) => new ParseError(null, `the JSON holds more than ${LIMITS.jsonValues} ${what}`);
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    spaces = char === ' ' || char === '\t' ? spaces + 1 : 0;
    if (spaces > LIMITS.jsonValues) throw tooMany('spaces in a row');
    if (char === '"') {
      for (at++; at < text.length && text[at] !== '"' && text[at] !== '\n' && text[at] !== '\r'; at++) {
        if (text[at] !== '\\') continue;
        at++;
        if (++escapes > LIMITS.jsonValues) throw tooMany('escapes');
      }
    } else if (char === '/' && (text[at + 1] === '/' || text[at + 1] === '*')) {
      const closer = text[at + 1] === '/' ? /[\r\n]/g : /\*\//g;
      closer.lastIndex = at + 2;
      at = closer.test(text) ? closer.lastIndex - 1 : text.length;
    } else if (char === '}' || char === ']') depth = Math.max(0, depth - 1);
    else if (char === '{' || char === '[' || char === ',') {
      if (char !== ',' && ++depth > LIMITS.jsonDepth) {
        throw new ParseError(lineAt(text, at), `the JSON is nested more than ${LIMITS.jsonDepth} deep`);
      }
      if (++values > LIMITS.jsonValues) throw tooMany('values');
    }
  }
}
