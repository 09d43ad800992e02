/** From a key, or a palette entry, to the prompt that names its target and its effect. */
import type { Action, Choice, Input, Inputs, Selection } from '../../model/action.ts';
import { listSome, plural } from '../../model/text.ts';
import { targetOf } from '../../swarm/act/select.ts';
import type { Aim, Field, Prompt } from '../state/state.ts';
import { textField } from '../state/text-field.ts';
import { carryOut } from './carry-out.ts';
import { complain } from './notices.ts';
import { applies, elsewhere, fits, misfit, offerFor, optionsOf } from './offers.ts';
import { showPalette } from './palette.ts';
import type { Ui } from './ui.ts';

/** Less than it takes to notice that the selection has changed. */
const REACTION_MS = 500;

/** `actions` are all those that share the key. */
export function pressActionKey(ui: Ui, actions: readonly Action[]): void {
  const { store, swarm } = ui;
  const { selection, marked, state } = store;
  if (swarm.context.now() - state.slidAt < REACTION_MS) {
    return complain(ui, 'The selected item has just gone, and another took its place. Look again.');
  }
  const fitting = actions.filter((action) =>
    (marked.length > 0 ? marked : [selection]).some((each) => each && fits(action, each)),
  );
  const action = fitting.find((each) => selection?.item?.options.includes(each.name)) ?? fitting[0];
  if (action) return (action.reads && action.target === 'agent' ? beginOnAgent : beginOnSelection)(ui, action);

  // What is hard to take back never picks a source other than the selected item's.
  const others = elsewhere(
    actions.filter(({ confirm }) => !confirm || !selection),
    store.sourceViews,
    state.focus,
  );
  const entries = others.map(({ action: other, view }) => ({
    name: `${other.label}: ${view.source.id}`,
    help: view.source.path,
    key: '',
    run: () => begin(ui, other, [{ view }]),
  }));
  if (entries.length > 1) showPalette(ui, 'Which source?', entries);
  else if (entries[0]) entries[0].run();
  else if (actions[0]) complain(ui, misfit(actions[0], selection));
}

export function beginRecommended(ui: Ui): void {
  const [action] = ui.store.selection ? optionsOf(ui.store.selection) : [];
  if (action) pressActionKey(ui, [action]);
  else complain(ui, 'Only an inbox item has a recommended option.');
}

/** On the marked rows if there are any, else on the selected one. */
export function beginOnSelection(ui: Ui, action: Action): void {
  const { selection, marked } = ui.store;
  const [first] = marked;
  if (action.together && first) {
    const tasks = marked.flatMap(({ view, task }) => (task && view.source.id === first.view.source.id ? [task] : []));
    begin(ui, action, [{ ...first, marked: tasks }]);
  } else if (first && action.target !== 'source' && !action.reads) begin(ui, action, marked);
  else if (selection && fits(action, selection)) begin(ui, action, [selection]);
  else complain(ui, misfit(action, selection));
}

/** Reading harms nothing, so outside the agents' pane the agent is asked for. The selected one is the default. */
export function beginOnAgent(ui: Ui, action: Action): void {
  const { selection, sourceViews, state } = ui.store;
  if (state.focus === 'agents' && selection && fits(action, selection)) return begin(ui, action, [selection]);
  const entries = sourceViews
    .flatMap((view) => view.agents.map((agent) => ({ view, agent })))
    .filter((each) => applies(ui.swarm, action, each))
    .sort((a, b) => Number(b.agent === selection?.agent) - Number(a.agent === selection?.agent))
    .map((each) => ({ name: each.agent.name, help: each.agent.source, key: '', run: () => begin(ui, action, [each]) }));
  if (entries.length > 0) showPalette(ui, `${capital(action.label)}: whose?`, entries);
  else complain(ui, `"${action.label}" applies to no agent here`);
}

export function begin(ui: Ui, action: Action, selections: readonly Selection[]): void {
  const offers = selections.map((selection) => ({
    selection,
    offer: fits(action, selection) ? offerFor(ui.swarm, action, selection) : { refusal: misfit(action, selection) },
  }));
  const accepted = offers.flatMap(({ selection, offer }) => ('refusal' in offer ? [] : [{ selection, ...offer }]));
  const refusals = offers.flatMap(({ offer }) => ('refusal' in offer ? [offer.refusal] : []));
  const [first] = accepted;
  if (!first) return complain(ui, refusals[0] ?? misfit(action, undefined));

  const aims = accepted.map(({ selection, preset = {} }): Aim => ({ selection, preset }));
  const names = aims.map(({ selection }) => nameOf(action, selection));
  const leftOut = refusals.length > 0 ? ` Left out: ${listSome(refusals, 2)}` : '';
  openPrompt(ui, action, aims, {
    title: `${capital(action.label)} ${selections.length > 1 ? plural(aims.length, 'marked item') : names[0]}`,
    effect: selections.length > 1 ? `${action.help}: ${listSome(names, 8)}.${leftOut}` : first.effect,
    fields: fieldsOf(action, first.preset ?? {}, first.choices ?? {}),
  });
}

/** For an action that makes a source, and so has none to ask. */
export function beginInFolder(ui: Ui, action: Action): void {
  const folder = ui.swarm.reach.folders[0] ?? ui.swarm.context.cwd;
  openPrompt(ui, action, [], {
    title: capital(action.command),
    effect: `${action.help}, in ${folder}.`,
    fields: fieldsOf(action, {}, {}),
  });
}

function openPrompt(ui: Ui, action: Action, aims: Aim[], shown: Pick<Prompt, 'title' | 'effect' | 'fields'>): void {
  const hasFields = shown.fields.length > 0;
  const unfilled = shown.fields.findIndex(
    (field) => field.input.required && field.kind === 'text' && field.text.value === '',
  );
  const prompt: Prompt = {
    type: 'prompt',
    ...shown,
    field: Math.max(0, unfilled),
    stage: action.confirm && !hasFields ? 'confirm' : 'fields',
    error: null,
    deed: { type: 'action', action, aims },
  };
  if (action.reads && !hasFields) void carryOut(ui, prompt);
  else ui.store.set({ overlay: prompt });
}

function fieldsOf(action: Action, preset: Inputs, offered: Record<string, Choice[]>): Field[] {
  const fieldOf = (input: Input): Field => {
    const value = preset[input.name];
    const listed = input.type === 'flag' ? ['no', 'yes'] : input.choices;
    const choices = offered[input.name] ?? listed?.map((each) => ({ value: each, note: '' })) ?? [];
    if (choices.length === 0 || input.type === 'list') {
      return { input, kind: 'text', text: textField(Array.isArray(value) ? value.join(' ') : String(value ?? '')) };
    }
    const wanted = value === true ? 'yes' : value;
    return {
      input,
      kind: 'choice',
      choices,
      index: Math.max(
        0,
        choices.findIndex((choice) => choice.value === wanted),
      ),
    };
  };
  return action.inputs.filter(({ required, ask, hidden }) => (required || ask) && !hidden).map(fieldOf);
}

function nameOf(action: Action, selection: Selection): string {
  const target = targetOf(action, selection);
  if (!target) return `in ${selection.view.source.id}`;
  const { host } = selection.view.source;
  const name = 'tier' in target ? target.subject : target.id;
  // Pond's ids are UUIDs, which name nothing to a person.
  return `${'title' in target && name.length > 30 ? `"${target.title}"` : name}${host ? ` on ${host}` : ''}`;
}

const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
