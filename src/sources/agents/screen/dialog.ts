/** A request as a screen shows it, together with what is needed to answer it by keys. */
import type { AgentRequest, RequestChoice } from '../../../model/agent-request.ts';
import { oneLine, shorten } from '../../../model/text.ts';
import type { Excerpt } from '../transcripts/format.ts';
import { joinWrapped } from './lines.ts';
import type { MenuRow } from './menu.ts';

// What a choice does, known by its words.

/** Only these whole labels allow once. Any other yes may do more than that, and so it counts as widening. */
const ALLOWS_ONCE = new RegExp(
  `^(?:${[
    '(?:yes|y|ok|allow|approve|accept|proceed|run)(?:,? (?:allow |run )?(?:once|(?:just )?this (?:once|time)))?',
    'yes, (?:proceed|continue|go ahead|run it|implement this plan|manually (?:approve|accept) edits)',
  ].join('|')})[.!]?$`,
  'i',
);
const AGREES = /^(?:yes|ok|allow|always|approve|accept|proceed|run|trust|auto|grant|enable|bypass)\b/i;
const REFUSES = /^(?:no|n|deny|reject|decline|cancel|abort|quit|exit|don['’]t|do not)(?![\w-])/i;
/** Words that say that a choice outlasts this request. */
const LASTS =
  /\b(?:always|never ask|ask(?:ing)? again|remember|session|from now on|future|permanent(?:ly)?|auto[- ](?:mode|accept|approve))\b/i;

/** The key that a program prints after a label, as in `Yes, proceed (y)`. */
const SHORTCUT = / \((?:[a-z]|esc|tab|enter|shift\+tab)\)$/i;

export const withoutShortcut = (label: string): string => label.replace(SHORTCUT, '');

export function effectOf(label: string, description = ''): RequestChoice['effect'] {
  const lasts = LASTS.test(`${label} ${description}`);
  if (REFUSES.test(label)) return lasts ? 'other' : 'deny';
  if (lasts) return 'widen';
  if (ALLOWS_ONCE.test(label)) return 'allow';
  return AGREES.test(label) ? 'widen' : 'other';
}

export interface DialogRow extends RequestChoice {
  number: number | null;
  marked: boolean;
  /** A `field` takes the owner's own words, and a `button` ends a multiple choice. Neither is listed as a choice. */
  role: 'choice' | 'field' | 'button';
  /** Whether its check box is ticked. It is missing from a row that has no check box. */
  ticked?: boolean;
  /** The keys that pick it, where its number does not. */
  keys?: string;
  /** How to attach words to it: Tab or Enter opens a text field, or the cursor arriving on it does. */
  opensField?: 'tab' | 'enter' | 'cursor';
}

export interface Dialog {
  request: AgentRequest;
  rows: DialogRow[];
  /** How it takes an answer: from a menu, or as a line that is typed after a prompt such as `[y/N]`. */
  input: 'menu' | 'line';
  /** The text in the field that has the keyboard, or `null` when keys go to the menu. */
  field: string | null;
  /** For a page of a set of questions: what all pages of the set share, and how many questions are unanswered. */
  form?: { id: string; open: number; isReview: boolean };
  /** Set where a digit only moves the cursor, although the program's other menus act on one. */
  needsEnter?: boolean;
  /** Set where the choices are buttons side by side. */
  isHorizontal?: boolean;
  /** For check boxes with no button under them: the key that ticks the marked one, if no digit does, and the key that goes on. */
  checkBoxes?: { toggle?: string; submit: string };
  /** Set for a page that follows a denial, which takes effect only with Enter there. Its field takes a note. */
  confirmsDenial?: boolean;
  /** Why keys cannot answer it now, as a clause. */
  blocked?: string;
  /** What it shows of the tool call that it is about. A dialog without this is never matched to a call. */
  excerpt?: Excerpt;
  rule: string;
  evidence: string;
}

const SUMMARY_LENGTH = 160;

export const summaryOf = (text: string): string => shorten(oneLine(text), SUMMARY_LENGTH);

/** Only the first line, because lines that are joined would read as another command. */
export const commandSummary = (command: string): string => `Run ${command.replace(/\n.*/s, ' …')}`;

/** A row of a menu that the program wrote itself, so that its words tell its effect. */
export function permissionRow(row: MenuRow, label = joinWrapped([row.text, ...row.below]), about = ''): DialogRow {
  const bare = withoutShortcut(label);
  const described = about === '' ? {} : { description: about };
  return {
    number: row.number,
    marked: row.marked,
    role: 'choice',
    label: bare,
    effect: effectOf(bare, about),
    ...described,
  };
}

/** A row of a question. The model wrote its words, so they allow and deny nothing. */
export function answerRow(row: MenuRow, label = row.text, about = joinWrapped(row.below)): DialogRow {
  const [box = '', tick] = /^\[(.)\] +/.exec(label) ?? [];
  return {
    number: row.number,
    marked: row.marked,
    role: 'choice',
    label: label.slice(box.length),
    effect: 'other',
    ...(about === '' ? {} : { description: about }),
    ...(tick === undefined ? {} : { ticked: tick !== ' ' }),
  };
}

export const choiceRows = (rows: readonly DialogRow[]): DialogRow[] => rows.filter((row) => row.role === 'choice');

function choicesOf(rows: readonly DialogRow[]): RequestChoice[] {
  // In a list that has scrolled, a choice's position would not be its number.
  if ((rows[0]?.number ?? 1) > 1) return [];
  return choiceRows(rows).map(({ label, effect, description }) => ({
    label,
    effect,
    ...(description && { description }),
  }));
}

type Subject = Pick<AgentRequest, 'type' | 'summary' | 'text' | 'partial' | 'questions'>;

export function menuDialog(rule: string, { partial, ...subject }: Subject, rows: DialogRow[]): Dialog {
  const request = { ...subject, summary: summaryOf(subject.summary), choices: choicesOf(rows) };
  const evidence = rows.map((row) => `${row.number === null ? '-' : `${row.number}.`} ${row.label}`).join('\n');
  return { request: partial ? { ...request, partial } : request, rows, input: 'menu', field: null, rule, evidence };
}

interface QuestionPage {
  text: string;
  rows: DialogRow[];
  /** What the screen calls the unanswered questions on the other pages. */
  later: string[];
  formId: string;
  freeText: boolean;
  partial?: boolean;
}

/** The request is the one question on this page. Each later one becomes a request of its own once it is shown. */
export function questionDialog(rule: string, { text, rows, later, formId, freeText, partial }: QuestionPage): Dialog {
  const multiple = rows.some((row) => row.ticked !== undefined);
  const questions = [{ text, choices: choicesOf(rows), multiple, freeText }];
  const whole = later.length === 0 ? text : `${text}\n\nStill to come: ${later.join(', ')}`;
  return {
    ...menuDialog(rule, { type: 'question', summary: text, text: whole, questions, partial }, rows),
    form: { id: formId, open: later.length + 1, isReview: false },
    excerpt: { type: 'question', parts: [text] },
  };
}

/** The last page of a set of questions, whose first row submits the answers. */
export function reviewDialog(
  rule: string,
  text: string,
  rows: DialogRow[],
  form: { id: string; open: number },
): Dialog {
  return {
    ...menuDialog(rule, { type: 'question', summary: 'Submit the answers?', text }, rows),
    form: { ...form, isReview: true },
  };
}

/** The type of a dialog that has no layout of its own, from the program's words in it. */
export function requestTypeFromWords(text: string): AgentRequest['type'] {
  if (/\btrust\b.{0,40}\b(folder|director|files|workspace)/is.test(text)) return 'trust';
  if (/\b(usage|rate|session|spend) limit|limit (reached|to reset)|allowance|quota|credits\b/i.test(text))
    return 'limit';
  if (/\b(bash|shell)\b|\bcommand\b.*\?/i.test(text)) return 'command';
  if (/\b(edit|create|write) file|\b(edits?|this change)\b.*\?/i.test(text)) return 'edit';
  return /\bplan(ning)?\b/i.test(text) ? 'plan' : 'other';
}

/** The line of a dialog that says what it is about: its last question, or else its first line. */
export function headline(text: string): string {
  const lines = text.split('\n').filter(Boolean);
  const question = lines.findLast((line) => /[?？]$/.test(line));
  return question ?? /^.*[?？](?= )/m.exec(text)?.[0] ?? lines[0] ?? 'A choice';
}
