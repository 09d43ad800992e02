/** The keys of the field in which the owner answers an agent's request. Nothing in it is selected beforehand. */

import type { Input } from '../../model/action.ts';
import type { AgentRequest, RequestQuestion } from '../../model/agent-request.ts';
import { currentQuestion } from '../pages/prompt-text.ts';
import type { AnswersField } from '../state/mode.ts';
import { characterOf, editField, insertText, textField } from '../state/text-field.ts';

/** `edited`: the field has changed. `answered`: the key settles the current question, and so accepts what is shown. */
type AnswerStep =
  | { is: 'edited'; field: AnswersField }
  | { is: 'answered'; answer: string }
  | { is: 'incomplete'; hint: string }
  | { is: 'ignored' };

const BLANK = { cursor: null, picked: [], text: textField() } satisfies Partial<AnswersField>;

export function answersField(input: Input, request: AgentRequest): AnswersField {
  const questions = request.questions ?? [{ text: '', choices: request.choices, multiple: false, freeText: false }];
  return withCursor({ kind: 'answers', input, questions, answers: [], ...BLANK });
}

export const withAnswer = (field: AnswersField, answer: string): AnswersField =>
  withCursor({ ...field, ...BLANK, answers: [...field.answers, answer] });

/** A question that has only a text box starts in it. */
const withCursor = (field: AnswersField): AnswersField =>
  currentQuestion(field)?.choices.length === 0 ? { ...field, cursor: 'text' } : field;

export function pasteInAnswers(field: AnswersField, text: string): AnswersField | null {
  return currentQuestion(field)?.freeText
    ? { ...field, cursor: 'text', text: insertText(field.text, text, false) }
    : null;
}

const CURSOR_STEPS: Record<string, number> = { Down: 1, Tab: 1, Up: -1, 'Shift-Tab': -1 };

export function pressInAnswers(field: AnswersField, key: string): AnswerStep {
  const question = currentQuestion(field);
  if (!question) return { is: 'ignored' };
  if (key === 'Enter') return submit(field, question);
  if (key === 'Tab' && question.freeText && field.cursor !== 'text')
    return { is: 'edited', field: { ...field, cursor: 'text' } };
  const step = CURSOR_STEPS[key];
  if (step) return { is: 'edited', field: moveCursor(field, question, step) };
  const choice = choiceOfKey(field, question, key);
  if (choice !== null) return pick(field, question, choice);

  const mayType = question.freeText && (field.cursor === 'text' || characterOf(key) !== null);
  const text = mayType ? editField(field.text, key) : null;
  return text ? { is: 'edited', field: { ...field, cursor: 'text', text } } : { is: 'ignored' };
}

/** A digit names a choice, except in the text box. Space names the one under the cursor if several may be picked. */
function choiceOfKey({ cursor }: AnswersField, { choices, multiple }: RequestQuestion, key: string): number | null {
  if (cursor === 'text') return null;
  if (key === 'Space' && multiple) return cursor;
  return /^[1-9]$/.test(key) && Number(key) <= choices.length ? Number(key) - 1 : null;
}

function pick(field: AnswersField, { multiple, choices }: RequestQuestion, choice: number): AnswerStep {
  // With ten choices or more, a 1 may be the start of 12.
  if (!multiple && choices.length > 9) return { is: 'edited', field: { ...field, cursor: choice } };
  if (!multiple) return { is: 'answered', answer: nameOf(choices, choice) };
  const picked = field.picked.includes(choice)
    ? field.picked.filter((each) => each !== choice)
    : [...field.picked, choice];
  return { is: 'edited', field: { ...field, cursor: choice, picked } };
}

function moveCursor(field: AnswersField, { choices, freeText }: RequestQuestion, step: number): AnswersField {
  const stops: AnswersField['cursor'][] = [...choices.keys(), ...(freeText ? ['text' as const] : [])];
  const from = field.cursor === null && step < 0 ? 0 : stops.indexOf(field.cursor);
  return { ...field, cursor: stops[(from + step + stops.length) % stops.length] ?? null };
}

function submit({ cursor, picked, text }: AnswersField, { multiple, choices }: RequestQuestion): AnswerStep {
  if (cursor === 'text') {
    const answer = text.value.trim();
    return answer === '' ? { is: 'incomplete', hint: 'Type an answer first.' } : { is: 'answered', answer };
  }
  const chosen = multiple || cursor === null ? picked : [cursor];
  if (chosen.length === 0) return { is: 'incomplete', hint: "Nothing is chosen. Press a choice's number." };
  const names = chosen.toSorted((a, b) => a - b).map((index) => nameOf(choices, index));
  return { is: 'answered', answer: names.join(',') };
}

/** A choice is named by its number, unless that number is the label of another choice. */
function nameOf(choices: RequestQuestion['choices'], index: number): string {
  const number = String(index + 1);
  return choices.some(({ label }) => label.trim() === number) ? (choices[index]?.label ?? number) : number;
}
