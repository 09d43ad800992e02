/** `key: value` lines as agents write them: meant as YAML, and often not valid. Nothing is rejected here. */
import { statusWord } from '../../../model/vocabulary.ts';

// The names under which agents write a task's fields. `dependsOn` and `Depends On` are already `depends_on`.

const NAMES: Record<string, readonly string[]> = {
  title: ['title', 'name', 'subject'],
  status: ['status', 'state'],
  owner: ['owner', 'assignee', 'assigned_to', 'agent'],
  attempts: ['attempts', 'attempt'],
  depends_on: [
    'depends_on',
    'dependencies',
    'depends',
    'depend_on',
    'dependson',
    'deps',
    'blocked_by',
    'prerequisites',
    '依赖',
  ],
  outputs: ['outputs', 'output'],
};

/** Each field that is there under one of the key's names, the usual name first. */
export function fieldsNamed(byKey: Fields['byKey'], key: string): Field[] {
  const fields: Field[] = [];
  for (const name of NAMES[key] ?? [key]) {
    const field = byKey.get(name);
    if (field) fields.push(field);
  }
  return fields;
}

/** The field that is read and written for a key. */
export const fieldNamed = (byKey: Fields['byKey'], key: string): Field | undefined =>
  byKey.get(key) ?? fieldsNamed(byKey, key)[0];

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

const PLAIN_KEY = /^[a-z_]{1,60}:/;

/** The key that a line starts with, in snake case, and its length with the colon. */
function keyOf(content: string): { name: string; length: number } | null {
  const colon = content.indexOf(':');
  if (PLAIN_KEY.test(content)) return { name: content.slice(0, colon), length: colon + 1 };
  // Creating a pattern for every script takes a millisecond, so it is tried only for an unusual line.
  if (content[0] === '-') return null;
  const key = /^["'*]{0,2}([\p{L}_][\p{L}\p{N}_ .-]{0,60}?)["'*]{0,2}[ \t]{0,40}[:：]/u.exec(content);
  return key && { name: statusWord(key[1] ?? ''), length: key[0].length };
}

/** Reads `text` from offset `from`, which is on line `firstLine`, up to offset `to`. */
export function parseFields(text: string, from = 0, to = text.length, firstLine = 1): Fields {
  const parser = new FieldParser();
  for (let at = from, line = firstLine, next = 0; at < to; at = next + 1, line++) {
    next = text.indexOf('\n', at);
    if (next === -1 || next > to) next = to;
    const whole = text.slice(at, text[next - 1] === '\r' ? next - 1 : next);
    parser.add(whole, at, line);
  }
  return { byKey: parser.byKey, strays: parser.strays };
}

class FieldParser implements Fields {
  readonly byKey = new Map<string, Field>();
  readonly strays: number[] = [];
  private current: Field | undefined;
  /** The indent of the current field's key. */
  private depth = 0;

  /** Takes one line, which starts at `offset`. */
  add(whole: string, offset: number, line: number): void {
    const { current } = this;
    const content = whole.trimStart();
    const indent = whole.length - content.length;
    const isBelow = current !== undefined && indent > this.depth;
    if (content === '' || (content[0] === '#' && !(isBelow && isBlockText(current)))) return;
    const end = offset + whole.length;
    const key = keyOf(content);
    if (key && (!isBelow || isSlippedKey(current, content))) {
      const rest = content.slice(key.length);
      this.current = { line, start: end - rest.length, rest, below: [], end, earlier: this.byKey.get(key.name) };
      this.byKey.set(key.name, this.current);
      this.depth = indent;
    } else if (current && (isBelow || /^[-*\]}]/.test(content) || /^\s*[[{]/.test(current.rest))) {
      current.below.push(whole);
      current.end = end;
    } else this.strays.push(line);
  }
}

export const isBlockText = (field: Field): boolean => /^\s*[|>][+\-\d]{0,2}(?:\s+#.*|\s*)$/.test(field.rest);

/** Whether a key was indented by mistake. That is so if the field above it already has a whole value. */
function isSlippedKey(above: Field, content: string): boolean {
  return /^[a-z_]+:(\s|$)/.test(content) && /^\s*(?:[^\s#|>"'[{]|\[[^\]]*\]|"[^"]*"|'[^']*')/.test(above.rest);
}
