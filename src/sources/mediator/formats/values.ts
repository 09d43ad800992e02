/** Reads a field's value as text, as a list or as a map, whichever the caller expects. */
import { type Field, type Fields, isBlockText, parseFields } from './fields.ts';

/** A value within its line, without the space and the comment around it. */
export interface Span {
  start: number;
  end: number;
  quote: '"' | "'" | null;
}

/** Finds the value in a line. In prose, `#41` is text, and only a `#` with a space after it starts a comment. */
export function spanOf(text: string, isProse = false): Span {
  const start = text.length - text.trimStart().length;
  const quote = text[start];
  if (quote === '"' || quote === "'") {
    const end = closingQuote(text, start, /\s*$|\s+#/y);
    if (end !== -1) return { start, end: end + 1, quote };
  }
  const comment = text.search(isProse ? /\s#(\s|$)/ : /\s#/);
  const end = (comment === -1 ? text : text.slice(0, comment)).trimEnd().length;
  return { start: Math.min(start, end), end, quote: null };
}

/**
 * Finds the closing quote. It must come before `follows`, so that the inner one in `'the user's cart'` is an
 * apostrophe.
 */
function closingQuote(text: string, start: number, follows: RegExp): number {
  const quote = text[start];
  let escaped = -1;
  for (let at = start + 1; at < text.length; at++) {
    const isEscape = quote === '"' ? text[at] === '\\' : text[at] === "'" && text[at + 1] === "'";
    if (isEscape) at++;
    follows.lastIndex = at + 1;
    if (text[at] !== quote || !follows.test(text)) continue;
    if (!isEscape) return at;
    escaped = at;
  }
  return escaped;
}

function unquote(quoted: string): string {
  if (quoted[0] === "'") return quoted.slice(1, -1).replaceAll("''", "'");
  try {
    return JSON.parse(quoted);
  } catch {
    return quoted.slice(1, -1).replaceAll('\\"', '"');
  }
}

function scalar(text: string, isProse: boolean): string {
  const { start, end, quote } = spanOf(text, isProse);
  const value = text.slice(start, end);
  if (quote) return unquote(value);
  return value === '~' || value === 'null' ? '' : value;
}

/** Matches a plain value with no quotes or comment. Nearly every value is one, so it is tried first. */
const BARE = /^ (?!null$)\w(?:[^#]*[^\s#])?$/;
const BARE_LIST = /^ \[(?!null[,\]])[\w./-]+(?:, (?!null[,\]])[\w./-]+){0,99}\]$/;

/** A field's value as text. It is empty for a field that is missing. */
export function textOf(field: Field | undefined, isProse = false): string {
  if (!field) return '';
  if (field.below.length === 0 && BARE.test(field.rest)) return field.rest.slice(1);
  if (field.below.length === 0) return isBlockText(field) ? '' : scalar(field.rest, isProse);
  const below = field.below.map((line) => line.trim()).join(' ');
  return isBlockText(field) ? below : scalar(`${withoutComment(field.rest, isProse)} ${below}`, isProse);
}

const withoutComment = (line: string, isProse: boolean) => line.slice(0, spanOf(line, isProse).end);

/** Reads a list written as `[a, b]`, as block items, as `a, b` or as one value. Prose is one item, even with commas. */
export function listOf(field: Field | undefined, isProse = false): string[] {
  if (!field || field.rest === ' []') return [];
  if (BARE_LIST.test(field.rest)) return field.rest.slice(2, -1).split(', ');
  const first = field.rest.trim();
  const lines = first === '' || first[0] === '#' ? field.below : [field.rest, ...field.below];
  const opening = lines[0]?.trimStart() ?? '';
  let items: string[];
  if (opening[0] === '[') items = splitItems(lines.join('\n').trimStart().slice(1), ']');
  else if (BULLET.test(opening)) items = blockItems(lines).map((item) => scalar(item, isProse));
  else if (isProse || isBlockText(field)) items = [textOf(field, true)];
  else items = splitItems(lines.join(','), null);
  return items.filter((item) => item !== '');
}

const BULLET = /^(?:-|\*(?=\s))/;

function blockItems(lines: readonly string[]): string[] {
  const items: string[] = [];
  for (const line of lines) {
    const content = line.trim();
    items.push(BULLET.test(content) ? content.slice(1) : `${items.pop()} ${content}`);
  }
  return items;
}

/** Splits at the commas that are outside quotes and brackets, up to `closer`. */
function splitItems(text: string, closer: string | null): string[] {
  const items = [''];
  let depth = 0;
  for (const piece of piecesOf(text, () => items.at(-1) === '')) {
    if (depth === 0 && piece === closer) break;
    if (depth === 0 && COMMAS.includes(piece)) items.push('');
    else if (items.at(-1) !== '' || piece.trim() !== '') items.push(items.pop() + piece.replace(/^\n$/, ' '));
    depth = Math.max(0, depth + (DEPTH_CHANGES.get(piece) ?? 0));
  }
  return items.map((each) => scalar(each, true));
}

const COMMAS = [',', '，', '、'];
const DEPTH_CHANGES = new Map(Object.entries({ '[': 1, '{': 1, ']': -1, '}': -1 }));
const AFTER_ITEM = /\s*(?:[,，、\]}#]|$)/y;
const COMMENT = /(?<=\s)#(?!\d).*\n?/y;
/** A run of text with no meaning for a list, or else one character. */
const PIECE = /[^\s,，、[\]{}]+|./sy;

/** The text of a list without its comments. An item that starts with a quote is one piece. */
function* piecesOf(text: string, isAtItemStart: () => boolean): Generator<string> {
  const matchAt = (pattern: RegExp, lastIndex: number) => Object.assign(pattern, { lastIndex }).exec(text)?.[0];
  // Once a quote has no end, later ones are not searched for theirs, which would take quadratic time.
  let mayQuote = true;
  for (let at = 0; at < text.length; ) {
    const isQuote: boolean = mayQuote && /["']/.test(text.charAt(at)) && isAtItemStart();
    const end: number = isQuote ? closingQuote(text, at, AFTER_ITEM) : -1;
    if (isQuote) mayQuote = end !== -1;
    const comment = matchAt(COMMENT, at);
    const piece = comment ?? (end === -1 ? (matchAt(PIECE, at) ?? '') : text.slice(at, end + 1));
    at += piece.length;
    if (comment === undefined) yield piece;
  }
}

/** The fields under a field, as a block or as `{a: 1, b: 2}`. */
export function mapOf(field: Field | undefined): Fields['byKey'] {
  if (!field) return new Map();
  const rest = field.rest.trimStart();
  const lines = rest[0] === '{' ? splitItems([rest.slice(1), ...field.below].join('\n'), '}') : field.below;
  return parseFields(lines.join('\n'), 0, undefined, field.line + (rest[0] === '{' ? 0 : 1)).byKey;
}
