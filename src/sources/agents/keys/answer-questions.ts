/** Answering a set of questions, page by page. */
import type { QuestionAnswer, RequestQuestion } from '../../../model/agent-request.ts';
import { oneLine } from '../../../model/text.ts';
import { choiceRows, type Dialog, type DialogRow } from '../screen/dialog.ts';
import type { Inspection } from '../screen/read-screen.ts';
import { choiceNamed } from './choose.ts';
import { KEYS, type Keyboard, Stopped } from './keyboard.ts';
import { MenuKeys } from './menu-keys.ts';

const takesText = (row: DialogRow) => row.role === 'field' || row.opensField !== undefined;

/** Why the answer does not fit the question, or `null` if it does. */
export function misfit(question: RequestQuestion, answer: QuestionAnswer): string | null {
  if ('text' in answer) {
    if (oneLine(answer.text) === '') return 'the answer is empty';
    return question.freeText ? null : 'the request takes one of its choices, and no other text';
  }
  if (answer.choices.length === 0 || answer.choices.some((index) => !question.choices[index])) {
    return 'the request has no such choice';
  }
  return answer.choices.length > 1 && !question.multiple ? 'the request takes only one choice' : null;
}

/** The choices of a later page were not on the screen, so the owner could only name them in words. */
function resolve(question: RequestQuestion, answer: QuestionAnswer): QuestionAnswer {
  if (!('text' in answer)) return answer;
  const whole = choiceNamed(question, answer.text);
  if (whole !== null) return { choices: [whole] };
  const words = question.multiple ? answer.text.split(',') : [answer.text];
  const parts = words.map((word) => choiceNamed(question, word));
  if (parts.every((index) => index !== null)) return { choices: parts };
  // A number, or a list with a choice in it, was meant to pick. It must not pass for the owner's own words.
  const meantToPick =
    question.choices.length > 0 && (/^\s*\d+\s*$/.test(answer.text) || parts.some((index) => index !== null));
  return meantToPick ? { choices: [] } : answer;
}

async function answerPage(
  keyboard: Keyboard,
  menu: MenuKeys,
  question: RequestQuestion,
  answer: QuestionAnswer,
): Promise<void> {
  const rows = choiceRows(menu.dialog.rows);
  const wanted = 'choices' in answer ? answer.choices.map((index) => rows[index]) : [];
  if (!question.multiple && wanted[0]) return menu.pick(wanted[0]);
  if (question.multiple) {
    if (menu.dialog.rows.some((row) => row.role === 'field' && row.ticked)) {
      throw new Stopped('an answer has been started in the pane');
    }
    for (const row of rows) if (row.ticked !== wanted.includes(row)) await menu.toggle(row);
  }
  if ('text' in answer) await menu.fill(takesText, oneLine(answer.text));
  if (question.multiple) await menu.moveTo((row) => row.role === 'button');
  await keyboard.press(KEYS.enter);
}

/** Answers the question on one page, and returns what the pane shows next. */
async function answerOne(
  keyboard: Keyboard,
  dialog: Dialog,
  given: QuestionAnswer | undefined,
  index: number,
): Promise<Inspection> {
  const question = dialog.request.questions?.[0];
  if (!question || !given) throw new Stopped(`question ${index + 1} could not be read, so it was not answered`);
  const answer = index === 0 ? given : resolve(question, given);
  const problem = misfit(question, answer);
  if (problem) throw new Stopped(`question ${index + 1} (${dialog.request.summary}) was not answered: ${problem}`);
  const menu = new MenuKeys(keyboard, dialog);
  await answerPage(keyboard, menu, question, answer);
  const closed = await menu.closed();
  return closed.dialog?.form ? keyboard.settle(closed) : closed;
}

/** Answers the open questions in order. Once none is left, it submits the set. It returns what the pane shows then. */
export async function answerQuestions(
  keyboard: Keyboard,
  first: Dialog,
  answers: readonly QuestionAnswer[],
): Promise<Inspection> {
  let dialog = first;
  for (let index = 0; ; index++) {
    const view = await answerOne(keyboard, dialog, answers[index], index);
    const next = view.dialog;
    const continues = next?.form && next.form.id === dialog.form?.id && next.form.open < dialog.form.open;
    if (continues && next.form?.isReview) return submit(keyboard, view, next);
    if (index + 1 === answers.length) return view;
    if (!continues) throw new Stopped(`question ${index + 2} did not appear, so it was not answered`);
    dialog = next;
  }
}

async function submit(keyboard: Keyboard, view: Inspection, review: Dialog): Promise<Inspection> {
  const [row] = review.rows;
  if (!row || review.form?.open !== 0) return view;
  const menu = new MenuKeys(keyboard, review);
  await menu.pick(row);
  return menu.closed();
}
