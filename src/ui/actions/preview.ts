/** The prompt of an action that merges work. It shows the diff of a dry run, and holds the action to that very work. */
import type { Action } from '../../model/action.ts';
import { messageOf } from '../../model/errors.ts';
import { textOf } from '../../model/json-value.ts';
import { isRefusal, type Refusal, refuse } from '../../model/plan.ts';
import type { Prompt, Target } from '../state/mode.ts';
import type { Ui } from '../ui.ts';
import { quietChannel } from './backend.ts';
import { aimAt } from './catalogue.ts';
import { evidenceOf } from './evidence.ts';
import { warn } from './notices.ts';
import { confirmationFor, rowName, withName } from './prompt-for.ts';
import { waitFor } from './wait.ts';

export function openWithPreview(ui: Ui, prompt: Prompt, input: string): Promise<void> {
  const show = (shown: Prompt | Refusal) =>
    isRefusal(shown) ? warn(ui, shown.refusal) : ui.store.set({ mode: shown });
  return waitFor(ui, 'Reading the diff', () => withPreviews(ui, prompt, input), show);
}

async function withPreviews(ui: Ui, prompt: Prompt, input: string): Promise<Prompt | Refusal> {
  if (prompt.operation.type !== 'action') return prompt;
  const { action } = prompt.operation;
  const targets: Target[] = [];
  const leftOut = [...prompt.leftOut];
  for (const target of prompt.operation.targets) {
    const previewed = await preview(ui, action, target, input);
    if (isRefusal(previewed)) leftOut.push(withName(rowName(target.selection), previewed.refusal));
    else targets.push(previewed);
  }
  if (targets.length === 0) return refuse(leftOut.join(' '));
  const operation = { ...prompt.operation, targets };
  return (
    confirmationFor(ui.swarm, { ...prompt, leftOut, operation }, operation) ?? refuse('It has nothing to confirm.')
  );
}

async function preview({ backend }: Ui, action: Action, target: Target, input: string): Promise<Target | Refusal> {
  try {
    const request = { action: action.name, ...aimAt(action, target.selection, target.preset), dryRun: true };
    const outcome = await backend.perform(request, quietChannel());
    const value = textOf(outcome.data?.[input]);
    if (value === null || outcome.diff === undefined) return refuse('Its dry run gave no diff.');
    const shown = evidenceOf('', { ...outcome, text: outcome.diff });
    return { ...target, preset: { ...target.preset, [input]: value }, preview: shown };
  } catch (error) {
    return refuse(messageOf(error));
  }
}
