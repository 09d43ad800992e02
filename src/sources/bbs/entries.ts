/** The entries of one block. They look like YAML and are not: a value is the rest of its line, and may run on. */
import { ParseError } from '../../model/errors.ts';
import { LIMITS } from '../../model/limits.ts';
import { unguard } from './guard.ts';

export interface Span {
  start: number;
  end: number;
}

/** Its span runs from its first line to the end of its last line that is not blank. */
export interface Entry extends Span {
  line: number;
  values: Map<string, string>;
}

export interface Shape {
  /** The key that starts an entry. */
  first: string;
  /** Keys that are fields however they are indented. */
  core: readonly string[];
  optional: readonly string[];
}

interface Open extends Span {
  line: number;
  indent: number;
  fieldIndent: number | null;
  parts: Map<string, string[]>;
  last: string[];
}

const KEYED = /^(?:([-*+])\s*)?([A-Za-z][\w-]{0,40}) *[:：]/;

/** `strays` are the numbers of the lines that belong to no entry. */
export function parseEntries(text: string, block: Span, firstLine: number, shape: Shape) {
  const found: Open[] = [];
  const strays: number[] = [];
  let start = block.start;
  let line = firstLine;
  for (const raw of text.slice(block.start, block.end).match(/[^\n]*\n|[^\n]+/g) ?? []) {
    const content = raw.trim();
    if (content !== '' && !(content.startsWith('<!--') && content.endsWith('-->'))) {
      const entry = take(found, raw, { start, line }, shape);
      if (entry) entry.end = start + raw.length;
      else strays.push(line);
    }
    if (found.length > LIMITS.entries) throw new ParseError(line, `the block holds over ${LIMITS.entries} entries`);
    start += raw.length;
    line++;
  }
  return { entries: found.map(close), strays };
}

/** Gives the line to the entry that it starts or continues. */
function take(found: Open[], raw: string, at: { start: number; line: number }, shape: Shape): Open | undefined {
  const content = raw.trim().replaceAll('\u00a0', ' ');
  const indent = raw.slice(0, raw.length - raw.trimStart().length).replace(/[\t\u3000]/g, '  ').length;
  const [prefix = '', bullet, word = ''] = KEYED.exec(content) ?? [];
  const key = word.toLowerCase().replaceAll('-', '_');
  const isCore = shape.core.includes(key);
  let entry = found.at(-1);

  const repeats = entry?.parts.has(key) ?? true;
  const outer = bullet !== undefined && indent <= (entry?.indent ?? indent) + 1;
  if ((outer && (key === shape.first || (isCore && repeats))) || (!entry && isCore)) {
    const parts = [content.slice(prefix.length).trim()];
    entry = { ...at, end: at.start, indent, fieldIndent: null, parts: new Map([[key, parts]]), last: parts };
    found.push(entry);
    return entry;
  }
  if (!entry) return undefined;

  const level = entry.fieldIndent ?? indent;
  const isKnown = isCore || (shape.optional.includes(key) && indent <= level + 1);
  // `Note: ...` and `https://...` are how sentences run on; a field of the team's own is lower case.
  const isOwn = word === key && !bullet && indent === level && /^(\s|$)/.test(content.slice(prefix.length));
  if (prefix !== '' && !repeats && (isKnown || isOwn)) {
    entry.fieldIndent = level;
    entry.last = [content.slice(prefix.length).trim()];
    entry.parts.set(key, entry.last);
  } else entry.last.push(content);
  return entry;
}

function close({ start, end, line, parts }: Open): Entry {
  return { start, end, line, values: new Map([...parts].map(([key, lines]) => [key, joined(key, lines)])) };
}

function joined(key: string, [first = '', ...rest]: string[]): string {
  const lines = rest.length > 0 && /^([|>][+-]?)?$/.test(first) ? rest : [first, ...rest];
  if (key !== 'files') return unguard(lines.join(' '));
  const isList = first === '' && rest.every((line) => line.startsWith('- '));
  return withoutBrackets(unguard(isList ? rest.map((line) => line.slice(2)).join(', ') : lines.join(' ')));
}

/** `[a, b]` is a list; `[id]/page.ts, [slug]` is two paths. */
function withoutBrackets(files: string): string {
  if (!files.startsWith('[') || !files.endsWith(']')) return files;
  const inner = files.slice(1, -1);
  return inner.indexOf(']') < inner.indexOf('[') ? files : inner.trim();
}
