/** The entries of one block. They look like YAML and are not: a value is the rest of its line, and may run on. */
import { ParseError } from '../../../model/errors.ts';
import { LIMITS } from '../../../model/limits.ts';
import { unescapeValue } from './escapes.ts';
import { type Line, lineOf } from './lines.ts';

export interface Span {
  start: number;
  end: number;
}

/** A line that was read as more of the value of `within`, and may have been meant otherwise. */
interface AmbiguousLine {
  line: number;
  within: string;
  /** The core key that it gives a second time, if it does. */
  repeats: string | null;
  /** It is indented under a field, as a mail's `from:` or a compiler's `Type:` would be. */
  mayBeText: boolean;
}

/** Its span runs from its first line to the end of its last line that is not blank. */
export interface Entry extends Span {
  line: number;
  /** It starts with a bullet and a bare key. */
  isRegular: boolean;
  values: Map<string, string>;
  ambiguousLines: AmbiguousLine[];
}

export interface EntryKeys {
  /** The key that starts an entry. */
  first: string;
  /** Keys that are fields however they are indented. All but the summary take one line. */
  core: readonly string[];
  optional: readonly string[];
}

interface PartialEntry extends Omit<Entry, 'values'> {
  indent: number;
  fieldIndent: number | null;
  parts: Map<string, string[]>;
  lastKey: string;
}

type LocatedLine = Line & Span & { number: number };

/** Further warnings on one entry would say nothing new, and a hostile board could have a million. */
const MOST_AMBIGUOUS_LINES = 20;
/** More core keys than this under one entry's fields are another message, however deep. */
const MOST_QUOTED = 2;

/** `strays` are the numbers of the lines that belong to no entry. */
export function parseEntries(text: string, block: Span, firstLine: number, shape: EntryKeys) {
  const found: PartialEntry[] = [];
  const strays: number[] = [];
  for (const [line, next] of withNext(linesOf(text, block, firstLine, shape))) {
    const entry = found.at(-1);
    if (startsEntry(line, next, entry, shape)) found.push(open(line));
    else if (entry) extend(entry, line, shape);
    else strays.push(line.number);
    if (found.length > LIMITS.entries) {
      throw new ParseError(line.number, `the block holds over ${LIMITS.entries} entries`);
    }
  }
  return { entries: found.map(close), strays };
}

/** Leaves out blank lines and comments. */
function* linesOf(text: string, block: Span, firstLine: number, shape: EntryKeys): Generator<LocatedLine> {
  const known = [...shape.core, ...shape.optional];
  let start = block.start;
  let number = firstLine;
  for (const raw of text.slice(block.start, block.end).match(/[^\n]*\n|[^\n]+/g) ?? []) {
    const content = raw.trim();
    if (content !== '' && !(content.startsWith('<!--') && content.endsWith('-->'))) {
      yield Object.assign(lineOf(raw, known), { start, end: start + raw.length, number });
    }
    start += raw.length;
    number++;
  }
}

function* withNext<T>(items: Iterable<T>): Generator<[T, T | undefined]> {
  let held: T | undefined;
  for (const item of items) {
    if (held) yield [held, item];
    held = item;
  }
  if (held) yield [held, undefined];
}

function startsEntry(line: Line, next: Line | undefined, entry: PartialEntry | undefined, shape: EntryKeys): boolean {
  if (!shape.core.includes(line.key)) return false;
  if (!entry) return true;
  const repeats = ({ key }: Line) => shape.core.includes(key) && entry.parts.has(key);
  const isOuter = ({ hasBullet, indent }: Line) => hasBullet && indent <= entry.indent + 1;
  if (isOuter(line)) return line.key === shape.first || repeats(line);
  // Deeper than the fields, it may be a quotation.
  if (!repeats(line) || line.indent > (entry.fieldIndent ?? entry.indent + 2) + 1) return false;
  return line.key === shape.first || (next !== undefined && next.key !== line.key && repeats(next) && !isOuter(next));
}

function open({ start, end, number, indent, key, value, hasBullet, isDecorated }: LocatedLine): PartialEntry {
  const parts = new Map([[key, [value]]]);
  const isRegular = hasBullet && !isDecorated;
  return { start, end, line: number, isRegular, ambiguousLines: [], indent, fieldIndent: null, parts, lastKey: key };
}

function extend(entry: PartialEntry, line: LocatedLine, shape: EntryKeys): void {
  const { key, indent } = line;
  const { parts } = entry;
  entry.end = line.end;
  const level = entry.fieldIndent ?? indent;
  const isCore = shape.core.includes(key);
  const isKnown = isCore || (shape.optional.includes(key) && indent <= level + 1);
  if (!parts.has(key) && (isKnown || (line.mayBeOwnField && indent === level))) {
    entry.fieldIndent = level;
    entry.lastKey = key;
    parts.set(key, [line.value]);
    return;
  }
  extendValue(entry, line, shape, level);
}

/** Adds a line to the last field's value, and notes it if it may have been meant as a field or a new entry. */
function extendValue(
  { parts, lastKey, ambiguousLines }: PartialEntry,
  line: LocatedLine,
  shape: EntryKeys,
  level: number,
): void {
  const { key, indent } = line;
  const isCore = shape.core.includes(key);
  const value = parts.get(lastKey) ?? [];
  const overruns = lastKey !== 'summary' && shape.core.includes(lastKey) && value.length === (value[0] ? 1 : 2);
  if ((isCore || overruns) && ambiguousLines.length < MOST_AMBIGUOUS_LINES) {
    const mayBeText = !overruns && indent > level + 1 && !(key === shape.first && /\bm-\d/.test(line.value));
    ambiguousLines.push({ line: line.number, within: lastKey, repeats: isCore ? key : null, mayBeText });
  }
  value.push(line.content);
}

function close({ start, end, line, isRegular, ambiguousLines, parts }: PartialEntry): Entry {
  const values = new Map([...parts].map(([key, lines]) => [key, joined(key, lines)]));
  const isQuotation = ambiguousLines.length <= MOST_QUOTED && ambiguousLines.every(({ mayBeText }) => mayBeText);
  return { start, end, line, isRegular, ambiguousLines: isQuotation ? [] : ambiguousLines, values };
}

function joined(key: string, [first = '', ...rest]: string[]): string {
  const lines = rest.length > 0 && /^([|>][+-]?)?$/.test(first) ? rest : [first, ...rest];
  if (key !== 'files') return unescapeValue(lines.join(' '));
  const isList = first === '' && rest.every((line) => line.startsWith('- '));
  return withoutBrackets(unescapeValue(isList ? rest.map((line) => line.slice(2)).join(', ') : lines.join(' ')));
}

/** `[a, b]` is a list; `[id]/page.ts, [slug]` is two paths. */
function withoutBrackets(files: string): string {
  if (!files.startsWith('[') || !files.endsWith(']')) return files;
  const inner = files.slice(1, -1);
  return inner.indexOf(']') < inner.indexOf('[') ? files : inner.trim();
}
