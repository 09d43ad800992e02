/**
 * A `.team-loop.yml` as text, lists and maps, with their lines. The original scripts never parse it, so nothing has
 * made its author write valid YAML.
 */
import { CST, isAlias, isMap, isScalar, isSeq, Lexer, LineCounter, Parser, parseDocument, type YAMLMap } from 'yaml';
import { ParseError } from '../../../model/errors.ts';

// The yaml library recurses into whatever it is given, so a text is measured before it is parsed.

const MOST_KB = 64;
const MOST_DEPTH = 64;
const MOST_ALIASES = 32;
/** Each costs an error with its stack, and only the first is shown. */
const MOST_STRAYS = 1000;
const REMEDY = 'A config needs some twenty lines; take out the rest.';

function checkSize(text: string): void {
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

function parseYaml(text: string, firstLine = 1) {
  const anchors = measure(text, firstLine);
  const lineCounter = new LineCounter();
  // Its own check for a repeated key compares every key with every other.
  const document = parseDocument(text, { schema: 'failsafe', prettyErrors: false, uniqueKeys: false, lineCounter });
  return { document, anchors, lineAt: (offset = 0) => lineCounter.linePos(offset).line };
}

type Yaml = ReturnType<typeof parseYaml>;

export interface Entry {
  line: number;
  value: string | string[] | Outline;
}
export type Outline = Map<string, Entry>;

const REPAIR = 'Repair it by hand.';
const VALUE_LINE = /^(\s*(?:-|[\w-]+ *:) +)(\S.*)$/;
const UNCLOSED = /^("[^"]*|'[^']*|\[[^\]]*|\{[^}]*)$/;

/** Quotes a value that only a person would read as text: `@ada`, `[ -f x ] && make`, `echo a: b`. */
function mended(line: string, number: number): string {
  const indented = line.replace(/^\s+/, (indent) => indent.replaceAll('\t', '  '));
  const [, head = '', value = ''] = VALUE_LINE.exec(indented) ?? [];
  if (!value || UNCLOSED.test(value)) return indented;
  const isText = parseYaml(`key: ${value}`, number).document.errors.length > 0;
  return isText ? head + JSON.stringify(value.replace(/\s#.*$/, '').trim()) : indented;
}

/** Valid YAML is taken as it is, and so are the lines of a block of text. */
function parseTolerantly(text: string) {
  // Text copied from a web page or a chat brings no-break spaces and a code fence.
  const lines = text
    .replaceAll('\u00a0', ' ')
    .split(/\r\n?|\n/)
    .map((line) => (/^```\w*\s*$/.test(line) ? '' : line));
  const strict = parseYaml(lines.join('\n'));
  if (strict.document.errors.length === 0) return strict;
  let blockIndent = Number.POSITIVE_INFINITY;
  const mendedLines = lines.map((line, index) => {
    const indent = line.search(/\S|$/);
    if (indent > blockIndent || line.trim() === '') return line.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length));
    blockIndent = /[:-] +[|>][+\d-]*\s*(#.*)?$/.test(line) ? indent : Number.POSITIVE_INFINITY;
    return mended(line, index + 1);
  });
  return parseYaml(mendedLines.join('\n'));
}

export function parseOutline(text: string): Outline {
  checkSize(text);
  const yaml = parseTolerantly(text);
  const { document, lineAt } = yaml;
  const [error] = document.errors;
  if (error) {
    const opened = error.code === 'MISSING_CHAR' ? text.split(/\r\n?|\n/).findIndex(opensQuote) + 1 : 0;
    if (opened > 0) throw new ParseError(opened, 'the quotation mark is never closed', REPAIR);
    const cause = `this is not "key: value" as YAML has it (${error.message.split(/[:;]/)[0]})`;
    throw new ParseError(lineAt(error.pos[0]), cause, REPAIR);
  }
  if (document.contents === null) return new Map();
  if (!isMap(document.contents)) throw new ParseError(1, 'this is not "key: value"', REPAIR);
  return outlineOf(document.contents, yaml, 0);
}

const opensQuote = (line: string) => /^("[^"]*|'[^']*)$/.test(VALUE_LINE.exec(line)?.[2] ?? '');

/** No setting lies deeper than `labels.ready`. */
function outlineOf(map: YAMLMap, yaml: Yaml, depth: number): Outline {
  const { document, anchors, lineAt } = yaml;
  const follow = (node: unknown) => (isAlias(node) && anchors.has(node.source) && node.resolve(document)) || node;
  const outline: Outline = new Map();
  for (const { key, value: written } of map.items) {
    if (!isScalar(key)) continue;
    const [line, node] = [lineAt(key.range?.[0]), follow(written)];
    // `Risk-Paths` must not read as "no risk paths".
    const name = String(key.value).toLowerCase().replace(/[ -]/g, '_');
    if (outline.has(name)) throw new ParseError(line, 'this key is set twice', REPAIR);
    const listOrText = () => (isSeq(node) ? node.items.map((item) => textOf(follow(item))) : textOf(node));
    const nested = () => (depth === 0 && isMap(node) ? outlineOf(node, yaml, 1) : new Map());
    const value = isMap(node) ? nested() : listOrText();
    outline.set(name, { line, value });
  }
  return outline;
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
