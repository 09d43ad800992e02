/** From a key, or a palette entry, to the prompt that names its target and its effect. */
import type { Action, Selection } from '../../model/action.ts';
import { listSome, plural } from '../../model/text.ts';
import { targetOf } from '../../swarm/act/select.ts';
import { showPalette } from '../input/palette.ts';
import { expectTypeAhead } from '../input/type-ahead.ts';
import { newPrompt, type Prompt, type Target } from '../state/mode.ts';
import type { Ui } from '../ui.ts';
import { asksForText, fieldsOf } from './fields.ts';
import { complain } from './notices.ts';
import { applies, fits, labelFor, offerFor, optionsOf, otherSourcesFor, whyNotFitting } from './offers.ts';
import { runOperation } from './run.ts';

/** Less than it takes to notice that the selection has changed. */
const REACTION_MS = 500;

/** `actions` are all those that share the key. */
export function pressActionKey(ui: Ui, actions: readonly Action[]): void {
  const { selection, marked, state, clock } = ui.store;
  if (state.replacedAt !== null && clock() - state.replacedAt < REACTION_MS) {
    return refuse(ui, actions, 'The selected item has just gone, and another took its place. Look again.');
  }
  const candidates = marked.length > 0 ? marked : [selection];
  const fitting = actions.filter((action) => candidates.some((each) => each && fits(action, each)));
  const action = fitting.find(({ name }) => selection?.item?.options.includes(name)) ?? fitting[0];
  if (!action) startOnAnotherSource(ui, actions);
  else if (action.reads && action.target === 'agent') startOnAgent(ui, action);
  else startOnSelection(ui, action);
}

/** Says why the key did nothing. If it usually opens a text box, the owner may already be typing. */
function refuse(ui: Ui, actions: readonly Action[], reason: string): void {
  if (actions.some(asksForText)) expectTypeAhead(ui);
  complain(ui, reason);
}

function startOnAnotherSource(ui: Ui, actions: readonly Action[]): void {
  const { selection, sourceViews, state } = ui.store;
  // What is hard to take back never picks a source other than the selected item's.
  const safe = actions.filter(({ confirm }) => !confirm || !selection);
  const entries = otherSourcesFor(safe, sourceViews, state.focus).map(({ action, view }) => ({
    name: `${action.label}: ${view.source.id}`,
    help: view.source.path,
    key: '',
    run: () => startAction(ui, action, [{ view }]),
  }));
  if (entries.length > 1) showPalette(ui, 'Which source?', entries);
  else if (entries[0]) entries[0].run();
  else if (actions[0]) refuse(ui, actions, whyNotFitting(actions[0], selection));
}

export function startRecommended(ui: Ui): void {
  const [action] = ui.store.selection ? optionsOf(ui.store.selection) : [];
  if (action) return pressActionKey(ui, [action]);
  expectTypeAhead(ui);
  complain(ui, 'Only an inbox item has a recommended option.');
}

/** Starts the action on the marked rows if there are any, and otherwise on the selected one. */
export function startOnSelection(ui: Ui, action: Action): void {
  const { selection, marked } = ui.store;
  const [first] = marked;
  if (action.together && first) {
    const tasks = marked.flatMap(({ view, task }) => (task && view.source.id === first.view.source.id ? [task] : []));
    startAction(ui, action, [{ ...first, marked: tasks }]);
  } else if (first && action.target !== 'source' && !action.reads) startAction(ui, action, marked);
  else if (selection && fits(action, selection)) startAction(ui, action, [selection]);
  else refuse(ui, [action], whyNotFitting(action, selection));
}

/** Reading harms nothing, so outside the agents' pane the agent is asked for. The selected one is the default. */
export function startOnAgent(ui: Ui, action: Action): void {
  const { selection, sourceViews, state } = ui.store;
  if (state.focus === 'agents' && selection && fits(action, selection)) return startAction(ui, action, [selection]);
  const entries = sourceViews
    .flatMap((view) => view.agents.map((agent) => ({ view, agent })))
    .filter((each) => applies(ui.swarm, action, each))
    .sort((a, b) => Number(b.agent === selection?.agent) - Number(a.agent === selection?.agent))
    .map((each) => ({
      name: each.agent.name,
      help: each.agent.source,
      key: '',
      run: () => startAction(ui, action, [each]),
    }));
  if (entries.length > 0) showPalette(ui, `${capitalize(action.label)}: whose?`, entries);
  else complain(ui, `"${action.label}" applies to no agent here`);
}

export function startAction(ui: Ui, action: Action, selections: readonly Selection[]): void {
  const offers = selections.map((selection) => ({
    selection,
    offer: fits(action, selection)
      ? offerFor(ui.swarm, action, selection)
      : { refusal: whyNotFitting(action, selection) },
  }));
  const accepted = offers.flatMap(({ selection, offer }) => ('refusal' in offer ? [] : [{ selection, ...offer }]));
  const refusals = offers.flatMap(({ offer }) => ('refusal' in offer ? [offer.refusal] : []));
  const [first] = accepted;
  if (!first) return refuse(ui, [action], refusals[0] ?? whyNotFitting(action, undefined));

  const targets = accepted.map(({ selection, preset = {} }): Target => ({ selection, preset }));
  const names = targets.map(({ selection }) => targetName(action, selection));
  const leftOut = refusals.length > 0 ? ` Left out: ${listSome(refusals, 2)}` : '';
  const isBatch = selections.length > 1;
  openPrompt(
    ui,
    action,
    targets,
    {
      title: `${capitalize(labelFor(action, first.selection))} ${isBatch ? plural(targets.length, 'marked item') : names[0]}`,
      effect: isBatch ? `${action.help}: ${names.join(', ')}.${leftOut}` : first.effect,
      fields: fieldsOf(action, first.preset, first.choices),
    },
    accepted.some(({ confirm }) => confirm),
  );
}

/** Starts an action that makes a source, and so has none to ask for an offer. */
export function startInFolder(ui: Ui, action: Action): void {
  const folder = ui.swarm.searchScope.folders[0] ?? ui.swarm.context.cwd;
  openPrompt(ui, action, [], {
    title: capitalize(action.command),
    effect: `${action.help}, in ${folder}.`,
    fields: fieldsOf(action),
  });
}

function openPrompt(
  ui: Ui,
  action: Action,
  targets: Target[],
  shown: Pick<Prompt, 'title' | 'effect' | 'fields'>,
  offerConfirms = false,
) {
  const hasFields = shown.fields.length > 0;
  const unfilled = shown.fields.findIndex(
    (field) => field.input.required && field.kind === 'text' && field.text.value === '',
  );
  const prompt = newPrompt({
    ...shown,
    field: Math.max(0, unfilled),
    stage: (action.confirm || offerConfirms) && !hasFields ? 'confirm' : 'fields',
    operation: { type: 'action', action, targets },
  });
  if (action.reads && !hasFields) void runOperation(ui, prompt);
  else ui.store.set({ mode: prompt });
}

function targetName(action: Action, selection: Selection): string {
  const target = targetOf(action, selection);
  if (!target) return `in ${selection.view.source.id}`;
  const { host } = selection.view.source;
  const name = 'tier' in target ? target.subject : target.id;
  // A long id is a UUID, which names nothing to a person.
  return `${'title' in target && name.length > 30 ? `"${target.title}"` : name}${host ? ` on ${host}` : ''}`;
}

const capitalize = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
