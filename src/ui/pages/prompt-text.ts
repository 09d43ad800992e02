/** Lays a prompt out, and keeps count of how much of it has been on screen. */
import { memoizeLast } from '../../model/memoize.ts';
import type { Size } from '../state/geometry.ts';
import type { AnswersField, Field, Prompt, PromptPart } from '../state/mode.ts';
import type { DrawnPrompt } from '../state/store.ts';
import { lineRanges } from '../state/text-field.ts';
import { type Document, joinDocuments, type Viewport, viewportOf } from '../text/document.ts';
import { bold, clip, gap, type Line, lineWidth, muted, plainLines, span, wrap } from '../text/line.ts';
import { parseDiff } from '../text/parse-diff.ts';
import {
  choiceLines,
  hasSeveralQuestions,
  questionLines,
  REQUEST_VERBS,
  requestLines,
  verbatimLines,
} from '../text/requests.ts';
import { diffDocument } from './diff.ts';

export interface PromptText {
  /** The width of the text inside the border. */
  width: number;
  /** Everything but the fields and the error. It scrolls, and all of it must be drawn before the prompt is accepted. */
  body: Viewport;
  error: Line[];
  /** The fields that show: none while the prompt only confirms. */
  fields: readonly Field[];
  /** How many lines the fields may take. */
  fieldRows: number;
  /** Whether there is room for a blank line between the parts. */
  isSpacious: boolean;
}

const WIDEST = 160;
const MOST_ERROR_LINES = 4;
/** The fields leave the body at least this many lines. */
const LEAST_BODY_LINES = 4;
/** How much of a request is repeated where it is only denied, or has been read at the stage before. */
const REMINDER_LINES = 6;
/** On a screen smaller than this, a prompt's words cannot be read. */
const READABLE = { width: 20, height: 5 };

export function promptText(prompt: Prompt, size: Size): PromptText {
  const width = Math.max(4, Math.min(WIDEST, size.width - 4));
  // The border takes two lines. A screen that can spare it also keeps its header.
  const height = Math.max(1, size.height - (size.height < 16 ? 2 : 3));
  const { title, parts, leftOut, offeredFields, operation, stage } = prompt;
  const isConfirming = stage === 'confirm';
  const isLoneDenial = operation.type === 'action' && operation.action.settles === 'denies' && parts.length === 1;
  const isReminder = isLoneDenial || (isConfirming && offeredFields.length > 0);
  const fields = isConfirming ? [] : prompt.fields;
  const offered = isConfirming ? NO_FIELDS : offeredFields;
  const { document, fieldsWant } = layOut(title, parts, leftOut, offered, isReminder, width, height);

  const mostErrorLines = Math.min(MOST_ERROR_LINES, height - fieldsWant - Math.min(2, document.length));
  const error = shorten(prompt.error ? plainLines(prompt.error, width, 'warn') : [], mostErrorLines, width);
  const room = height - error.length;
  const bodyRoom = Math.max(1, room - fieldsWant);
  // A body that does not fit gives up one line to say so.
  const body = viewportOf(document, document.length > bodyRoom ? bodyRoom - 1 : document.length, prompt.top);
  const left = room - Math.min(document.length, bodyRoom);
  const isSpacious = left >= fieldsWant + 4;
  return { width, body, error, fields, isSpacious, fieldRows: Math.max(1, left - (isSpacious ? 2 : 0)) };
}

/** How many of the body's lines have been drawn. A resize breaks them elsewhere, so the count starts again unless all were. */
export function linesDrawn(drawn: DrawnPrompt | null, { id }: Prompt, document: Document): number {
  if (drawn?.id !== id) return 0;
  if (drawn.lines >= drawn.document.length) return document.length;
  return drawn.document === document ? drawn.lines : 0;
}

/** What will have been drawn once the prompt is drawn as it is now. Lines after a gap do not count. */
export function afterDrawing(drawn: DrawnPrompt | null, prompt: Prompt, size: Size): DrawnPrompt | null {
  if (size.width < READABLE.width || size.height < READABLE.height) return null;
  const { document, top, rows } = promptText(prompt, size).body;
  const before = linesDrawn(drawn, prompt, document);
  return { id: prompt.id, document, lines: top > before ? before : Math.max(before, top + rows) };
}

const NO_FIELDS: readonly Field[] = [];

/** A title or fields that the screen would cut are repeated in the body, which can be paged through. */
const layOut = memoizeLast(
  (
    title: string,
    parts: Prompt['parts'],
    leftOut: Prompt['leftOut'],
    fields: readonly Field[],
    isReminder: boolean,
    width: number,
    height: number,
  ) => {
    const text = joinDocuments([
      lineWidth([bold(title)]) > width - 2 ? wrap([bold(title)], width) : [],
      leftOut.flatMap((reason) => plainLines(`Left out: ${reason}`, width, 'warn')),
      ...parts.flatMap((part) => [
        partLines(part, isReminder, width),
        // A diff is read at the stage that accepts it, and not also while a field is edited.
        part.diff && fields.length === 0
          ? diffDocument(parseDiff(part.diff.text), { ...part.diff, summary: '' }, width)
          : [],
      ]),
      fields.flatMap((field) => (field.kind === 'answers' ? questionHeading(field, width) : [])),
    ]);
    const wanted = fields.reduce((sum, field) => sum + linesWanted(field, width - labelWidthOf(fields), width), 0);
    const fits = wanted <= height - 1 - Math.min(text.length, LEAST_BODY_LINES);
    const values = fits ? [] : fields.flatMap((field) => valueLines(field, width));
    return {
      document: joinDocuments([text, values]),
      fieldsWant: fits ? wanted : Math.min(wanted, Math.floor(height / 2)),
    };
  },
);

function partLines({ names, effect, request, quoted }: PromptPart, isReminder: boolean, width: number): Line[] {
  const quotation = quoted ? verbatimLines(quoted, width, () => 'accent') : [];
  if (!request) {
    const [first = '', ...rest] = effect.split('\n');
    const lead = names.length > 0 ? wrap([bold(`${names.join(', ')}  `), span(first)], width) : [];
    const words = names.length > 0 ? rest.join('\n') : effect;
    return [...lead, ...(words === '' ? [] : plainLines(words, width)), ...quotation];
  }
  const verb = REQUEST_VERBS[request.type].toLowerCase();
  const heading =
    names.length > 1
      ? [...names.flatMap((name) => wrap([bold(name)], width)), ...wrap([muted(`Each ${verb}`)], width)]
      : wrap([bold(names.join('')), muted(` ${verb}`)], width);
  // Several questions are shown one at a time, each with its choices.
  const whole = hasSeveralQuestions(request) ? [] : requestLines(request, width);
  const hidden = isReminder ? whole.length - REMINDER_LINES : 0;
  const asked = hidden > 1 ? [...whole.slice(0, REMINDER_LINES), [muted(`  and ${hidden} more lines`)]] : whole;
  return [...(effect === '' ? [] : plainLines(effect, width)), ...heading, ...asked, ...quotation];
}

export const currentQuestion = ({ questions, answers }: AnswersField) =>
  questions[Math.min(answers.length, questions.length - 1)];

function questionHeading(field: AnswersField, width: number): Line[] {
  const { questions, answers } = field;
  const number = `${answers.length + 1} of ${questions.length}  `;
  return questions.length > 1 ? wrap([muted(number), bold(currentQuestion(field)?.text ?? '')], width) : [];
}

export const labelWidthOf = (fields: readonly Field[]): number =>
  Math.max(0, ...fields.map(({ input }) => input.name.length)) + 2;

/** How many lines a field takes when it shows its whole value. */
export function linesWanted(field: Field, valueWidth: number, width: number): number {
  if (field.kind === 'text') return lineRanges(field.text.value, valueWidth).length;
  if (field.kind === 'choice') return Math.min(3, field.choices.length);
  const question = currentQuestion(field);
  return question ? choiceLines(question, field, width).flat().length + Number(question.freeText) : 0;
}

function valueLines(field: Field, width: number): Line[] {
  if (field.kind === 'answers') {
    const question = currentQuestion(field);
    return question ? questionLines({ ...question, text: '' }, width) : [];
  }
  const value = field.kind === 'text' ? field.text.value : field.choices[field.index]?.value;
  return value ? plainLines(`${field.input.name}: ${value}`, width) : [];
}

/** At most `most` lines, the last of which ends in an ellipsis if any were left out. */
export function shorten(lines: Line[], most: number, width: number): Line[] {
  const kept = Math.max(1, most);
  if (lines.length <= kept) return lines;
  const rest = lines.slice(kept - 1).flatMap((line) => [...line, gap(1)]);
  return [...lines.slice(0, kept - 1), clip(rest, width)];
}
