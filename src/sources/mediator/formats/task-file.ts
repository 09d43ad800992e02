import { ParseError } from '../../../model/errors.ts';
import type { Problem } from '../../../model/snapshot.ts';
import { shorten } from '../../../model/text.ts';
import { statusWord } from '../../../model/vocabulary.ts';
import { stemOf } from '../layout.ts';
import { type Field, fieldNamed, fieldsNamed, isBlockText } from './fields.ts';
import { type FrontMatter, parseFrontMatter } from './front-matter.ts';
import { STATUSES, type Status, statusOf } from './status.ts';
import { listOf, mapOf, textOf } from './values.ts';

export type FileWarning = Pick<Problem, 'line' | 'message' | 'remedy'>;

export interface TaskFile {
  path: string;
  id: string;
  /** Its `task_id`, by which other tasks may name it. */
  alias: string | null;
  title: string;
  owner: string | null;
  /** The status, or `null` if it is unknown. `written` has the word as the file spells it. */
  status: Status | null;
  written: string;
  attempts: number;
  /** The dependencies as the file names them, which may be by number alone. */
  dependsOn: string[];
  outputs: string[];
  nextSteps: string[];
  gate: { status: string; notes: string[] };
  body: string;
  warnings: FileWarning[];
}

const NOTHING = /^(?:none|n\/a|-|—|无)?$/i;

export function parseTaskFile(text: string, path: string): TaskFile {
  const matter = parseFrontMatter(text);
  const { byKey } = matter;
  const field = (key: string) => fieldNamed(byKey, key);
  if (!byKey.has('id') && !byKey.has('title') && !field('status')) {
    throw new ParseError(1, 'the front matter has no id, title or status', 'Put it at the top of the file.');
  }
  const id = textOf(byKey.get('id')).trim() || stemOf(path);
  const owner = textOf(field('owner')).replace(/^@/, '');
  const written = textOf(field('status'));
  const status = statusOf(written);
  const attempts = /^\d{1,9}(?!\d)|^$/.exec(textOf(field('attempts')));
  // A dependency counts under any of its names, since missing one would start the task too early.
  const depends = ([] as string[]).concat(...fieldsNamed(byKey, 'depends_on').map((each) => listOf(each)));
  return {
    path,
    id,
    alias: textOf(byKey.get('task_id')) || null,
    title: textOf(field('title'), true) || (/^#+ +(\S.*)/m.exec(text)?.[1] ?? id),
    owner: NOTHING.test(owner) ? null : owner,
    status,
    written,
    attempts: Number(attempts?.[0] ?? 0),
    dependsOn: depends.filter((name) => !NOTHING.test(name)),
    outputs: listOf(field('outputs')),
    nextSteps: listOf(byKey.get('next_steps'), true),
    gate: gateOf(byKey.get('quality_gate')),
    body: text.slice(matter.bodyStart).trim().replaceAll('\r\n', '\n'),
    warnings: warningsOf(matter, status, attempts !== null),
  };
}

function gateOf(field: Field | undefined): TaskFile['gate'] {
  const gate = mapOf(field);
  const word = statusWord(textOf(gate.size > 0 ? gate.get('status') : field));
  return { status: statusOf(word) === 'failed' ? 'failed' : word, notes: notesOf(gate.get('notes')) };
}

/** A block of text, such as a test's output, is one note that keeps its lines. */
function notesOf(field: Field | undefined): string[] {
  if (!field || !isBlockText(field) || field.below.length === 0) return listOf(field, true);
  const indent = Math.min(...field.below.slice(0, 1000).map((line) => line.search(/\S/)));
  return [field.below.map((line) => line.slice(Math.min(indent, line.search(/\S/)))).join('\n')];
}

function warningsOf({ byKey, strays }: FrontMatter, status: Status | null, hasCount: boolean): FileWarning[] {
  const warnings: FileWarning[] = [];
  const add = (line: number, message: string, remedy: string) => warnings.push({ line, message, remedy });
  const field = fieldNamed(byKey, 'status');
  if (status === null) {
    const word = shorten(textOf(field), 60);
    const message = word ? `the status "${word}" is unknown` : 'the task has no status';
    add(field?.line ?? 1, message, `Set status to one of ${STATUSES.join(', ')}.`);
  }
  if (field?.earlier && statusOf(textOf(field.earlier)) !== status) {
    add(field.line, `the status is also given on line ${field.earlier.line}; this one counts`, 'Remove one.');
  }
  if (!hasCount)
    add(fieldNamed(byKey, 'attempts')?.line ?? 1, 'attempts is not a count; it reads as 0', 'Write a number.');
  if (strays[0] !== undefined) add(strays[0], 'this line is no field, and is not read', 'Write it as key: value.');
  return warnings;
}
