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
const UNFINISHED = 'An agent may still be saving it; if not, repair it by hand.';

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function parseJson(text: string): unknown {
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
  checkDepth(text);
  const errors: JsonError[] = [];
  const value = read(errors);
  const [error] = errors;
  if (!error) return value;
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

/** The parser recurses, so depth is checked first. */
function checkDepth(text: string): void {
  const scanner = createScanner(text, true);
  let depth = 0;
  do {
    scanner.scan();
    const first = text[scanner.getTokenOffset()];
    if (first === '{' || first === '[') depth++;
    if (first === '}' || first === ']') depth = Math.max(0, depth - 1);
    if (depth > LIMITS.jsonDepth) {
      throw new ParseError(scanner.getTokenStartLine() + 1, `the JSON is nested more than ${LIMITS.jsonDepth} deep`);
    }
  } while (scanner.getPosition() < text.length);
}
