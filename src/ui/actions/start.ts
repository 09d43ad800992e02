/** From a key, or a palette entry, to the prompt that names its target and its effect. */
import type { Action, Selection } from '../../model/action.ts';
import { messageOf } from '../../model/errors.ts';
import { textOf } from '../../model/json-value.ts';
import { isRefusal, type Refusal, refuse } from '../../model/plan.ts';
import { showTab } from '../input/detail-keys.ts';
import { showPalette } from '../input/palette.ts';
import { expectTypeAhead } from '../input/type-ahead.ts';
import { onePart, type Prompt, type Target } from '../state/mode.ts';
import { agentTitle } from '../text/agents.ts';
import type { Ui } from '../ui.ts';
import { quietChannel } from './backend.ts';
import { aimAt } from './catalogue.ts';
import { evidenceOf, tabsOf } from './evidence.ts';
import { asksForText, fieldsOf } from './fields.ts';
import { reportFailure, waitFor, warn } from './notices.ts';
import {
  fitsSelection,
  isForMachine,
  isOffered,
  machinesFor,
  otherSourcesFor,
  recommendedFor,
  whyNotFitting,
} from './offers.ts';
import { actionPrompt, capitalize, confirmationFor, promptFor, rowName, withName } from './prompt-for.ts';
import { sendComments } from './review.ts';
import { runOperation } from './run.ts';

// The prompt of an action that merges work. It shows the diff of a dry run, and holds the action to that very work.

function openWithPreview(ui: Ui, prompt: Prompt, input: string): Promise<void> {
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

/** A key pressed this soon after the selected item was replaced was meant for the old one, and is refused. */
const REACTION_MS = 500;

/** `actions` are all those that share the key. */
export function pressActionKey(ui: Ui, actions: readonly Action[]): void {
  const { targets, state, clock } = ui.store;
  if (state.replacedAt !== null && clock() - state.replacedAt < REACTION_MS) {
    return showRefusal(ui, actions, 'The selected item has just changed, or another took its place. Look again.');
  }
  const forMachine = actions.find(isForMachine);
  if (forMachine && actions.length === 1) return startOnMachine(ui, forMachine);
  const action = actionForKey(ui, actions, targets);
  if (!action) startOnAnotherSource(ui, actions);
  else if (action.reads && action.target === 'agent') startOnAgent(ui, action);
  else startOnSelection(ui, action);
}

/** Picks one of the actions that share a key. An option of the item wins, then any that applies, then any that fits. */
function actionForKey({ swarm }: Ui, actions: readonly Action[], selections: readonly Selection[]): Action | undefined {
  const isOnRequest = selections.some(({ item }) => item?.request);
  const fitting = actions.filter(
    (action) => selections.some((each) => fitsSelection(action, each)) && (isOnRequest || !action.settles),
  );
  return (
    fitting.find(({ name }) => selections[0]?.item?.options.includes(name)) ??
    fitting.find(({ settles }) => settles) ??
    fitting.find((action) => selections.some((each) => isOffered(swarm, action, each))) ??
    fitting[0]
  );
}

/** Says why the key did nothing. If it usually opens a text box, the owner may already be typing. */
function showRefusal(ui: Ui, actions: readonly Action[], reason: string): void {
  if (actions.some(asksForText)) expectTypeAhead(ui);
  warn(ui, reason);
}

function startOnAnotherSource(ui: Ui, actions: readonly Action[]): void {
  const { selection, views, state } = ui.store;
  // What is hard to take back never picks a source other than the selected item's.
  const safe = actions.filter(({ confirm }) => !confirm || !selection);
  const entries = otherSourcesFor(safe, views, state.focus).map(({ action, view }) => ({
    name: `${action.label}: ${view.source.id}`,
    help: view.source.path,
    key: '',
    run: () => startAction(ui, action, [{ view }]),
  }));
  if (entries.length > 1) showPalette(ui, 'Which source?', entries);
  else if (entries[0]) entries[0].run();
  else showRefusal(ui, actions, reasonFor(ui, actions));
}

/** Why a key fits nothing here. The reason is that of an action whose system is open, if there is one. */
function reasonFor({ store: { selection, views } }: Ui, actions: readonly Action[]): string {
  const action = actions.find(({ kinds }) => views.some(({ source }) => kinds.includes(source.kind))) ?? actions[0];
  return action ? whyNotFitting(action, selection) : '';
}

/** Asks which machine, if the action applies to several. */
export function startOnMachine(ui: Ui, action: Action): void {
  const all = machinesFor(ui.swarm, action, ui.store.selection);
  const offered = all.filter((machine) => isOffered(ui.swarm, action, machine));
  if (offered.length < 2) return startAction(ui, action, offered.length > 0 ? offered : all.slice(0, 1));
  const entries = offered.map((machine) => ({
    name: machine.view.source.host ?? 'this machine',
    help: '',
    key: '',
    run: () => startAction(ui, action, [machine]),
  }));
  showPalette(ui, `${capitalize(action.label)}: where?`, entries);
}

export function startRecommended(ui: Ui): void {
  const action = ui.store.selection && recommendedFor(ui.store.selection);
  if (action) return pressActionKey(ui, [action]);
  expectTypeAhead(ui);
  warn(ui, 'Only an inbox item has a recommended option.');
}

/** Whether the action changes nothing, and so needs no prompt. */
const isImmediate = ({ reads, movesOwner }: Action) => Boolean(reads || movesOwner);

/** Starts the action on the marked rows if there are any, and otherwise on the selected one. */
export function startOnSelection(ui: Ui, action: Action): void {
  const { selection, marked } = ui.store;
  if (action.tab && tabsOf(ui).includes(action.tab)) return showTab(ui, action.tab, true);
  if (action.sendsComments) return sendComments(ui, action);
  const [first] = marked;
  const covered = (row: Selection) =>
    action.target === 'item' && !isImmediate(action) ? ui.store.membersOf(row) : [row];
  if (action.together && first) {
    const tasks = marked.flatMap(({ view, task }) => (task && view.source.id === first.view.source.id ? [task] : []));
    startAction(ui, action, [{ ...first, marked: tasks }]);
  } else if (first && action.target !== 'source' && !isImmediate(action)) {
    startAction(ui, action, marked.flatMap(covered));
  } else if (selection && fitsSelection(action, selection)) startAction(ui, action, covered(selection));
  else showRefusal(ui, [action], whyNotFitting(action, selection));
}

/** Starts an action that reads from an agent. Outside the agents' pane it asks which one, with the selected one first. */
export function startOnAgent(ui: Ui, action: Action): void {
  const { selection, views, state } = ui.store;
  if (state.focus === 'agents' && selection && fitsSelection(action, selection))
    return startAction(ui, action, [selection]);
  const entries = views
    .flatMap((view) => view.agents.map((agent) => ({ view, agent })))
    .filter((each) => isOffered(ui.swarm, action, each))
    .sort((a, b) => Number(b.agent === selection?.agent) - Number(a.agent === selection?.agent))
    .map((each) => ({
      name: agentTitle(each.agent),
      help: each.agent.source,
      key: '',
      run: () => startAction(ui, action, [each]),
    }));
  if (entries.length > 0) showPalette(ui, `${capitalize(action.label)}: whose?`, entries);
  else warn(ui, `"${action.label}" applies to no agent here`);
}

export function startAction(ui: Ui, action: Action, selections: readonly Selection[]): void {
  const prompt = promptFor(ui.swarm, action, selections);
  if (isRefusal(prompt)) return showRefusal(ui, [action], prompt.refusal);
  if (isImmediate(action) && prompt.fields.length === 0) return void runOperation(ui, prompt);
  const { previewInput } = action;
  if (previewInput) return void reportFailure(ui, () => openWithPreview(ui, prompt, previewInput));
  const [only, another] = selections;
  if (!only || another) return ui.store.set({ mode: prompt });
  if (action.judgesWork && only === ui.store.selection && tabsOf(ui).includes('diff')) showTab(ui, 'diff', true);
  const title = ui.store.lists.origins.withProject(prompt.title, only.subject ?? { source: only.view.source.id });
  ui.store.set({ mode: { ...prompt, title } });
}

/** Starts an action that makes a source, and so has none to ask for an offer. */
export function startInFolder({ store, swarm }: Ui, action: Action): void {
  const folder = swarm.searchScope.folders[0] ?? swarm.context.cwd;
  const shown = {
    title: capitalize(action.command),
    parts: onePart(`${action.help}, in ${folder}.`),
    fields: fieldsOf(action),
  };
  store.set({ mode: actionPrompt(action, [], shown) });
}
