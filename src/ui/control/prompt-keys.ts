import type { Field, Prompt } from '../state/state.ts';
import { editField, insertText } from '../state/text-field.ts';
import { carryOut, inputsOf } from './carry-out.ts';
import { offerFor } from './offers.ts';
import type { Ui } from './ui.ts';

export function pressInPrompt(ui: Ui, prompt: Prompt, key: string): void {
  const update = (patch: Partial<Prompt>) => ui.store.set({ overlay: { ...prompt, ...patch } });
  if (prompt.stage === 'working') return;
  if (key === 'Esc' || key === 'Ctrl-c' || (prompt.stage === 'confirm' && key === 'n'))
    return ui.store.set({ overlay: null });
  if (prompt.stage === 'confirm')
    return key === 'y' ? void carryOut(ui, prompt) : update({ error: 'This is hard to take back, so it takes y.' });
  if (key === 'Enter') return accept(ui, prompt);

  const field = prompt.fields[prompt.field];
  if (!field) return;
  const edited = edit(field, key);
  if (edited) return update({ fields: prompt.fields.with(prompt.field, edited) });
  const step = { Tab: 1, Down: 1, 'Shift-Tab': -1, Up: -1 }[key];
  if (step) update({ field: (prompt.field + step + prompt.fields.length) % prompt.fields.length });
}

export function pasteInPrompt({ store }: Ui, prompt: Prompt, text: string): void {
  const field = prompt.fields[prompt.field];
  if (prompt.stage !== 'fields' || field?.kind !== 'text') return;
  const pasted = { ...field, text: insertText(field.text, text, field.input.type === 'long') };
  store.set({ overlay: { ...prompt, fields: prompt.fields.with(prompt.field, pasted) } });
}

function edit(field: Field, key: string): Field | null {
  if (field.kind === 'text') {
    const text = editField(field.text, key, field.input.type === 'long');
    return text && { ...field, text };
  }
  const step = { Down: 1, j: 1, Up: -1, k: -1 }[key];
  return step ? { ...field, index: (field.index + step + field.choices.length) % field.choices.length } : null;
}

/** Enter takes the defaults; it stops only at a field that has none and needs one. */
function accept(ui: Ui, prompt: Prompt): void {
  const { fields, deed } = prompt;
  const unfilled = fields.findIndex(
    (field) => field.input.required && field.kind === 'text' && field.text.value.trim() === '',
  );
  if (unfilled !== -1) {
    const error = unfilled === prompt.field ? `This is needed: ${fields[unfilled]?.input.help}.` : null;
    return ui.store.set({ overlay: { ...prompt, field: unfilled, error } });
  }
  if (deed.type !== 'action' || !deed.action.confirm) return void carryOut(ui, prompt);
  // What is confirmed is the effect with the values just typed.
  const [aim, another] = deed.aims;
  const offer =
    aim && !another
      ? offerFor(ui.swarm, deed.action, { ...aim.selection, inputs: inputsOf(prompt, aim.preset) })
      : prompt;
  ui.store.set({
    overlay:
      'refusal' in offer
        ? { ...prompt, error: offer.refusal }
        : { ...prompt, effect: offer.effect, stage: 'confirm', error: null },
  });
}
