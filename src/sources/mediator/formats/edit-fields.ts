/** Edits of a task's file: its fields, its body and the owner's hint. */
import { SwarmError } from '../../../model/errors.ts';
import { escapeControls, lineEndOf, oneLine, printableJson } from '../../../model/text.ts';
import { localTime } from '../../../model/time.ts';
import { type Field, fieldNamed, fieldsNamed, isBlockText } from './fields.ts';
import { parseFrontMatter } from './front-matter.ts';
import { mapOf, type Span, spanOf, textOf } from './values.ts';

const needsNoQuotes = (text: string) => /^[\p{L}\p{N}](?:[\p{L}\p{N} _./()'-]*[\p{L}\p{N}_.)])?$/u.test(text);
/** What a YAML parser would take for a number, a date, a truth value or nothing. */
const NOT_TEXT = /^(?:[\d_.e-]+|0[xob][\da-f_]+|true|false|yes|no|on|off|null|none)$/i;

/** Writes a value so that both swarmtop and a strict YAML parser read it back unchanged. */
export function yamlValue(value: string | number, quote: Span['quote'] = null): string {
  const text = String(value);
  if (quote === "'" && !/[\p{C}\u2028\u2029]/u.test(text)) return `'${text.replaceAll("'", "''")}'`;
  const isPlain = typeof value === 'number' || (needsNoQuotes(text) && !NOT_TEXT.test(text));
  return isPlain && quote === null ? text : printableJson(text);
}

/**
 * Replaces a field's value, and keeps its quotes, its comment and its spacing. A repeated key is changed everywhere.
 */
export function replaceValue(text: string, last: Field, value: string | number): string {
  let edited = text;
  for (let field: Field | undefined = last; field; field = field.earlier) {
    if (textOf(field) === String(value)) continue;
    const { start, end, quote } = spanOf(field.rest);
    const lineEnd = field.start + field.rest.length;
    const comment = isBlockText(field) ? '' : edited.slice(field.start + end, lineEnd);
    const before = edited.slice(0, field.start + start) + (start === 0 ? ' ' : '');
    edited = before + yamlValue(value, quote) + comment + edited.slice(field.end);
  }
  return edited;
}

/** Sets fields of the front matter, under the names that the file uses. One that is missing is added at its end. */
export function setFields(text: string, values: Record<string, string | number | undefined>): string {
  let edited = text;
  for (const [key, value] of Object.entries(values)) {
    if (value === undefined) continue;
    const { byKey, end } = parseFrontMatter(edited);
    const field = fieldNamed(byKey, key);
    edited = field
      ? replaceValue(edited, field, value)
      : `${edited.slice(0, end)}${key}: ${yamlValue(value)}${lineEndOf(edited)}${edited.slice(end)}`;
  }
  return edited;
}

export const yamlList = (values: readonly string[]): string =>
  `[${values.map((value) => yamlValue(value)).join(', ')}]`;

/** Sets a list under the name that the file uses, and empties any other field that is read for the same key. */
export function setList(text: string, key: 'depends_on' | 'outputs', values: readonly string[]): string {
  const { byKey, end } = parseFrontMatter(text);
  const fields = fieldsNamed(byKey, key);
  if (fields.length === 0)
    return `${text.slice(0, end)}${key}: ${yamlList(values)}${lineEndOf(text)}${text.slice(end)}`;
  const lastFirst = fields.toSorted((a, b) => b.start - a.start);
  return lastFirst.reduce((edited, field) => {
    const comment = field.rest.slice(spanOf(field.rest, true).end);
    const list = yamlList(field === fields[0] ? values : []);
    return `${edited.slice(0, field.start)} ${list}${comment}${edited.slice(field.end)}`;
  }, text);
}

/** What a worker says of its work. The plugin's merger collects the outputs, and judges the result by the gates. */
export interface WorkReport {
  outputs?: string[];
  gate?: string;
  'gate-note'?: string;
}

export function withReport(text: string, { outputs, gate, 'gate-note': note }: WorkReport): string {
  const listed = outputs ? setList(text, 'outputs', outputs.map(oneLine).filter(Boolean)) : text;
  if (gate === undefined && note !== undefined) throw new SwarmError('usage', '--gate-note goes with --gate.');
  return gate === undefined ? listed : setGate(listed, gate, note === undefined ? [] : [note]);
}

/** The gate is written as a block, whatever form it had. Its other fields stay. */
function setGate(text: string, status: string, notes: readonly string[]): string {
  const { byKey, end } = parseFrontMatter(text);
  const eol = lineEndOf(text);
  const field = byKey.get('quality_gate');
  const others = [...mapOf(field)].filter(([key]) => key !== 'status' && key !== 'notes');
  const kept = others.flatMap(([key, { rest, below }]) => [`  ${key}:${rest}`, ...below.map((line) => `  ${line}`)]);
  const block = ['', `  status: ${status}`, `  notes: ${yamlList(notes)}`, ...kept].join(eol);
  if (!field) return `${text.slice(0, end)}quality_gate:${block}${eol}${text.slice(end)}`;
  const comment = field.rest.slice(spanOf(field.rest).end).trimEnd();
  return text.slice(0, field.start) + comment + block + text.slice(field.end);
}

/** A description as it is stored: with no control character, and no space around it. */
export const cleanBody = (body: string): string => escapeControls(body).trim();

/** Replaces everything below the front matter. */
export function setBody(text: string, body: string): string {
  return withLines(
    text.slice(0, parseFrontMatter(text).bodyStart),
    '',
    cleanBody(body).replaceAll('\n', lineEndOf(text)),
  );
}

/** Adds lines at the end of a file, in the file's own line ends. */
export function withLines(text: string, ...lines: string[]): string {
  const eol = lineEndOf(text);
  return `${text}${text === '' || text.endsWith('\n') ? '' : eol}${lines.join(eol)}${eol}`;
}

// The owner's hint at the end of a task's body.

const HEADING = '## Hint from the owner';

/** Appends a hint. Each line is quoted, so that none can start a heading or a block of fields. */
export function withHint(text: string, hint: string, now: number): string {
  const quoted = `> ${escapeControls(hint.trim()).replaceAll('\n', `${lineEndOf(text)}> `)}`;
  return withLines(text, '', `${HEADING} (${localTime(now)})`, quoted);
}

/** What `withHint` has just added to `text`. */
export const lastHint = (text: string): string => text.slice(text.lastIndexOf(lineEndOf(text) + HEADING));
