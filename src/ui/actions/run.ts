/** Does what a prompt was accepted for, and shows the result. */
import type { Action, ActionChannel, ActionRequest, Outcome } from '../../model/action.ts';
import { leftOutBy, messageOf } from '../../model/errors.ts';
import { listSome, plural } from '../../model/text.ts';
import { renewTypeAhead } from '../input/type-ahead.ts';
import { BROWSE, type Mode, newPrompt, type Operation, type Prompt, type Target } from '../state/mode.ts';
import type { Ui } from '../ui.ts';
import { quietChannel } from './backend.ts';
import { aimAt } from './catalogue.ts';
import { inputsOf } from './fields.ts';
import { notify, notifyOfError } from './notices.ts';
import { OutputView } from './output-view.ts';
import { showText } from './show-text.ts';

/** The footer has room for this many warnings. */
const MOST_TROUBLES = 2;

/** Puts all the warnings on a page, and gives the sentence that leads to it. */
function offerTroubles(ui: Ui, troubles: readonly string[]): string {
  const count = plural(troubles.length, 'warning');
  ui.work.showOutput = () => showText(ui, count, { summary: count, text: troubles.join('\n') });
  return `${ui.keymap.keyOf('output')} shows all ${count}. ${troubles[0]}`;
}

/** Says what was done and, once it is known, whether the agent heard of it. */
async function reportOutcomes(ui: Ui, outcomes: Outcome[], failures: unknown[]): Promise<void> {
  const summaries = outcomes.map(({ summary }) => summary);
  const troubles = [...failures.map(messageOf), ...outcomes.flatMap(({ warnings = [] }) => warnings)];
  const shownTroubles = troubles.length > MOST_TROUBLES ? [offerTroubles(ui, troubles)] : troubles;
  const report = (delivery: string, isGood: boolean) => {
    const sentences = [`${listSome(summaries, 3)}.`, delivery, ...shownTroubles];
    notify(ui, sentences.filter(Boolean).join(' '), isGood && troubles.length === 0 ? 'good' : 'warn');
  };
  const pending = outcomes.flatMap(({ delivery }) => delivery ?? []);
  report(pending.length > 0 ? 'Delivering…' : '', true);
  if (pending.length === 0) return;

  const deliveries = await Promise.all(pending);
  const missed = deliveries.find(({ told }) => !told);
  if (!missed) return report(`Delivered: ${deliveries[0]?.note}.`, true);
  // With a line, the decision waits in a file. Without one, keys were sent and the agent was not seen to take them.
  if (outcomes.some(({ line }) => line))
    report(`Not delivered: ${missed.note}. The inbox has the message to give.`, false);
  else report(`Not confirmed: ${missed.note}.`, false);
}

interface Results {
  outcomes: Outcome[];
  failures: unknown[];
}

type Step = (channel: ActionChannel) => Promise<Outcome>;

/** A prompt that was never opened, as for a reading action with nothing to ask, runs in the `waiting` mode. */
export async function runOperation(ui: Ui, prompt: Prompt): Promise<void> {
  const { store, swarm } = ui;
  const busy: Mode =
    store.state.mode === prompt
      ? { ...prompt, stage: 'working', error: null }
      : { type: 'waiting', label: prompt.title };
  store.set({ mode: busy });

  const controller = new AbortController();
  ui.work.awaited = controller;
  const output = new OutputView(ui, prompt.title, controller, busy);
  const results = await (runAsBatch(ui, prompt, controller) ?? runSteps(ui, stepsOf(ui, prompt), output, controller));
  const { outcomes, failures } = results;
  store.show(swarm.snapshot, swarm.views, swarm.context.now());
  rememberForUndo(ui, prompt.operation, outcomes);
  output.end(outcomes, failures);

  const isStillBusy = store.state.mode === busy;
  if (isStillBusy) store.set({ mode: BROWSE });
  renewTypeAhead(ui);
  if (outcomes.length > 0) return showOutcomes(ui, prompt, results, isStillBusy || output.isShown);
  if (failures.length === 0) return;
  // What the owner typed is not lost to a refusal.
  const hasTyped =
    prompt.fields !== prompt.offeredFields &&
    prompt.fields.some((field) => field.kind !== 'choice' && field.text.value !== '');
  if (isStillBusy && hasTyped) {
    store.set({ mode: newPrompt({ ...prompt, stage: 'fields', top: 0, error: messageOf(failures[0]) }) });
  } else notifyOfError(ui, failures[0]);
}

function requestOf({ dryRun }: Ui, action: Action, prompt: Prompt, target?: Target): Omit<ActionRequest, 'actor'> {
  const inputs = inputsOf(prompt.fields, target?.preset ?? {});
  return {
    action: action.name,
    ...(target ? aimAt(action, target.selection, inputs) : { source: null, target: null, inputs }),
    confirmed: prompt.stage === 'confirm' || action.confirm ? 'terminal' : undefined,
    dryRun,
  };
}

/** Runs an action on several marked rows as one change, if it can be. */
function runAsBatch(ui: Ui, prompt: Prompt, controller: AbortController): Promise<Results> | null {
  const { operation } = prompt;
  if (operation.type !== 'action' || !operation.action.takesSeveral || operation.targets.length < 2) return null;
  const requests = operation.targets.map((target) => requestOf(ui, operation.action, prompt, target));
  const batch = withProgressInHeader(ui, controller.signal, (channel) => ui.backend.performBatch(requests, channel));
  return ui.work.track(batch, controller).then(({ outcomes, failures }) => {
    if (outcomes.length === 0) return { outcomes, failures: failures.map(({ error }) => error) };
    return { outcomes, failures: leftOutBy(failures).map(({ ref, reason }) => `Left out ${ref}: ${reason}`) };
  });
}

function withProgressInHeader<T>(
  { store }: Ui,
  signal: AbortSignal,
  work: (channel: ActionChannel) => Promise<T>,
): Promise<T> {
  const progress = (running: string | null) => store.set({ running });
  return work({ ...quietChannel(signal), progress }).finally(() => progress(null));
}

function stepsOf(ui: Ui, prompt: Prompt): Step[] {
  const { operation } = prompt;
  if (operation.type === 'undo')
    return operation.entries.map(
      (entry) =>
        ({ signal }) =>
          withProgressInHeader(ui, signal, (channel) => ui.backend.undo(entry, channel)),
    );
  if (operation.type === 'note') return [];
  const targets = operation.targets.length > 0 ? operation.targets : [undefined];
  return targets.map((target) => async (channel) => {
    const outcome = await ui.backend.perform(requestOf(ui, operation.action, prompt, target), channel);
    if (!ui.dryRun) operation.onDone?.(outcome);
    const host = target?.selection.view.source.host;
    return host ? { ...outcome, summary: `On ${host}: ${outcome.summary}` } : outcome;
  });
}

async function runSteps(
  { work }: Ui,
  steps: Step[],
  channel: ActionChannel,
  controller: AbortController,
): Promise<Results> {
  const results: Results = { outcomes: [], failures: [] };
  for (const step of steps) {
    if (controller.signal.aborted) break;
    try {
      results.outcomes.push(await work.track(step(channel), controller));
    } catch (error) {
      results.failures.push(error);
    }
  }
  return results;
}

function rememberForUndo({ store }: Ui, operation: Operation, outcomes: Outcome[]): void {
  if (operation.type === 'undo') {
    store.set({ undoable: [], refusedUndo: outcomes.length === 0 ? (operation.entries.at(-1) ?? null) : null });
  } else if (operation.type === 'action' && outcomes.length > 0 && !operation.action.reads) {
    store.set({ undoable: outcomes.flatMap(({ undoable }) => undoable ?? []), refusedUndo: null });
  }
}

/** `isAwaited` is false once the owner has gone on to something else, which a page of text must not cover. */
async function showOutcomes(ui: Ui, prompt: Prompt, { outcomes, failures }: Results, isAwaited: boolean) {
  const { store, work, swarm } = ui;
  // The owner's own change has moved the selection, so the next key is meant for the new one.
  store.set({ replacedAt: null, ...(usedMarks(ui, prompt.operation) && { marks: new Set() }) });
  const showPage = pageOf(ui, prompt, outcomes);
  if (showPage && isAwaited) return showPage();
  if (showPage) {
    work.showOutput = showPage;
    return notify(ui, `${prompt.title} has ended. ${ui.keymap.keyOf('output')} shows the result.`);
  }
  const hasMovedOwner = prompt.operation.type === 'action' && prompt.operation.action.movesOwner && !ui.dryRun;
  if (hasMovedOwner && swarm.context.env.SWARMTOP_POPUP) return ui.shell.quit();
  await work.track(reportOutcomes(ui, outcomes, failures));
}

const usedMarks = ({ store }: Ui, operation: Operation) =>
  operation.type === 'action' &&
  (operation.targets.length > 1 || operation.action.together || store.state.marks.size === 1);

/** What opens the result in a pager, for a dry run or a reading action. */
function pageOf(ui: Ui, prompt: Prompt, outcomes: Outcome[]): (() => void) | null {
  const { operation } = prompt;
  const [first] = outcomes;
  if (first?.diff !== undefined) {
    const text = outcomes.map(({ diff }) => diff).join('');
    return () => showText(ui, `Dry run: ${first.summary}`, { ...first, text });
  }
  if (first?.text === undefined || operation.type !== 'action') return null;
  const request = requestOf(ui, operation.action, prompt, operation.targets[0]);
  return () => showText(ui, first.summary || prompt.title, first, request);
}
