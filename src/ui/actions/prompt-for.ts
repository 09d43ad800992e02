/** Builds the prompt that names an action's targets and its effect. A batch's prompt is the sum of its members' prompts. */
import { isDeepStrictEqual } from 'node:util';
import type { Action, Proposal, Selection } from '../../model/action.ts';
import { isRefusal, type Refusal, refuse } from '../../model/plan.ts';
import { targetOf } from '../../model/selection.ts';
import type { Subject } from '../../model/snapshot.ts';
import { plural } from '../../model/text.ts';
import type { Swarm } from '../../swarm/index.ts';
import { answersField } from '../input/answers.ts';
import { type Field, newPrompt, type Operation, type Prompt, type PromptPart, type Target } from '../state/mode.ts';
import { agentTitle } from '../text/agents.ts';
import { askerOf, contentKey } from '../text/requests.ts';
import { askedInputs, fieldsOf, firstUnfilled, inputsOf } from './fields.ts';
import { fitsSelection, isForMachine, labelFor, needsExplicitYes, offerFor, whyNotFitting } from './offers.ts';

type Member = Proposal & Pick<Target, 'selection' | 'preview'>;
type ActionOperation = Extract<Operation, { type: 'action' }>;

export const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Sorts the selections into those that the action applies to, and the others with the reason. */
function offersFor(swarm: Swarm, action: Action, selections: readonly Selection[]) {
  const members: Member[] = [];
  const refusals: (Refusal & { selection: Selection })[] = [];
  for (const selection of selections) {
    const offer = fitsSelection(action, selection)
      ? offerFor(swarm, action, selection)
      : refuse(whyNotFitting(action, selection));
    if (isRefusal(offer)) refusals.push({ ...offer, selection });
    else members.push({ ...offer, selection });
  }
  const leftOut = refusals.map(({ refusal, selection }) => withName(rowName(selection), refusal));
  return { members, leftOut, refusal: refusals[0] ?? refuse(whyNotFitting(action, undefined)) };
}

/** The prompt for the selections that the action applies to. A selection's `inputs` are not asked for again. */
export function promptFor(swarm: Swarm, action: Action, selections: readonly Selection[]): Prompt | Refusal {
  const { members, leftOut, refusal } = offersFor(swarm, action, selections);
  const [first] = members;
  if (!first) return refusal;
  const fields = fieldsFor(action, first, members);
  if (isRefusal(fields)) return fields;

  const verb = labelFor(action, first.selection);
  const targets = members.map(
    ({ selection, preset }): Target => ({ selection, preset: { ...preset, ...selection.inputs } }),
  );
  const isBatch = selections.length > 1;
  // A request's own words say more than the offer's sentence about it.
  const parts = partsOf(action, members, isBatch, fields).map((part) =>
    part.request ? { ...part, effect: '' } : part,
  );
  const title = titleOf(action, targets, isBatch);
  const offerConfirms = members.some(({ confirm }) => confirm);
  return actionPrompt(action, targets, { title, verb, parts, leftOut, fields }, offerConfirms);
}

function titleOf(action: Action, targets: readonly Target[], isBatch: boolean): string {
  const selection = targets[0]?.selection;
  const noun = action.settles || action.target === 'agent' ? 'agent' : 'item';
  const name = isBatch || !selection ? plural(targets.length, noun) : targetName(action, selection);
  return `${capitalize(labelFor(action, selection))}${action.settles || action.sendsComments ? ':' : ''} ${name}`.trim();
}

export function actionPrompt(
  action: Action,
  targets: Target[],
  shown: Pick<Prompt, 'title' | 'parts' | 'fields'> & Partial<Prompt>,
  offerConfirms = false,
): Prompt {
  return newPrompt({
    ...shown,
    field: Math.max(0, firstUnfilled(shown.fields)),
    stage: (action.confirm || offerConfirms) && shown.fields.length === 0 ? 'confirm' : 'fields',
    operation: { type: 'action', action, targets },
  });
}

/**
 * The values just typed can change the effect, and can make it one that is hard to take back. This gives the prompt
 * that then asks for `y`, or `null` if none is needed.
 */
export function confirmationFor(swarm: Swarm, prompt: Prompt, operation: ActionOperation): Prompt | Refusal | null {
  const { action, targets } = operation;
  if (targets.length === 0) return action.confirm ? newPrompt({ ...prompt, ...CONFIRMING }) : null;
  const filled = new Map(
    targets.map(
      (target) =>
        [{ ...target.selection, inputs: inputsOf(prompt.fields, target.preset) }, target] as [Selection, Target],
    ),
  );
  const offers = offersFor(swarm, action, [...filled.keys()]);
  if (offers.members.length === 0) return offers.refusal;
  const known = [...prompt.parts.map(({ quoted }) => quoted), ...Object.values(inputsOf(prompt.fields, {}))];
  const asksMore = ({ confirm, mustSee, selection }: Member) =>
    confirm || (mustSee && mustSee !== selection.item?.request?.text && !known.includes(mustSee));
  if (!needsExplicitYes(prompt) && !offers.members.some(asksMore)) return null;

  const members = offers.members.map((member) => ({ ...member, preview: filled.get(member.selection)?.preview }));
  const kept = members.flatMap(({ selection }) => filled.get(selection) ?? []);
  const leftOut = [...prompt.leftOut, ...offers.leftOut];
  const isBatch = kept.length + leftOut.length > 1;
  return newPrompt({
    ...prompt,
    ...CONFIRMING,
    title: isBatch ? titleOf(action, kept, isBatch) : prompt.title,
    // A prompt with a dry run starts at this stage, so its fields have not been on screen.
    parts: partsOf(action, members, isBatch, action.previewInput ? [] : prompt.fields),
    leftOut,
    operation: { ...operation, targets: kept },
  });
}

const CONFIRMING = { stage: 'confirm', top: 0, error: null } as const;

/** Agents that ask the same thing share a part, which names them all. A part also has the values that no field shows. */
function partsOf(action: Action, members: readonly Member[], isBatch: boolean, fields: readonly Field[]): PromptPart[] {
  const unshown = askedInputs(action).filter(({ name }) => !fields.some(({ input }) => input.name === name));
  const parts = new Map<unknown, PromptPart>();
  for (const { selection, effect, mustSee, preset, preview } of members) {
    const request = action.settles ? selection.item?.request : undefined;
    const inputs = { ...preset, ...selection.inputs };
    const values = unshown.flatMap(({ name }) => (inputs[name] === undefined ? [] : `${name}: ${inputs[name]}`));
    const quoted = mustSee === request?.text ? values.join('\n') : (mustSee ?? values.join('\n'));
    const key = (request && !quoted && contentKey(request)) || selection;
    const part = parts.get(key) ?? { names: [], effect: preview?.summary ?? effect, request, quoted, diff: preview };
    if (request) part.names.push(askerOf(selection));
    else if (isBatch) part.names.push(targetName(action, selection));
    parts.set(key, part);
  }
  return [...parts.values()];
}

function fieldsFor(action: Action, first: Member, members: Member[]): Field[] | Refusal {
  const request = first.selection.item?.request;
  const answer = action.settles === 'answers' && action.inputs.find(({ required }) => required);
  if (answer && request) {
    return partsOf(action, members, true, []).length > 1
      ? refuse('The marked rows ask different things, so they cannot take one answer.')
      : [answersField(answer, request)];
  }
  // Where each member comes with a value of its own, such as its undelivered message, it keeps that value.
  const isEachOwn = ({ input: { name } }: Field) =>
    members.every(({ preset }) => preset?.[name] !== undefined) &&
    members.some(({ preset }) => !isDeepStrictEqual(preset?.[name], first.preset?.[name]));
  const given = Object.keys(first.selection.inputs ?? {});
  return fieldsOf(action, first).filter((field) => !given.includes(field.input.name) && !isEachOwn(field));
}

export const withName = (name: string, reason: string): string =>
  reason.startsWith(`${name} `) ? reason : `${name}: ${reason}`;

export const rowName = (selection: Selection): string => nameOf(selection.subject, selection);

const targetName = (action: Action, selection: Selection) =>
  isForMachine(action)
    ? (selection.view.source.host?.replace(/^/, 'on ') ?? '')
    : nameOf(targetOf(action, selection), selection);

function nameOf(target: Subject | undefined, selection: Selection): string {
  if (!target) return `in ${selection.view.source.id}`;
  const { agent, view } = selection;
  const where = view.source.host ? ` on ${view.source.host}` : '';
  const isAboutAgent = target.is === 'agent' || (target.is === 'item' && target.subjectType === 'agent');
  if (agent && isAboutAgent) return agentTitle(agent) + where;
  if (target.is === 'item' && target.request) return (target.agent ?? 'A script') + where;
  const name = target.is === 'item' ? target.subject : target.id;
  // A long id is a UUID, which names nothing to a person.
  const isTitled = (target.is === 'item' || target.is === 'task') && name.length > 30;
  return (isTitled ? `"${target.title}"` : name) + where;
}
