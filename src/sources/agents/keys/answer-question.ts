/** Answering the question that a pane shows. No key is pressed for a later question of its set. */
import type { QuestionAnswer, RequestQuestion } from '../../../model/agent-request.ts';
import { oneLine } from '../../../model/text.ts';
import { choiceRows, type Dialog, type DialogRow } from '../screen/dialog.ts';
import type { ScreenInspection } from '../screen/read-screen.ts';
import { KEYS, type PaneKeyboard, UnexpectedScreenError } from './keyboard.ts';
import { MenuKeys } from './menu-keys.ts';

const takesText = (row: DialogRow) => row.role === 'field' || row.opensField !== undefined;

/** Why the answer does not fit the question, or `null` if it does. */
export function whyAnswerDoesNotFit(question: RequestQuestion, answer: QuestionAnswer): string | null {
  if ('text' in answer) {
    if (oneLine(answer.text) === '') return 'the answer is empty';
    return question.freeText ? null : 'the request takes one of its choices, and no other text';
  }
  if (answer.choices.length === 0 || answer.choices.some((index) => !question.choices[index])) {
    return 'the request has no such choice';
  }
  return answer.choices.length > 1 && !question.multiple ? 'the request takes only one choice' : null;
}

async function answerPage(
  keyboard: PaneKeyboard,
  menu: MenuKeys,
  question: RequestQuestion,
  answer: QuestionAnswer,
): Promise<void> {
  const rows = choiceRows(menu.dialog.rows);
  const wanted = 'choices' in answer ? answer.choices.map((index) => rows[index]) : [];
  if (!question.multiple && wanted[0]) return menu.pick(wanted[0]);
  if (question.multiple) {
    if (menu.dialog.rows.some((row) => row.role === 'field' && row.ticked)) {
      throw new UnexpectedScreenError('an answer has been started in the pane');
    }
    for (const row of rows) if (row.ticked !== wanted.includes(row)) await menu.toggle(row);
  }
  if ('text' in answer) await menu.fill(takesText, oneLine(answer.text));
  const { checkBoxes } = menu.dialog;
  // Where Enter may also tick the marked row, the cursor rests on one that is ticked already.
  if (question.multiple) await menu.moveTo((row) => (checkBoxes ? row.ticked === true : row.role === 'button'));
  await keyboard.press((question.multiple && checkBoxes?.submit) || KEYS.enter);
}

/** If that was the last open question of its set, it also submits the set. It returns what the pane shows then. */
export async function answerQuestion(
  keyboard: PaneKeyboard,
  dialog: Dialog,
  question: RequestQuestion,
  answer: QuestionAnswer,
): Promise<ScreenInspection> {
  const page = new MenuKeys(keyboard, dialog);
  await answerPage(keyboard, page, question, answer);
  const closed = await page.closed();
  const view = closed.dialog?.form ? await keyboard.settle(closed) : closed;
  const next = view.dialog;
  const isComplete = next?.form?.isReview && next.form.id === dialog.form?.id && next.form.open === 0;
  if (!isComplete || !next.rows[0]) return view;
  const review = new MenuKeys(keyboard, next);
  await review.pick(next.rows[0]);
  return review.closed();
}
