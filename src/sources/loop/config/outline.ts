/**
 * A `.team-loop.yml` as text, lists and maps, with their lines. The original scripts never parse it, so nothing has
 * made its author write valid YAML.
 */
import { type Document, isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument, type YAMLMap } from 'yaml';
import { ParseError } from '../../../model/errors.ts';

export interface Entry {
  line: number;
  value: string | string[] | Outline;
}
export type Outline = Map<string, Entry>;

const REPAIR = 'Repair it by hand.';
const VALUE_LINE = /^(\s*(?:-|[\w-]+ *:) +)(\S.*)$/;
const UNCLOSED = /^("[^"]*|'[^']*|\[[^\]]*|\{[^}]*)$/;
const CAUSES: Record<string, string> = { DUPLICATE_KEY: 'this key is set twice' };

function parse(text: string) {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { schema: 'failsafe', prettyErrors: false, lineCounter });
  return { document, lineAt: (offset = 0) => lineCounter.linePos(offset).line };
}

/** Quotes a value that only a person would read as text: `@ada`, `[ -f x ] && make`, `echo a: b`. */
function mended(line: string): string {
  const indented = line.replace(/^\s+/, (indent) => indent.replaceAll('\t', '  '));
  const [, head = '', value = ''] = VALUE_LINE.exec(indented) ?? [];
  if (!value || UNCLOSED.test(value)) return indented;
  const isText = parse(`key: ${value}`).document.errors.length > 0;
  return isText ? head + JSON.stringify(value.replace(/\s#.*$/, '').trim()) : indented;
}

/** Valid YAML is taken as it is, and so are the lines of a block of text. */
function parseTolerantly(text: string) {
  // Text copied from a web page or a chat brings no-break spaces and a code fence.
  const lines = text
    .replaceAll('\u00a0', ' ')
    .split(/\r\n?|\n/)
    .map((line) => (/^```\w*\s*$/.test(line) ? '' : line));
  const strict = parse(lines.join('\n'));
  if (strict.document.errors.length === 0) return strict;
  let blockIndent = Number.POSITIVE_INFINITY;
  const mendedLines = lines.map((line) => {
    const indent = line.search(/\S|$/);
    if (indent > blockIndent || line.trim() === '') return line.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length));
    blockIndent = /[:-] +[|>][+\d-]*\s*(#.*)?$/.test(line) ? indent : Number.POSITIVE_INFINITY;
    return mended(line);
  });
  return parse(mendedLines.join('\n'));
}

export function parseOutline(text: string): Outline {
  const { document, lineAt } = parseTolerantly(text);
  const [error] = document.errors;
  if (error) {
    const opened = error.code === 'MISSING_CHAR' ? text.split(/\r\n?|\n/).findIndex(opensQuote) + 1 : 0;
    if (opened > 0) throw new ParseError(opened, 'the quotation mark is never closed', REPAIR);
    const cause = CAUSES[error.code] ?? `this is not "key: value" as YAML has it (${error.message.split(/[:;]/)[0]})`;
    throw new ParseError(lineAt(error.pos[0]), cause, REPAIR);
  }
  if (document.contents === null) return new Map();
  if (!isMap(document.contents)) throw new ParseError(1, 'this is not "key: value"', REPAIR);
  return outlineOf(document.contents, document, lineAt, 0);
}

const opensQuote = (line: string) => /^("[^"]*|'[^']*)$/.test(VALUE_LINE.exec(line)?.[2] ?? '');

/** No setting lies deeper than `labels.ready`. */
function outlineOf(map: YAMLMap, document: Document, lineAt: (offset?: number) => number, depth: number): Outline {
  const follow = (node: unknown) => (isAlias(node) && node.resolve(document)) || node;
  const entries = map.items.flatMap(({ key, value: written }): [string, Entry][] => {
    if (!isScalar(key)) return [];
    const [line, node] = [lineAt(key.range?.[0]), follow(written)];
    const value = isMap(node)
      ? depth === 0
        ? outlineOf(node, document, lineAt, 1)
        : new Map()
      : isSeq(node)
        ? node.items.map((item) => textOf(follow(item)))
        : textOf(node);
    // `Risk-Paths` must not read as "no risk paths".
    return [[String(key.value).toLowerCase().replace(/[ -]/g, '_'), { line, value }]];
  });
  return new Map(entries);
}

function textOf(node: unknown): string {
  // A glob such as `*.sql` reads as an alias of nothing.
  if (isAlias(node)) return `*${node.source}`;
  if (!isScalar(node)) return node ? String(node) : '';
  const text = String(node.value ?? '');
  if (node.type === 'PLAIN' && /^(~|null)$/i.test(text)) return '';
  // YAML takes the `!` of `! grep x` for a tag, and would turn the command's result round.
  return node.tag?.startsWith('!') ? `${node.tag} ${text}`.trim() : text;
}
