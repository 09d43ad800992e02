/**
 * Edits that touch only the value's own bytes. jsonc-parser's `modify` either reformats the whole line or
 * leaves new members unindented, so new members here copy the layout of their neighbours.
 */
import { createScanner, findNodeAtLocation, type JSONPath, type Node } from 'jsonc-parser';
import { lineEndOf } from '../model/text.ts';
import { parseJsonTree } from './json.ts';

export interface Splice {
  start: number;
  end: number;
  text: string;
}

const endOf = (node: Node) => node.offset + node.length;

/** Sets a member of an object or array, or removes it if `value` is `undefined`. Index -1 appends. */
export function editJson(text: string, path: JSONPath, value: unknown): string {
  const parent = findNodeAtLocation(parseJsonTree(text), path.slice(0, -1));
  const key = path.at(-1);
  if (!parent?.children || key === undefined) throw new Error(`no object or array holds ${path.join('.')}`);
  return applySplices(text, memberSplices(text, parent, key, value));
}

/** For many edits from one parse. Splices for different parents never overlap. */
export function memberSplices(text: string, parent: Node, key: string | number, value: unknown): Splice[] {
  const members = parent.children ?? [];
  // The last of two equal keys is the one that parsers keep.
  const member = typeof key === 'number' ? members[key] : members.findLast((node) => node.children?.[0]?.value === key);
  if (value === undefined) return member ? removal(text, parent, member) : [];
  if (!member) return insertion(text, parent, typeof key === 'number' ? null : key, value);
  const old = member.type === 'property' ? (member.children?.[1] ?? member) : member;
  const spread = /\n/.test(text.slice(old.offset, endOf(old)));
  return [
    { start: old.offset, end: endOf(old), text: render(text, value, spread ? indentAt(text, member.offset) : null) },
  ];
}

export function applySplices(text: string, splices: readonly Splice[]): string {
  let result = '';
  let at = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(at, splice.start) + splice.text;
    at = splice.end;
  }
  return result + text.slice(at);
}

function insertion(text: string, parent: Node, key: string | null, value: unknown): Splice[] {
  const last = parent.children?.at(-1);
  const eol = lineEndOf(text);
  const name = key === null ? '' : `${JSON.stringify(key)}:${/":\S/.test(text.slice(0, 200)) ? '' : ' '}`;
  if (!last) return [firstMember(text, parent, name, value)];
  const ownLine = startsLine(text, last.offset);
  const indent = indentAt(text, last.offset);
  const spread = ownLine && (key !== null || /\n/.test(text.slice(last.offset, endOf(last))));
  const member = name + render(text, value, spread ? indent : null);
  const end = endOf(last);
  if (!ownLine) return [{ start: end, end, text: `,${text[last.offset - 1] === ',' ? '' : ' '}${member}` }];
  // A comment after the last member stays on that member's line.
  const comma = commaAfter(text, last);
  const from = comma === null ? end : comma + 1;
  const at = from + (/^[ \t]*\/\/[^\r\n]*/.exec(text.slice(from, from + 4096))?.[0].length ?? 0);
  const added = { start: at, end: at, text: `${eol}${indent}${member}${comma === null ? '' : ','}` };
  return comma === null ? [{ start: end, end, text: ',' }, added] : [added];
}

function firstMember(text: string, parent: Node, name: string, value: unknown): Splice {
  const eol = lineEndOf(text);
  const outer = indentAt(text, parent.offset);
  const inner = outer + indentUnit(text);
  const start = parent.offset + 1;
  const close = text.slice(start, endOf(parent) - 1).includes('\n') ? '' : eol + outer;
  return { start, end: start, text: `${eol}${inner}${name}${render(text, value, inner)}${close}` };
}

function removal(text: string, parent: Node, member: Node): Splice[] {
  const previous = parent.children?.[parent.children.indexOf(member) - 1];
  const comma = commaAfter(text, member);
  let start = member.offset;
  while (/\s/.test(text[start - 1] ?? '')) start--;
  const gap = text.slice(previous ? endOf(previous) : parent.offset + 1, start);
  // The line end after a `//` comment is what ends that comment.
  const afterComment = /^\/\//.test(gap.match(/\/\/[^\n]*|\/\*.*?\*\/|,/gs)?.at(-1) ?? '');
  if (afterComment && !/^,?[ \t]*\r?\n/.test(text.slice(endOf(member), endOf(member) + 80))) start = member.offset;
  const own = { start, end: endOf(member), text: '' };
  const spare = comma ?? (previous ? commaAfter(text, previous) : null);
  return spare === null ? [own] : [own, { start: spare, end: spare + 1, text: '' }];
}

function commaAfter(text: string, node: Node): number | null {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : null;
}

/** On one line when `indent` is `null`. */
function render(text: string, value: unknown, indent: string | null): string {
  if (indent !== null) return JSON.stringify(value, null, indentUnit(text)).replaceAll('\n', lineEndOf(text) + indent);
  return JSON.stringify(value, null, 1).replace(/,\n */g, ', ').replace(/\n */g, '');
}

const linePrefix = (text: string, offset: number) => text.slice(text.lastIndexOf('\n', offset) + 1, offset);
const startsLine = (text: string, offset: number) => /^[ \t]*$/.test(linePrefix(text, offset));
const indentAt = (text: string, offset: number) => /^[ \t]*/.exec(linePrefix(text, offset))?.[0] ?? '';
const indentUnit = (text: string) => /^[ \t]+(?=\S)/m.exec(text)?.[0] ?? '  ';
