/** Edits of a task file that leave every other byte alone. */

import { parseJson } from '../../../files/json.ts';
import { applySplices, editJson, memberSplices, type Splice } from '../../../files/json-edit.ts';
import { type Entry, entrySpans, listNode, treeOf } from './task-file.ts';

/** `changes` goes from an entry's index to its new fields; `undefined` removes one. */
export function setFields(text: string, changes: ReadonlyMap<number, Entry>): string {
  const spans = entrySpans(text);
  // Each entry is edited apart, so that an abort of thousands parses the file once.
  const splices = [...changes].flatMap(([index, fields]): Splice[] => {
    const span = spans[index];
    if (!span) return [];
    return [{ ...span, text: Object.entries(wellFormed(fields)).reduce(setField, text.slice(span.start, span.end)) }];
  });
  return applySplices(text, splices);
}

/** JSON can spell half of a surrogate pair, but Pond's parser then refuses the whole file. */
function wellFormed(fields: Entry): Entry {
  const repair = (value: unknown) => (typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\ufffd') : value);
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, repair(value)]));
}

function setField(entry: string, [key, value]: [string, unknown]): string {
  const current = (parseJson(entry) as Entry)[key];
  // To Pond a null is the same as no field.
  if ((current ?? undefined) === value) return entry;
  const edited = editJson(entry, [key], value);
  // Removing a repeated key uncovers the one before it.
  return value === undefined ? setField(edited, [key, value]) : edited;
}

export function appendEntry(text: string, given: Entry): string {
  const entry = wellFormed(given);
  if (text.trim() === '') return JSON.stringify({ tasks: [entry] }, null, 2);
  const tree = treeOf(text);
  const list = listNode(tree);
  return applySplices(text, list ? memberSplices(text, list, -1, entry) : memberSplices(text, tree, 'tasks', [entry]));
}

export function removeEntry(text: string, index: number): string {
  const list = listNode(treeOf(text));
  return list ? applySplices(text, memberSplices(text, list, index, undefined)) : text;
}
