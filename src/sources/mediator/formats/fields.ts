/** `key: value` lines as agents write them: meant as YAML, and often not valid. Nothing is rejected here. */
import { statusWord } from '../../../model/vocabulary.ts';

export interface Field {
  line: number;
  /** The offset just after the colon, and what follows it on that line. */
  start: number;
  rest: string;
  /** The further lines that belong to it, and the offset at which the last one ends. */
  below: string[];
  end: number;
  /** The same key further up, which this one overrides. */
  earlier: Field | undefined;
}

export interface Fields {
  /** By key, in snake case. */
  byKey: Map<string, Field>;
  /** The lines that are neither a field nor part of one. */
  strays: number[];
}

/** A function, as merely creating a pattern of every script takes a millisecond, and few files need it. */
const keyIn = (content: string) =>
  /^["'*]{0,2}([\p{L}_][\p{L}\p{N}_ .-]{0,60}?)["'*]{0,2}[ \t]{0,40}[:：]/u.exec(content);
const PLAIN_KEY = /^([a-z_]{1,60}):/;

/** Reads `text` from offset `from`, which is on line `firstLine`, up to offset `to`. */
export function parseFields(text: string, from = 0, to = text.length, firstLine = 1): Fields {
  const fields: Fields = { byKey: new Map(), strays: [] };
  let current: Field | undefined;
  let depth = 0;
  for (let at = from, line = firstLine, next = 0; at < to; at = next + 1, line++) {
    next = text.indexOf('\n', at);
    if (next === -1 || next > to) next = to;
    const end = next > at && text[next - 1] === '\r' ? next - 1 : next;
    const whole = text.slice(at, end);
    const content = whole.trimStart();
    const indent = whole.length - content.length;
    if (content === '' || (content[0] === '#' && (indent <= depth || !current || !isBlockText(current)))) continue;
    const plain = PLAIN_KEY.exec(content);
    const key = plain ?? (content[0] === '-' ? null : keyIn(content));
    if (key && (!current || indent <= depth || isSlippedKey(current, content))) {
      const name = plain?.[1] ?? statusWord(key[1] ?? '');
      const start = at + indent + key[0].length;
      current = { line, start, rest: text.slice(start, end), below: [], end, earlier: fields.byKey.get(name) };
      fields.byKey.set(name, current);
      depth = indent;
    } else if (current && (indent > depth || /^[-*\]}]/.test(content) || /^\s*[[{]/.test(current.rest))) {
      current.below.push(whole);
      current.end = end;
    } else fields.strays.push(line);
  }
  return fields;
}

export const isBlockText = (field: Field): boolean => /^\s*[|>][+\-\d]{0,2}(?:\s+#.*|\s*)$/.test(field.rest);

/** A finished value cannot have keys under it, so one that is indented there was indented by mistake. */
function isSlippedKey(above: Field, content: string): boolean {
  return /^[a-z_]+:(\s|$)/.test(content) && /^\s*(?:[^\s#|>"'[{]|\[[^\]]*\]|"[^"]*"|'[^']*')/.test(above.rest);
}
