/** The keys of a prompt. Accepting one is the only way in which the dashboard writes anything. */
import { isRefusal } from '../../model/plan.ts';
import { editInEditor } from '../actions/external-programs.ts';
import { firstUnfilled, inputsOf } from '../actions/fields.ts';
import { reportFailure } from '../actions/notices.ts';
import { confirmationFor } from '../actions/prompt-for.ts';
import { runOperation } from '../actions/run.ts';
import { linesDrawn, promptText } from '../pages/prompt-text.ts';
import { type AnswersField, BROWSE, type Field, mayEdit, newPrompt, type Prompt } from '../state/mode.ts';
import { characterOf, editField, insertText, textField } from '../state/text-field.ts';
import type { Ui } from '../ui.ts';
import { pasteInAnswers, pressInAnswers, withAnswer } from './answers.ts';
import { move } from './navigate.ts';
import { expectTypeAhead } from './type-ahead.ts';

/** A key that follows a stray character this closely is more of the same typing, and accepts nothing. */
const SAME_TYPING_MS = 600;
const FIELD_STEPS: Record<string, number> = { Tab: 1, Down: 1, 'Shift-Tab': -1, Up: -1 };
const CHOICE_STEPS: Record<string, number> = { Down: 1, j: 1, Up: -1, k: -1 };
const SCROLL_STEPS: Record<string, number> = {
  ...CHOICE_STEPS,
  Home: Number.NEGATIVE_INFINITY,
  End: Number.POSITIVE_INFINITY,
};
const PAGE_STEPS: Record<string, number> = { PageDown: 1, PageUp: -1 };

type PlainField = Exclude<Field, AnswersField>;

const update = ({ store }: Ui, prompt: Prompt, patch: Partial<Prompt>) => store.set({ mode: { ...prompt, ...patch } });

const cancels = ({ stage }: Prompt, key: string) =>
  key === 'Esc' || key === 'Ctrl-c' || (stage === 'confirm' && key === 'n');

export function pressInPrompt(ui: Ui, prompt: Prompt, key: string): void {
  if (cancels(prompt, key)) {
    // An `n` may be a letter of text that was typed for a box, and the rest of that must not run as keys.
    if (key === 'n') expectTypeAhead(ui);
    return ui.store.set({ mode: BROWSE });
  }
  if (PAGE_STEPS[key]) return move(ui, PAGE_STEPS[key], 'page');

  if (key === 'Enter' && readsOn(ui, prompt)) return;
  if (key === 'Tab' && mayEdit(prompt))
    return ui.store.set({ mode: newPrompt({ ...prompt, stage: 'fields', top: 0, error: null }) });
  pressAtStage(ui, prompt, key);
}

function pressAtStage(ui: Ui, prompt: Prompt, key: string): void {
  const isConfirming = prompt.stage === 'confirm';
  const field = isConfirming ? undefined : prompt.fields[prompt.field];
  if (key === 'Ctrl-g' && field) writeInEditor(ui, prompt, field);
  else if (field?.kind === 'answers') pressInRequest(ui, prompt, field, key);
  else if (key === (isConfirming ? 'y' : 'Enter')) accept(ui, prompt, key);
  else if (field) pressInField(ui, prompt, field, key);
  else if (SCROLL_STEPS[key]) move(ui, SCROLL_STEPS[key]);
  else ignore(ui, prompt, key);
}

export function pasteInPrompt(ui: Ui, prompt: Prompt, text: string): void {
  const field = prompt.stage === 'fields' ? prompt.fields[prompt.field] : undefined;
  const pasted = field && pasteInField(field, text);
  if (!pasted) {
    return update(ui, prompt, {
      error: 'Pasted text was ignored: there is no box for it.',
      strayKeyAt: ui.store.clock(),
    });
  }
  update(ui, prompt, { fields: prompt.fields.with(prompt.field, pasted) });
}

function pasteInField(field: Field, text: string): Field | null {
  if (field.kind === 'answers') return pasteInAnswers(field, text);
  return field.kind === 'text' ? { ...field, text: insertText(field.text, text, field.input.type === 'long') } : null;
}

function writeInEditor(ui: Ui, prompt: Prompt, field: Field): void {
  if (field.kind === 'choice' || !pasteInField(field, '')) return;
  const reopen = (text: string, error: string | null) => {
    const fields = prompt.fields.with(prompt.field, pasteInField({ ...field, text: textField() }, text) ?? field);
    ui.store.set({ mode: newPrompt({ ...prompt, fields, error }) });
  };
  void reportFailure(ui, () => editInEditor(ui, field.text.value, reopen));
}

/** Each question is a prompt of its own, which must be drawn before a key can answer it. */
function pressInRequest(ui: Ui, prompt: Prompt, field: AnswersField, key: string): void {
  const step = pressInAnswers(field, key);
  if (step.is === 'ignored') return ignore(ui, prompt, key);
  if (step.is === 'incomplete') return update(ui, prompt, { error: step.hint });
  if (step.is === 'edited') return update(ui, prompt, { fields: [step.field], error: null });
  if (!mayAccept(ui, prompt, key)) return;
  const answers = [...field.answers.slice(0, field.questions.length - 1), step.answer];
  if (answers.length < field.questions.length) {
    const fields = [withAnswer(field, step.answer)];
    return ui.store.set({ mode: newPrompt({ ...prompt, fields, offeredFields: fields, top: 0, error: null }) });
  }
  const answered = { ...prompt, fields: [{ ...field, answers }] };
  ui.store.set({ mode: answered });
  submitFields(ui, answered);
}

function pressInField(ui: Ui, prompt: Prompt, field: PlainField, key: string): void {
  const { fields } = prompt;
  const edited = edit(field, key);
  const step = FIELD_STEPS[key];
  if (edited) update(ui, prompt, { fields: fields.with(prompt.field, edited) });
  else if (step) update(ui, prompt, { field: (prompt.field + step + fields.length) % fields.length });
  else ignore(ui, prompt, key);
}

function edit(field: PlainField, key: string): Field | null {
  if (field.kind === 'text') {
    const text = editField(field.text, key, field.input.type === 'long');
    return text && { ...field, text };
  }
  const step = CHOICE_STEPS[key];
  return step ? { ...field, index: (field.index + step + field.choices.length) % field.choices.length } : null;
}

function ignore(ui: Ui, prompt: Prompt, key: string): void {
  const strayKeyAt = characterOf(key) === null ? prompt.strayKeyAt : ui.store.clock();
  const error = prompt.stage === 'confirm' ? 'This is hard to take back, so it takes y.' : prompt.error;
  update(ui, prompt, { strayKeyAt, error });
}

function accept(ui: Ui, prompt: Prompt, key: string): void {
  if (!mayAccept(ui, prompt, key)) return;
  if (prompt.stage === 'confirm') void runOperation(ui, prompt);
  else submitFields(ui, prompt);
}

/** Whether the key may accept the prompt now. If it may not, the prompt says why. */
function mayAccept(ui: Ui, prompt: Prompt, key: string): boolean {
  const { store } = ui;
  const now = store.clock();
  if (now - prompt.strayKeyAt < SAME_TYPING_MS) {
    const error = `${key} was ignored: it came with other typing. Press it again if you mean this.`;
    update(ui, prompt, { error, strayKeyAt: key === 'Enter' ? prompt.strayKeyAt : now });
    return false;
  }
  if (store.drawnPrompt?.id !== prompt.id) {
    update(ui, prompt, { error: `${key} was ignored: it came before this was on the screen. Press it again.` });
    return false;
  }
  return !readsOn(ui, prompt);
}

/** Scrolls to the first line of the prompt that has not been drawn, and says whether there was one. */
function readsOn(ui: Ui, prompt: Prompt): boolean {
  const { drawnPrompt, size } = ui.store;
  const { document } = promptText(prompt, size).body;
  const top = linesDrawn(drawnPrompt, prompt, document);
  if (drawnPrompt?.id !== prompt.id || top >= document.length) return false;
  update(ui, prompt, { top });
  return true;
}

/** Enter takes the defaults. It stops only at a field that has none and needs one. */
function submitFields(ui: Ui, prompt: Prompt): void {
  const { fields, operation } = prompt;
  const unfilled = firstUnfilled(fields);
  if (unfilled !== -1) {
    const error = unfilled === prompt.field ? `This is needed: ${fields[unfilled]?.input.help}.` : null;
    return update(ui, prompt, { field: unfilled, error });
  }
  if (operation.type === 'note') {
    ui.store.set({ mode: BROWSE });
    return operation.keep(inputsOf(fields, {}));
  }
  const confirmation = operation.type === 'action' ? confirmationFor(ui.swarm, prompt, operation) : null;
  if (confirmation === null) void runOperation(ui, prompt);
  else if (isRefusal(confirmation)) update(ui, prompt, { error: confirmation.refusal });
  else ui.store.set({ mode: confirmation });
}
