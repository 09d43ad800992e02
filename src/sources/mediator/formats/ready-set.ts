/** The list of ready tasks in `index.md`. It follows its label on the same line, or stands on the lines below it. */
import { lineEndOf } from '../../../model/text.ts';
import type { DependencyResolver } from '../dependencies.ts';
import { cellText } from './index-row.ts';

export const READY_LINE =
  /^([-*>#\s]{0,8}(?:current(?:ly)? |当前 ?)?ready(?:[ _]?(?:set|tasks|now|集合))?[*\s]{0,4}[:：=][*\s]{0,4})(.*)$/i;
const READY_HEADING = /^#{1,6} (?:current(?:ly)? |当前 ?)?ready(?:[ _]?(?:set|tasks|集合))?\s*$/i;

export interface ReadySet {
  ready: readonly string[];
  resolve: DependencyResolver;
}

/** The words of a text that could name a task. */
export const namesIn = (text: string): string[] =>
  [...text.matchAll(/`([^`]+)`|[\p{L}\p{N}][\p{L}\p{N}_.-]*/gu)].map(([whole, quoted]) => quoted ?? whole);

export function withReadySet(text: string, set: ReadySet): string {
  const lines = text.split(/(?<=\n)/);
  for (let at = 0; at < lines.length; at++) {
    const whole = lines[at] ?? '';
    const line = whole.trimEnd();
    const [, label, shown] = READY_LINE.exec(line) ?? [];
    if (shown && !isCurrent(shown, set)) lines[at] = label + inlineList(shown, set) + whole.slice(line.length);
    else if (!shown && (label !== undefined || READY_HEADING.test(line))) replaceBelow(lines, at, set, lineEndOf(text));
  }
  return lines.join('');
}

function replaceBelow(lines: string[], labelAt: number, set: ReadySet, lineEnd: string): void {
  const label = lines[labelAt] ?? '';
  const hasGap = lines[labelAt + 1]?.trim() === '' && holdsOnlyNames(lines[labelAt + 2], set);
  const first = labelAt + (hasGap ? 2 : 1);
  let end = first;
  while (holdsOnlyNames(lines[end], set)) end++;
  const shown = lines.slice(first, end).join('');
  // Prose under a heading is not a list that can be replaced.
  const isProse = shown === '' && !READY_LINE.test(label.trimEnd()) && !/^(?:#|\s*$)/.test(lines[first] ?? '');
  if (isProse || isCurrent(shown, set)) return;
  const bullet = /^\s*[-*] /.exec(shown)?.[0];
  const names = set.ready.length > 0 ? set.ready : ['none'];
  const items = bullet ? names.map((id) => bullet + cellText(id)) : [inlineList(shown || '[', set)];
  lines.splice(first, end - first, (label.endsWith('\n') ? '' : lineEnd) + items.join(lineEnd) + lineEnd);
}

function isCurrent(shown: string, { ready, resolve }: ReadySet): boolean {
  const ids = new Set(namesIn(shown).flatMap((name) => resolve(name) ?? []));
  return ids.size === ready.length && ready.every((id) => ids.has(id));
}

/** The set in the style of what it replaces, whose brackets and comment it keeps. */
function inlineList(shown: string, { ready }: ReadySet): string {
  const names = ready.map(cellText).join(', ');
  const comment = /\s(?:#|<!--).*$/.exec(shown)?.[0] ?? '';
  if (shown[0] === '{') return `{${names}}${comment}`;
  return (shown[0] === '[' || names === '' ? `[${names}]` : names) + comment;
}

function holdsOnlyNames(line: string | undefined, { resolve }: ReadySet): boolean {
  if (line === undefined || !/\S/.test(line) || /^#|\|/.test(line)) return false;
  return namesIn(line).every((name) => resolve(name) || /^(?:none|无|空)$/i.test(name));
}
