/** Checks what someone wants to put on the board, before the board is looked at. */

import { type Refusal, refuse, refuseAsUsageError } from '../../../model/plan.ts';
import { secretIn } from '../../../model/secrets.ts';
import { escapeControls, oneLine, shorten } from '../../../model/text.ts';
import { localTime, parseTime } from '../../../model/time.ts';
import { flag, longText, optional, text } from '../../inputs.ts';
import type { MessageContent } from '../formats/board.ts';
import { roleOf } from '../roles.ts';
import { BOARD_FOLDER, BOARD_LIMITS, CORE_FIELDS, OPTIONAL_FIELDS } from '../rules.ts';

export const SUMMARY_INPUT = longText(`the message, in at most ${BOARD_LIMITS.summary} characters`);

/** The inputs that `add` and `reply` both may have. */
export const OPTIONAL_INPUTS = {
  files: optional(text('the paths concerned')),
  verify: optional(text('a command that checks the work')),
  need: optional(text('what the receiver should do')),
  risk: optional(text('what could go wrong')),
  decision: optional(text('what was decided')),
  detail: optional(text('a file that says more: docs/bbs/<topic>.md')),
  date: optional(text('YYYY-MM-DD (default: today)')),
  overflow: flag('keep a long summary whole, in a new detail file'),
};

type DraftInputs = Record<string, unknown> & { summary: string; date?: string; overflow?: boolean };

export interface Draft extends MessageContent {
  /** YYYY-MM-DD. */
  date: string;
  /** The text as it was typed, where the summary cannot hold it. */
  whole: string | null;
}

/** lite-team sets no limit on these; ours keeps a pasted log off the board. */
const MOST_IN_FIELD = 2000;

const flagOf = (key: string) => key.replace('_', '-');

export function draftOf(inputs: DraftInputs, now: number): Draft | Refusal {
  const given = (key: string) => oneLine(String(inputs[flagOf(key)] ?? ''));
  for (const key of [...CORE_FIELDS.slice(1), ...OPTIONAL_FIELDS]) {
    const isSummary = key === 'summary';
    const refusal =
      secretRefusal(key, given(key)) ?? (isSummary ? null : lengthRefusal(key, given(key), MOST_IN_FIELD));
    if (refusal) return refusal;
  }
  const empty = CORE_FIELDS.slice(1).find((key) => given(key) === '');
  if (empty) return refuseAsUsageError(`The ${empty} field has no text in it.`);
  const date = dateOf(inputs.date, now);
  if (typeof date !== 'string') return date;

  const summary = given('summary');
  const tooLong = lengthRefusal('summary', summary, BOARD_LIMITS.summary);
  const mayOverflow = inputs.overflow === true && given('detail') === '';
  if (tooLong && !mayOverflow) {
    return refuse(`${tooLong.refusal} Put the rest in ${BOARD_FOLDER}/<topic>.md and name it with --detail.`);
  }
  const typed = escapeControls(inputs.summary.replace(/\r\n?/g, '\n')).trim();
  return {
    from: roleOf(given('from')),
    to: roleOf(given('to')),
    type: given('type'),
    summary: shorten(summary, BOARD_LIMITS.summary),
    fields: Object.fromEntries(OPTIONAL_FIELDS.filter(given).map((key) => [key, given(key)])),
    date,
    whole: mayOverflow && (tooLong || typed.includes('\n')) ? typed : null,
  };
}

export function secretRefusal(key: string, value: string): Refusal | null {
  const secret = secretIn(value);
  const remedy = 'Say where it is kept instead. Nothing was written.';
  return secret === null ? null : refuse(`The ${key} field holds what looks like ${secret}, a secret. ${remedy}`);
}

export function lengthRefusal(key: string, value: string, most: number): Refusal | null {
  const { length } = [...value];
  return length > most ? refuse(`The ${key} field has ${length} characters, and the limit is ${most}.`) : null;
}

export function dateOf(given: string | undefined, now: number): string | Refusal {
  const date = given?.trim() ?? localTime(now, 'yyyy-MM-dd');
  const isDate = /^\d{4}-\d\d-\d\d$/.test(date) && parseTime(date) !== null;
  return isDate ? date : refuseAsUsageError('--date must be a day that exists, written YYYY-MM-DD.');
}
