/** Builds the prompt that names an action's targets and its effect. */
import type { Action, Offer, Selection } from '../../model/action.ts';
import { targetOf } from '../../model/selection.ts';
import { listSome, plural } from '../../model/text.ts';
import type { Swarm } from '../../swarm/index.ts';
import { answersField } from '../input/answers.ts';
import { newPrompt, type Prompt, type ShownRequest, type Target } from '../state/mode.ts';
import { contentKey } from '../text/requests.ts';
import { fieldsOf, firstUnfilled } from './fields.ts';
import { fitsSelection, labelFor, offerFor, whyNotFitting } from './offers.ts';

type Accepted = Exclude<Offer, { refusal: string }> & { selection: Selection };
type Shown = Pick<Prompt, 'title' | 'effect' | 'fields'> & Partial<Pick<Prompt, 'requests' | 'verb'>>;

export const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** The prompt for the selections that the action applies to. It names those that are left out. */
export function promptFor(
  swarm: Swarm,
  action: Action,
  selections: readonly Selection[],
): Prompt | { refusal: string } {
  const accepted: Accepted[] = [];
  const refusals: string[] = [];
  for (const selection of selections) {
    const offer = fitsSelection(action, selection)
      ? offerFor(swarm, action, selection)
      : { refusal: whyLeftOut(action, selection, selections.length > 1) };
    if ('refusal' in offer) refusals.push(offer.refusal);
    else accepted.push({ ...offer, selection });
  }
  const [first] = accepted;
  if (!first) return { refusal: refusals[0] ?? whyNotFitting(action, undefined) };

  const verb = labelFor(action, first.selection);
  const names = accepted.map(({ selection }) => targetName(action, selection));
  const leftOut = refusals.length > 0 ? `Left out: ${listSome(refusals, 2)}` : '';
  const isBatch = selections.length > 1;
  const targets = accepted.map(({ selection, preset = {} }): Target => ({ selection, preset }));
  const shown: Shown = {
    verb,
    title: `${capitalize(verb)} ${isBatch ? plural(accepted.length, 'item') : names[0]}`,
    effect: isBatch ? `${action.help}: ${listSome(names, 20)}. ${leftOut}` : first.effect,
    fields: fieldsOf(action, first),
  };
  const forRequests = action.settles ? requestParts(action, accepted, verb, refusals.length) : {};
  if ('refusal' in forRequests) return forRequests;
  const offerConfirms = accepted.some(({ confirm }) => confirm);
  return actionPrompt(action, targets, { ...shown, ...forRequests }, offerConfirms);
}

export function actionPrompt(action: Action, targets: Target[], shown: Shown, offerConfirms = false): Prompt {
  return newPrompt({
    ...shown,
    field: Math.max(0, firstUnfilled(shown.fields)),
    stage: (action.confirm || offerConfirms) && shown.fields.length === 0 ? 'confirm' : 'fields',
    operation: { type: 'action', action, targets },
  });
}

/** A prompt that settles requests shows each of them in full, with every agent that it covers. */
function requestParts(
  action: Action,
  accepted: Accepted[],
  verb: string,
  leftOut: number,
): Partial<Shown> | { refusal: string } {
  const byContent = new Map<string, ShownRequest>();
  for (const { selection } of accepted) {
    const { item } = selection;
    if (!item?.request) continue;
    const key = contentKey(item.request) ?? item.ref;
    const shown = byContent.get(key) ?? { request: item.request, askers: [] };
    shown.askers.push(askerWithFolder(selection));
    byContent.set(key, shown);
  }
  const requests = [...byContent.values()];
  const [only, another] = requests;
  if (!only) return {};
  const title = `${capitalize(verb)}: ${accepted.length > 1 ? `${accepted.length} agents` : accepted.map(({ selection }) => askerName(selection))}`;
  const input = action.settles === 'answers' ? action.inputs.find(({ required }) => required) : undefined;
  if (input && another) return { refusal: 'The marked rows ask different things, so they cannot take one answer.' };
  const effect = leftOut > 0 ? `${plural(leftOut, 'other row')} left out.` : '';
  return { title, requests, effect, ...(input && { fields: [answersField(input, only.request)] }) };
}

/** The same command can do very different things in two folders. */
function askerWithFolder(selection: Selection): string {
  const { agent, view } = selection;
  if (!agent?.folder) return askerName(selection);
  const host = view.source.host ? `${view.source.host}:` : '';
  return `${agent.name}, in ${host}${agent.folder}${agent.branch ? ` (${agent.branch})` : ''}`;
}

function askerName({ agent, item, view }: Selection): string {
  const project = item?.project ? ` in ${item.project}` : '';
  return `${agent?.name ?? item?.agent ?? 'A script'}${project}${view.source.host ? ` on ${view.source.host}` : ''}`;
}

/** Among several marked rows, the reason also names the row. */
function whyLeftOut(action: Action, selection: Selection, isBatch: boolean): string {
  const reason = whyNotFitting(action, selection);
  return isBatch && selection.subject ? `${selection.subject.ref}: ${reason}` : reason;
}

function targetName(action: Action, selection: Selection): string {
  const target = targetOf(action, selection);
  if (!target) return `in ${selection.view.source.id}`;
  const { host } = selection.view.source;
  const name = target.is === 'item' ? target.subject : target.id;
  // A long id is a UUID, which names nothing to a person.
  const isTitled = (target.is === 'item' || target.is === 'task') && name.length > 30;
  return `${isTitled ? `"${target.title}"` : name}${host ? ` on ${host}` : ''}`;
}
