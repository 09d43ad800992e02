/** Answering the request that the owner saw, and no other. */
import type {
  AgentRequest,
  Answer,
  DeliveryReceipt,
  QuestionAnswer,
  RequestQuestion,
} from '../../../model/agent-request.ts';
import { SwarmError } from '../../../model/errors.ts';
import { oneLine } from '../../../model/text.ts';
import { IN_USE, PaneClosed } from '../../../programs/tmux/tmux-pane.ts';
import { choiceRows, type Dialog, type DialogRow } from '../screen/dialog.ts';
import type { ScreenInspection } from '../screen/read-screen.ts';
import { questionsOf } from '../sending/choices.ts';
import { nothingSent } from '../sending/nothing-sent.ts';
import { describeState, KEYS, type PaneKeyboard, stoppedReceipt, UnexpectedScreenError } from './keyboard.ts';
import { MenuKeys } from './menu-keys.ts';
import { sendPrompt, typeLine } from './send-prompt.ts';

// Answering the question that a pane shows. No key is pressed for a later question of its set.

const takesText = (row: DialogRow) => row.role === 'field' || row.opensField !== undefined;

/** Why the answer does not fit the question, or `null` if it does. */
function whyAnswerDoesNotFit(question: RequestQuestion, answer: QuestionAnswer): string | null {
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
async function answerQuestion(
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

export interface AnswerReceipt extends DeliveryReceipt {
  /** The note of a denial that was taken, if the note itself could not be given to the agent. */
  unsentNote?: string;
}

const NOTE_PATIENCE_MS = 3000;

const identity = ({ type, text, choices }: AgentRequest) =>
  JSON.stringify([type, text, choices.map(({ label, effect, description }) => [label, effect, description ?? ''])]);

/** It throws a refusal if it has sent nothing. Once a key has been pressed, the receipt says what came of it. */
export async function answerRequest(
  keyboard: PaneKeyboard,
  seen: AgentRequest,
  answer: Answer,
): Promise<AnswerReceipt> {
  const view = await keyboard.firstLook();
  const dialog = unchangedDialog(view, seen);
  try {
    const receipt = await carryOut(keyboard, view, dialog, answer);
    // tmux keeps our key from following the owner's, but not theirs from following ours. One of the two then met the next screen.
    if (!(await keyboard.pane.isInUse().catch(() => false))) return receipt;
    const note = `the key was pressed, but ${IN_USE} too, so a further request may have been answered unseen; jump there to look`;
    return { ...receipt, taken: false, note };
  } catch (error) {
    if (keyboard.hasSent) {
      const words = wordsIn(answer);
      if (words) await new MenuKeys(keyboard, dialog).clearField(words).catch(stoppedReceipt);
      return stoppedReceipt(error);
    }
    throw error instanceof UnexpectedScreenError
      ? nothingSent(`The request was not answered: ${error.message}.`)
      : error;
  }
}

/** The owner's own words in an answer, which go into a text field. */
function wordsIn(answer: Answer): string | null {
  if (answer.is !== 'answers') return answer.is === 'deny' ? answer.note : null;
  const [first] = answer.answers;
  return first && 'text' in first ? first.text : null;
}

function unchangedDialog({ dialog }: ScreenInspection, seen: AgentRequest): Dialog {
  if (!dialog) throw nothingSent('The request is gone: it was answered elsewhere, or the agent has moved on.');
  if (identity(dialog.request) !== identity(seen))
    throw nothingSent(`The request has changed. It is now: ${dialog.request.summary}.`);
  if (dialog.blocked)
    throw nothingSent(`The agent cannot be answered from here, because ${dialog.blocked}. Jump to its pane.`);
  if (dialog.field) throw nothingSent('An answer is being typed in the pane.');
  return dialog;
}

const gone = (view: ScreenInspection): DeliveryReceipt => ({
  taken: true,
  note: `the request is gone and ${describeState(view)}`,
});

const goneWithNote = (view: ScreenInspection): DeliveryReceipt => ({
  taken: true,
  note: `the request is gone, the note went with it, and ${describeState(view)}`,
});

async function carryOut(
  keyboard: PaneKeyboard,
  view: ScreenInspection,
  dialog: Dialog,
  answer: Answer,
): Promise<AnswerReceipt> {
  if (answer.is === 'deny') return deny(keyboard, view, dialog, oneLine(answer.note ?? ''));
  if (answer.is === 'answers') return giveAnswers(keyboard, view, dialog, answer.answers);
  const [row, another] = listedRows(dialog).filter(({ effect }) => effect === 'allow');
  if (!row || another)
    throw nothingSent('The request has no single choice that allows it just this once. Pick a choice.');
  return pick(keyboard, view, dialog, row);
}

/** The rows behind the request's choices, in their order. */
const listedRows = ({ request, rows }: Dialog) => (request.choices.length === 0 ? [] : choiceRows(rows));

async function giveAnswers(
  keyboard: PaneKeyboard,
  view: ScreenInspection,
  dialog: Dialog,
  answers: readonly QuestionAnswer[],
): Promise<DeliveryReceipt> {
  const [question] = questionsOf(dialog.request);
  const [first] = answers;
  if (!first || !question || answers.length > 1)
    throw new UnexpectedScreenError('a pane shows one question, which takes one answer');
  const problem = whyAnswerDoesNotFit(question, first);
  if (problem) throw new UnexpectedScreenError(problem);
  if (dialog.form && !dialog.form.isReview) return gone(await answerQuestion(keyboard, dialog, question, first));
  if ('text' in first) return typeLine(keyboard, view, first.text);
  const row = listedRows(dialog)[first.choices[0] ?? -1];
  if (!row) throw new UnexpectedScreenError('the request has no such choice');
  return pick(keyboard, view, dialog, row);
}

async function pick(
  keyboard: PaneKeyboard,
  view: ScreenInspection,
  dialog: Dialog,
  row: DialogRow,
  confirm = (page: Dialog) => confirmDenial(keyboard, page, ''),
): Promise<DeliveryReceipt> {
  try {
    if (dialog.input === 'line') return await typeLine(keyboard, view, row.keys ?? '');
    const menu = new MenuKeys(keyboard, dialog);
    await menu.pick(row);
    const next = await menu.closed();
    if (row.effect !== 'deny' || dialog.confirmsDenial || !next.dialog?.confirmsDenial) return gone(next);
    return await confirm(next.dialog);
  } catch (error) {
    // Some choices end the program, and its pane with it.
    if (error instanceof PaneClosed) return { taken: true, note: 'the pane has closed' };
    throw error;
  }
}

/** The request is still open on this page, so a denial that stops here is not taken. */
async function confirmDenial(keyboard: PaneKeyboard, page: Dialog, note: string): Promise<DeliveryReceipt> {
  const menu = new MenuKeys(keyboard, page);
  await menu.expectSteady(({ field }) => field === '', 'the denial is still to be confirmed in the pane');
  if (note !== '') await menu.fill(({ effect }) => effect === 'deny', note);
  await keyboard.press(KEYS.enter);
  const view = await menu.closed();
  return note === '' ? gone(view) : goneWithNote(view);
}

async function deny(
  keyboard: PaneKeyboard,
  view: ScreenInspection,
  dialog: Dialog,
  note: string,
): Promise<AnswerReceipt> {
  const row = choiceRows(dialog.rows).find(({ effect }) => effect === 'deny');
  const menu = new MenuKeys(keyboard, dialog);
  if (row?.opensField && note !== '') {
    await menu.fill((each) => each.number === row.number, note);
    await keyboard.press(KEYS.enter);
    return goneWithNote(await menu.closed());
  }
  let hasGivenNote = false;
  const confirm = (page: Dialog) => {
    hasGivenNote = true;
    return confirmDenial(keyboard, page, note);
  };
  const receipt = row ? await pick(keyboard, view, dialog, row, confirm) : await dismiss(keyboard, menu);
  if (note === '' || hasGivenNote) return receipt;
  // No turn has started, so there is no model to tell, and a prompt would start one in a folder that was refused.
  if (dialog.request.type === 'trust')
    return { ...receipt, note: `${receipt.note}; a folder's trust takes no note, so it was dropped` };
  return giveNote(keyboard, note);
}

/** A question has no choice that denies it, but Escape declines it in the known programs. */
async function dismiss(keyboard: PaneKeyboard, menu: MenuKeys): Promise<DeliveryReceipt> {
  if (!menu.dialog.form) throw nothingSent('The request has no choice that denies it. Pick a choice.');
  if (menu.dialog.rows.length > 0) await menu.leaveField();
  await keyboard.press(KEYS.escape);
  return gone(await menu.closed());
}

/** Gives the note as the agent's next prompt, unless another request or the owner's own text is in the way. */
async function giveNote(keyboard: PaneKeyboard, note: string): Promise<AnswerReceipt> {
  const unsent = (why: string) => ({
    taken: true,
    note: `it was denied, but the note was not delivered: ${why}`,
    unsentNote: note,
  });
  if (keyboard.program?.screens.from !== 'layout') return unsent('the input box of this program is not known');
  try {
    // A queued request may show for a moment before the denial cancels it too.
    const stopped = await keyboard.waitFor(
      ({ reading }) => 'input' in reading && reading.state !== 'working',
      NOTE_PATIENCE_MS,
    );
    const view = stopped ?? (await keyboard.look());
    if (view.dialog) return unsent(describeState(view));
    const { taken, note: seen } = await sendPrompt(keyboard, { text: note });
    return taken ? { taken, note: 'the request is gone and the agent has the note' } : unsent(seen);
  } catch (error) {
    if (error instanceof SwarmError) return unsent('the agent shows no empty input box');
    throw error;
  }
}
