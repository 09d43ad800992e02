/** Which actions fit what is selected. Pure: the footer, the palette and the keys all ask here. */
import type { Action, Offer, Selection } from '../../model/action.ts';
import { isRefusal, refuse } from '../../model/plan.ts';
import { targetOf } from '../../model/selection.ts';
import type { View } from '../../model/snapshot.ts';
import { type Swarm, SYSTEMS } from '../../swarm/index.ts';
import type { Prompt } from '../state/mode.ts';
import type { PaneId } from '../state/state.ts';
import { ACTIONS, actionNamed, labelOf, offer } from './catalogue.ts';

export const OWNER_ACTIONS = ACTIONS.filter(({ who }) => who !== 'agent');

const ROW_ACTIONS_FIRST = OWNER_ACTIONS.toSorted(
  (a, b) => Number(a.target === 'source') - Number(b.target === 'source'),
);

const NOUNS = { task: 'a task', message: 'a message', agent: 'an agent', item: 'an inbox item', subject: 'a row' };

const REQUEST_ORDER: Action['settles'][] = ['allows', 'denies', 'answers', undefined];

const useOn = (action: Action, selection?: Selection) => selection?.item && action.onItem?.(selection.item);

/** Whether the action always takes `y` after its fields. */
export function needsExplicitYes({ operation, leftOut }: Prompt): boolean {
  if (operation.type !== 'action' || !operation.action.confirm) return false;
  const { action, targets } = operation;
  return targets.length !== 1 || leftOut.length > 0 || !useOn(action, targets[0]?.selection)?.takesEnter;
}

/** What the action is called for this row, in the words of the row's own system. */
export const labelFor = (action: Action, selection: Selection | undefined): string =>
  selection ? (useOn(action, selection)?.label ?? labelOf(action, selection.view.source.kind)) : action.label;

export function fitsSelection(action: Action, selection: Selection): boolean {
  if (action.target === 'folder' || !action.kinds.includes(selection.view.source.kind)) return false;
  return action.target === 'source' || targetOf(action, selection) !== undefined;
}

export function offerFor(swarm: Swarm, action: Action, selection: Selection): Offer {
  if (swarm.context.readOnly && !action.reads) return refuse('swarmtop was started with --read-only');
  return offer(swarm, action.name, selection);
}

export const isOffered = (swarm: Swarm, action: Action, selection: Selection): boolean =>
  fitsSelection(action, selection) && !isRefusal(offerFor(swarm, action, selection));

/** Why an action does not fit at all. */
export function whyNotFitting(action: Action, selection: Selection | undefined): string {
  const kind = selection?.view.source.kind;
  if (action.target === 'source' || action.target === 'folder') {
    return `"${action.label}" needs something of a ${action.kinds.join(' or ')} source to be selected`;
  }
  if (kind && selection && targetOf(action, selection)) return `${kind} has no "${action.label}"`;
  return `"${action.label}" needs ${NOUNS[action.target]} to be selected`;
}

/** An inbox item's options. A request's are put in the order of use: allow, deny, answer, and then the rest. */
export function optionsOf({ item }: Selection): Action[] {
  const options = [...new Set(item?.options)].flatMap((name) => actionNamed(name) ?? []);
  const placeOf = ({ settles }: Action) => (item?.request ? REQUEST_ORDER.indexOf(settles) : 0);
  return options.sort((a, b) => placeOf(a) - placeOf(b));
}

/** What `a` starts. On a request it only opens the choices. It never allows one, whatever another machine sends. */
export function recommendedFor({ item }: Selection): Action | undefined {
  const options = (item?.options ?? []).map(actionNamed).filter((action) => action?.settles !== 'allows');
  return options.find((action) => action?.settles === 'answers') ?? options[0];
}

/** What applies to the selection: an inbox item's options, then the row's other actions, then its source's. */
export function usableActions(
  swarm: Swarm,
  selection: Selection | undefined,
  isWanted = (_: Action) => true,
): Action[] {
  if (!selection) return [];
  return [...new Set([...optionsOf(selection), ...ROW_ACTIONS_FIRST])].filter(
    (action) => isWanted(action) && isOffered(swarm, action, selection),
  );
}

/** The actions that add to a source, and the one that starts an agent. They are known by the keys that they declare. */
export const ADDING_ACTIONS = OWNER_ACTIONS.filter(({ key }) => key === '+');
export const STARTING_ACTION = OWNER_ACTIONS.find(({ key }) => key === 'N');

/** Whether sources of this kind hold a machine's running agents. */
export const isRunningAgents = (kind: string | undefined): boolean =>
  SYSTEMS.some((system) => system.agents && system.kind === kind);

/** Whether the action is for a machine's running agents as a whole, as starting one is. */
export const isForMachine = ({ target, kinds }: Action): boolean => target === 'source' && kinds.some(isRunningAgents);

/** Each machine's running agents, even where there are none. The machine of `near` is first, with its agent selected. */
export function machinesFor(swarm: Swarm, action: Action, near: Selection | undefined): Selection[] {
  const isNear = ({ source }: View) => source.host === (near?.view.source.host ?? null);
  return swarm.allViews
    .filter(({ source }) => action.kinds.includes(source.kind))
    .sort((a, b) => Number(isNear(b)) - Number(isNear(a)))
    .map((view) => {
      if (view.source.id === near?.view.source.id) return near;
      return isNear(view) ? { view, agent: near?.agent } : { view };
    });
}

/** The sources that a key such as `+` or `p` could mean when the selected one has no such action. */
export function otherSourcesFor(
  actions: readonly Action[],
  views: readonly View[],
  focus: PaneId,
): { action: Action; view: View }[] {
  const all = actions
    .filter(({ target }) => target === 'source')
    .flatMap((action) =>
      views.filter(({ source }) => action.kinds.includes(source.kind)).map((view) => ({ action, view })),
    );
  const near = all.filter(({ view }) =>
    SYSTEMS.some(({ kind, list }) => kind === view.source.kind && list?.pane === focus),
  );
  return near.length > 0 ? near : all;
}
