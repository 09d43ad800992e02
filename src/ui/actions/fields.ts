/** Turns an action's inputs into the fields of a prompt, and the filled fields back into inputs. */
import type { Action, Choice, Input, Inputs, Proposal } from '../../model/action.ts';
import type { Field } from '../state/mode.ts';
import { textField } from '../state/text-field.ts';

export const askedInputs = ({ inputs }: Action): Input[] => inputs.filter(({ required, ask }) => required || ask);

/** Whether the owner expects a text box after pressing the action's key. */
export const asksForText = (action: Action): boolean =>
  askedInputs(action).some(({ type }) => type !== 'choice' && type !== 'flag');

export function fieldsOf(action: Action, { preset = {}, choices = {}, omit = [] }: Partial<Proposal> = {}): Field[] {
  return askedInputs(action)
    .filter(({ name }) => !omit.includes(name))
    .map((input) => fieldOf(input, preset[input.name], choices[input.name]));
}

function fieldOf(input: Input, value: Inputs[string], offered: Choice[] | undefined): Field {
  const listed = input.type === 'flag' ? ['no', 'yes'] : input.choices;
  const choices = offered ?? listed?.map((each) => ({ value: each, note: '' })) ?? [];
  if (choices.length === 0 || input.type === 'list') {
    return { input, kind: 'text', text: textField(Array.isArray(value) ? value.join(' ') : String(value ?? '')) };
  }
  const index = choices.findIndex((choice) => choice.value === (value === true ? 'yes' : value));
  return { input, kind: 'choice', choices, index: Math.max(0, index) };
}

/** The index of the first field that needs a value and has none, or -1. */
export const firstUnfilled = (fields: readonly Field[]): number =>
  fields.findIndex((field) => field.input.required && field.kind === 'text' && field.text.value.trim() === '');

export function inputsOf(fields: readonly Field[], preset: Inputs): Inputs {
  return { ...preset, ...Object.fromEntries(fields.map((field) => [field.input.name, valueIn(field)])) };
}

function valueIn(field: Field): Inputs[string] {
  if (field.kind === 'answers') return field.answers;
  const text = (field.kind === 'text' ? field.text.value : (field.choices[field.index]?.value ?? '')).trim();
  if (text === '') return undefined;
  if (field.input.type === 'flag') return text === 'yes';
  if (field.input.type === 'list') return text.split(/[\s,]+/);
  return field.input.type === 'number' ? Number(text) : text;
}
