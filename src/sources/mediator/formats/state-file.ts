/** `state.md`: the mode, among checkpoint lines that belong to the scheduler. */
import { lineAt, shorten } from '../../../model/text.ts';
import { statusWord } from '../../../model/vocabulary.ts';
import { MODES, type Mode } from '../vocabulary.ts';
import { replaceValue, withLines } from './edit-fields.ts';
import type { Field } from './fields.ts';
import type { FileWarning } from './task-file.ts';
import { textOf } from './values.ts';

export interface State {
  mode: Mode | null;
  warnings: FileWarning[];
}

const modeOf = (text: string): Mode | null => MODES.find((mode) => mode === statusWord(text)) ?? null;

const MODE_LINE = /(?<=^|\n)([ \t]{0,40})(?:[-*] )?[*`"]{0,2}mode[*`"]{0,2} ?[:：](?:\*\*(?= ))?([^\r\n]*)/gi;

/** Finds the `mode:` field. Only the least indented lines count, since a checkpoint may hold a `mode:` of its own. */
function modeField(text: string): Field | undefined {
  let field: Field | undefined;
  let depth = Number.POSITIVE_INFINITY;
  for (const { 0: whole, 1: indent = '', 2: rest = '', index } of text.matchAll(MODE_LINE)) {
    if (indent.length > depth) continue;
    const end = index + whole.length;
    const earlier = indent.length === depth ? field : undefined;
    field = { line: 0, start: end - rest.length, rest, below: [], end, earlier };
    depth = indent.length;
  }
  return field && { ...field, line: lineAt(text, field.start) };
}

export function parseState(text: string): State {
  const field = modeField(text);
  const mode = modeOf(textOf(field));
  if (mode || !field) return { mode, warnings: [] };
  const message = `the mode "${shorten(textOf(field), 60)}" is unknown`;
  return { mode, warnings: [{ line: field.line, message, remedy: 'Run `swarmtop mode commander` or `observer`.' }] };
}

export function withMode(text: string, mode: Mode): string {
  const field = modeField(text);
  if (!field) return withLines(text, `mode: ${mode}`);
  return modeOf(textOf(field)) === mode ? text : replaceValue(text, field, mode);
}
