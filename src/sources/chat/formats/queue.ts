import type { Node } from 'jsonc-parser';
import { parseJsonTree } from '../../../files/json.ts';
import { ParseError } from '../../../model/errors.ts';
import { foldName, lineAt, shorten } from '../../../model/text.ts';
import { parseWrittenTime, type WrittenTime } from '../../../model/time-zones.ts';
import { isUsableName, unusableName } from '../names.ts';

export interface QueueFile {
  text: string;
  root: Node;
  /** Each name's place in the text. */
  slots: Node[];
  order: string[];
  /** By the names as `last_write` spells them. */
  lastWrite: Map<string, { text: string; time: WrittenTime } | null>;
  warnings: { line: number; message: string; remedy: string }[];
}

const RESTORE = '`swarmtop chat restore` puts back the last good copy.';
export const MAX_MEMBERS = 1000;

export const propertyOf = (object: Node, key: string): Node | undefined =>
  object.children?.findLast((pair) => pair.children?.[0]?.value === key)?.children?.[1];

export function parseQueue(text: string): QueueFile {
  const root = treeOf(text);
  const corrupt = (node: Node, cause: string) => new ParseError(lineAt(text, node.offset), cause, RESTORE);
  const list = root.type === 'object' ? propertyOf(root, 'queue') : undefined;
  if (list?.type !== 'array') throw corrupt(list ?? root, 'it has no "queue" list of names');
  const slots = list.children ?? [];
  const odd = slots.find(({ type, value }) => type !== 'string' || value.trim() === '');
  if (odd) throw corrupt(odd, 'the queue holds something that is not a name');
  const times = propertyOf(root, 'last_write');
  if (times && times.type !== 'object' && times.type !== 'null') throw corrupt(times, '"last_write" is not an object');
  if (Math.max(slots.length, times?.children?.length ?? 0) > MAX_MEMBERS) {
    throw corrupt(list, `it names more than ${MAX_MEMBERS} members`);
  }

  const writes = (times?.children ?? []).flatMap(({ children: [key, value] = [] }) =>
    key && value ? { name: String(key.value), value, time: parseWrittenTime(value.value) } : [],
  );
  const lastWrite = new Map(writes.map(({ name, value, time }) => [name, time && { text: String(value.value), time }]));
  const written = (node: Node) => shorten(text.slice(node.offset, node.offset + node.length), 40);
  const faults = nameFaults(list);
  const current = propertyOf(root, 'current');
  if (current && current.value !== 0 && current.value !== '0') {
    faults.push([
      current,
      `"current" is ${written(current)}, not 0; the turn is still the first name's`,
      'Set it to 0.',
    ]);
  }
  for (const { name, value } of writes.filter(
    ({ value, time }) => !time && value.type !== 'null' && value.value !== '',
  )) {
    faults.push([
      value,
      `the last write of ${name}, ${written(value)}, is no time`,
      'Write it as 2026-05-07T12:00:00.',
    ]);
  }
  const warnings = faults.map(([node, message, remedy]) => ({ line: lineAt(text, node.offset), message, remedy }));
  return { text, root, slots, order: slots.map(({ value }) => value.trim()), lastWrite, warnings };
}

type Fault = [where: Node, message: string, remedy: string];

function nameFaults(list: Node): Fault[] {
  if (!list.children?.length) return [[list, "the queue is empty, so it is nobody's turn", "Add the members' names."]];
  const faults: Fault[] = [];
  const seen = new Set<string>();
  for (const slot of list.children) {
    const name: string = slot.value.trim();
    if (seen.has(foldName(name)))
      faults.push([slot, `${name} is in the queue twice`, 'Remove one, unless two turns are meant.']);
    if (!isUsableName(name)) faults.push([slot, unusableName(name), 'Rename it; swarmtop writes nothing for it.']);
    seen.add(foldName(name));
  }
  return faults;
}

function treeOf(text: string): Node {
  try {
    return parseJsonTree(text);
  } catch (error) {
    throw error instanceof ParseError ? new ParseError(error.line, error.message, RESTORE) : error;
  }
}
