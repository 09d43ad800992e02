/**
 * The part of YAML that a `.team-loop.yml` uses: text, lists and maps, two levels deep. It is read on every start,
 * where loading a full parser would cost more than the rest of a reading. Every value stays text.
 */
import { ParseError } from '../../../model/errors.ts';

export interface Entry {
  line: number;
  value: string | string[] | Outline;
}
export type Outline = Map<string, Entry>;

interface Line {
  number: number;
  text: string;
}

const KEY = /^(["']?)([\w-]+)\1[ \t]*:(?:[ \t]+|$)/;
const QUOTED = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')/s;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '"': '"', '\\': '\\', '/': '/', ' ': ' ' };

const indentOf = ({ text }: Line) => text.length - text.trimStart().length;
const isBlank = ({ text }: Line) => /^\s*(#|$)/.test(text);
const isItem = ({ text }: Line) => /^\s*-(\s|$)/.test(text);

export function parseOutline(text: string): Outline {
  const lines = text.split(/\r\n?|\n/).map((line, index) => ({ number: index + 1, text: line }));
  return mapOf(
    lines.filter((line) => !/^(---|\.\.\.)\s*$/.test(line.text)),
    0,
  );
}

function mapOf(lines: Line[], depth: number): Outline {
  const map: Outline = new Map();
  for (let at = 0; at < lines.length; ) {
    const line = lines[at++] as Line;
    if (isBlank(line)) continue;
    const [head, , key] = KEY.exec(line.text.trim()) ?? [];
    if (!head || !key) throw new ParseError(line.number, 'this line is not "key: value"', 'Repair it by hand.');
    if (depth > 2) throw new ParseError(line.number, `"${key}" is nested too deep`);
    if (map.has(key)) throw new ParseError(line.number, `"${key}" is set twice`, 'Keep one of them.');
    const start = at;
    const belongs = (next: Line) => isBlank(next) || indentOf(next) > indentOf(line) || isItem(next);
    while (at < lines.length && belongs(lines[at] as Line)) at++;
    const rest = line.text.trim().slice(head.length);
    map.set(key, { line: line.number, value: valueAt(line, rest, lines.slice(start, at), depth) });
  }
  return map;
}

function valueAt(line: Line, rest: string, below: Line[], depth: number): Entry['value'] {
  if (/^[|>][+-]?\s*(#.*)?$/.test(rest)) {
    const body = below.filter((next) => indentOf(next) > indentOf(line) || next.text.trim() === '');
    const margin = indentOf(body.find(({ text }) => text.trim() !== '') ?? line);
    const block = body.map(({ text }) => text.slice(margin)).join('\n');
    return (rest.startsWith('|') ? block : block.replace(/(?<!\n)\n(?!\n)/g, ' ').replaceAll('\n\n', '\n')).trim();
  }
  const filled = below.filter((next) => !isBlank(next));
  const [first] = filled;
  if (first && /^(#|$)/.test(rest)) {
    if (KEY.test(first.text.trim())) return mapOf(below, depth + 1);
    if (isItem(first)) return filled.map(itemOf);
  }
  const stray = /^[[{"']/.test(rest) ? undefined : filled.find((next) => KEY.test(next.text.trim()) || isItem(next));
  if (stray) throw new ParseError(stray.number, 'this line is indented under a key that already has a value');
  const parts = [rest.startsWith('#') ? '' : rest, ...filled.map(({ text }) => text.trim())].filter(Boolean);
  return flowOf(parts.join('\n'), line.number) ?? scalarOf(parts.join(' '), line.number);
}

function itemOf(line: Line): string {
  if (!isItem(line)) throw new ParseError(line.number, 'this line is in a list but does not start with "-"');
  return scalarOf(line.text.trim().slice(1).trim(), line.number);
}

/** `[a, b]` or `{a: b}`. A shell command such as `[ -f x ] && make` is neither. */
function flowOf(text: string, line: number): string[] | Outline | null {
  if (!/^[[{]/.test(text)) return null;
  const parts = [''];
  let nesting = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at] as string;
    const quoted = /["']/.test(char) && /[\s[{,]/.test(text[at - 1] ?? '') ? QUOTED.exec(text.slice(at)) : null;
    if (quoted) at += quoted[0].length - 1;
    else if (char === '#' && /\s/.test(text[at - 1] ?? '')) {
      at = `${text}\n`.indexOf('\n', at);
      continue;
    } else if ('[{'.includes(char) && ++nesting === 1) continue;
    else if (']}'.includes(char) && --nesting === 0) {
      if (!/^\s*(#.*)?$/.test(text.slice(at + 1))) return null;
      const values = parts.map((part) => part.trim()).filter(Boolean);
      if (char === ']') return values.map((value) => scalarOf(value, line));
      return mapOf(
        values.map((value) => ({ number: line, text: value })),
        2,
      );
    }
    if (char === ',' && nesting === 1) parts.push('');
    else parts[parts.length - 1] += quoted?.[0] ?? char;
  }
  throw new ParseError(line, `the "${text[0]}" is never closed`, 'Repair it by hand.');
}

function scalarOf(text: string, line: number): string {
  const quoted = QUOTED.exec(text)?.[0];
  if (quoted && /^(\s+#.*)?\s*$/.test(text.slice(quoted.length))) {
    const inner = quoted.slice(1, -1);
    if (quoted.startsWith("'")) return inner.replaceAll("''", "'");
    return inner.replace(/\\(u[\da-f]{4}|.)/gi, (whole, code: string) =>
      code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? whole),
    );
  }
  if (!quoted && /^["']/.test(text)) throw new ParseError(line, 'the quotation mark is never closed');
  if (/^(&\w+(\s|$)|\*\w+$|!!)/.test(text)) {
    throw new ParseError(line, 'YAML anchors and tags are not read here', 'Write the value out, in quotes.');
  }
  const plain = text.replace(/(^|\s)#.*$/s, '').trim();
  return /^(~|null)$/i.test(plain) ? '' : plain;
}
