/** JSON as agents write it: comments and trailing commas are fine. */
import {
  createScanner,
  type ParseError as JsonError,
  type Node,
  parse,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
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
 * Checks the limits before any parsing. The tolerant parser recurses, and joins escapes and spaces one at a time; both
 * parsers take far more memory for a value than its text does.
 */
function checkExtent(text: string): void {
  scanStructure(text, () => {});
}

/** Calls `onBracket` for each bracket outside strings and comments, with the number of brackets around it. */
function scanStructure(text: string, onBracket: (char: string, at: number, depth: number) => void): void {
  const counts = { values: 0, escapes: 0, 'spaces in a row': 0 };
  const structure = /["/{}[\],]/g;
  let depth = 0;
  for (let from = 0; ; from = structure.lastIndex) {
    const at = structure.test(text) ? structure.lastIndex - 1 : text.length;
    if (at - from > LIMITS.jsonValues)
      counts['spaces in a row'] = Math.max(counts['spaces in a row'], longestSpace(text.slice(from, at)));
    const char = text.charAt(at);
    if (char === '') break;
    if (char === '"') structure.lastIndex = endOfString(text, at, counts) + 1;
    else if (char === '/') structure.lastIndex = endOfComment(text, at) + 1;
    else depth = countBracket(char, at, depth);
  }
  const [tooMany] = Object.entries(counts).find(([, count]) => count > LIMITS.jsonValues) ?? [];
  if (tooMany) throw new ParseError(null, `the JSON holds more than ${LIMITS.jsonValues} ${tooMany}`);

  function countBracket(char: string, at: number, outer: number): number {
    if (char === '}' || char === ']') {
      onBracket(char, at, outer - 1);
      return Math.max(0, outer - 1);
    }
    counts.values++;
    if (char === ',') return outer;
    if (outer === LIMITS.jsonDepth)
      throw new ParseError(lineAt(text, at), `the JSON is nested more than ${LIMITS.jsonDepth} deep`);
    onBracket(char, at, outer);
    return outer + 1;
  }
}

/** The first character after any comments, which tells an object from a list. */
export function firstTokenCharacter(text: string): string {
  const scanner = createScanner(text, true);
  scanner.scan();
  return text.charAt(scanner.getTokenOffset());
}

function longestSpace(text: string): number {
  let longest = 0;
  for (const [run] of text.matchAll(/[ \t]+/g)) longest = Math.max(longest, run.length);
  return longest;
}

/**
 * Finds where the objects at one depth are, without building a syntax tree of a large file. `outline` is the text with
 * each such object replaced by its index in `spans`, so parsing that tells which object is where.
 */
export function outlineJson(text: string, depth: number): { outline: string; spans: { start: number; end: number }[] } {
  const spans: { start: number; end: number }[] = [];
  let outline = '';
  let start = 0;
  scanStructure(text, (char, at, around) => {
    if (around !== depth) return;
    if (char === '{') start = at;
    if (char !== '}') return;
    outline += `${text.slice(spans.at(-1)?.end ?? 0, start)}${spans.length}`;
    spans.push({ start, end: at + 1 });
  });
  return { outline: outline + text.slice(spans.at(-1)?.end ?? 0), spans };
}

/** The offset of a string's closing quote, or of the line end that cuts it off. It counts the escapes on the way. */
function endOfString(text: string, start: number, counts: { escapes: number }): number {
  let at = start + 1;
  for (; at < text.length && text[at] !== '"' && text[at] !== '\n' && text[at] !== '\r'; at++) {
    if (text[at] !== '\\') continue;
    at++;
    counts.escapes++;
  }
  return at;
}

/** The offset of a comment's last character; `start` itself if that slash opens none. */
function endOfComment(text: string, start: number): number {
  if (text[start + 1] !== '/' && text[start + 1] !== '*') return start;
  const closer = text[start + 1] === '/' ? /[\r\n]/g : /\*\//g;
  closer.lastIndex = start + 2;
  return closer.test(text) ? closer.lastIndex - 1 : text.length;
}
