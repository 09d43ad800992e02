/** Shares the screen's height between a prompt's effect, its fields and its error. */
import type { Size } from '../state/geometry.ts';
import type { Field, Prompt, ShownRequest } from '../state/mode.ts';
import { type Viewport, viewportOf } from '../text/document.ts';
import { bold, clip, gap, type Line, muted, plainLines, wrap } from '../text/line.ts';
import { REQUEST_VERBS, requestLines } from '../text/requests.ts';

export interface PromptText {
  /** The width of the text inside the border. */
  width: number;
  effect: Viewport;
  /** Whether the key that would accept the prompt shows its next page instead. */
  mustReadOn: boolean;
  error: Line[];
  /** The fields that show: none while the prompt only confirms. */
  fields: readonly Field[];
  /** How many lines the fields may take. */
  fieldRows: number;
  /** Whether there is room for a blank line between the parts. */
  isSpacious: boolean;
}

const WIDEST = 120;
const MOST_ERROR_LINES = 4;
const MOST_FIELD_LINES = 14;

export function promptText(prompt: Prompt, size: Size): PromptText {
  const width = Math.max(4, Math.min(WIDEST, size.width - 4));
  // The border takes two lines. A screen that can spare it also keeps its header.
  const height = Math.max(1, size.height - (size.height < 16 ? 2 : 3));
  const fields = prompt.stage === 'confirm' ? [] : prompt.fields;
  const error = shorten(
    prompt.error ? plainLines(prompt.error, width, 'warn') : [],
    Math.min(MOST_ERROR_LINES, height - 2),
    width,
  );
  const requests = prompt.requests.flatMap((shown) => shownRequestLines(shown, width));
  const lines = [...(prompt.effect === '' ? [] : plainLines(prompt.effect, width)), ...requests];

  const room = height - error.length;
  const fieldsWant = fields.reduce((sum, field) => sum + leastLinesOf(field), 0);
  const effectRoom = Math.max(1, room - Math.min(fieldsWant, Math.ceil(room / 2)));
  // An effect that does not fit gives up one line to say so.
  const effect = viewportOf(lines, lines.length > effectRoom ? effectRoom - 1 : lines.length, prompt.top);
  const left = room - Math.min(lines.length, effectRoom);
  const isSpacious = left >= fieldsWant + 4;
  return {
    width,
    effect,
    mustReadOn: effect.top + effect.rows < lines.length && mustBeReadWhole(prompt),
    error,
    fields,
    isSpacious,
    fieldRows: Math.max(1, Math.min(MOST_FIELD_LINES, left - (isSpacious ? 2 : 0))),
  };
}

/** The end of a command can do anything, so it is seen before it is allowed. So is every request of a batch. */
function mustBeReadWhole({ requests, operation, stage }: Prompt): boolean {
  const isDenial = operation.type === 'action' && operation.action.settles === 'denies';
  return stage === 'fields' && !isDenial && (requests.length > 1 || requests[0]?.request.type === 'command');
}

function shownRequestLines({ request, askers }: ShownRequest, width: number): Line[] {
  const verb = REQUEST_VERBS[request.type].toLowerCase();
  const heading =
    askers.length > 1
      ? [...askers.flatMap((asker) => wrap([bold(asker)], width)), [muted(`Each ${verb}`)]]
      : wrap([bold(askers.join('')), muted(` ${verb}`)], width);
  // Several questions are shown one at a time, each with its choices.
  return (request.questions?.length ?? 0) > 1 ? heading : [...heading, ...requestLines(request, width)];
}

function leastLinesOf(field: Field): number {
  if (field.kind === 'answers') return (field.questions[field.answers.length]?.choices.length ?? 0) + 2;
  return field.kind === 'choice' ? Math.min(3, field.choices.length) : 1;
}

/** At most `most` lines, the last of which ends in an ellipsis if any were left out. */
export function shorten(lines: Line[], most: number, width: number): Line[] {
  const kept = Math.max(1, most);
  if (lines.length <= kept) return lines;
  const rest = lines.slice(kept - 1).flatMap((line) => [...line, gap(1)]);
  return [...lines.slice(0, kept - 1), clip(rest, width)];
}
