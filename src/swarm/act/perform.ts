import { resolve } from 'node:path';
import { realPath } from '../../files/real-path.ts';
import type { Action, ActionChannel, ActionRequest, Outcome, Selection } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { checkActor } from '../../model/permission.ts';
import { isRefusal, throwIfRefused } from '../../model/plan.ts';
import { targetOf } from '../../model/selection.ts';
import { SYSTEMS } from '../../sources/registry.ts';
import { type Job, locationKey } from '../../sources/system.ts';
import { actionNamed, handlerFor } from '../actions.ts';
import { watchForSettledItems } from '../owner-state/forget-settled.ts';
import { placeOf } from '../read/discover.ts';
import type { OpenSource } from '../read/open-source.ts';
import type { Swarm } from '../swarm.ts';
import { type Aim, aimAt, basisCheck } from './basis.ts';
import { checkWritable, mayBeUnseen, requireConfirmation, requireSeen, wholePrompt } from './consent.ts';
import { ownerHandlerFor } from './hide-item.ts';
import { createJob, finishCutShort } from './job.ts';
import { offer } from './offer.ts';
import { select } from './select.ts';
import { settleSentFollowUps, withDeliveryByTyping, withTypingNotice } from './type-decision.ts';

/** The one way in for every action, from a key or a command. `group` is all the members of a batch. */
export async function perform(
  swarm: Swarm,
  request: ActionRequest,
  channel: ActionChannel,
  group?: readonly Aim[],
): Promise<Outcome> {
  const action = actionNamed(request.action);
  if (!action) throw new SwarmError('usage', `There is no action "${request.action}".`);
  if (action.reads || request.dryRun || action.movesOwner) return carryOut(swarm, action, request, channel, group);
  checkWritable(swarm);
  if (action.recoversFirst) await recover(swarm, action, request, channel);
  const forgetSettled = watchForSettledItems(swarm, true);
  return carryOut(swarm, action, request, channel, group).finally(forgetSettled);
}

/** Another machine's source is left to the swarmtop there. */
async function recover(swarm: Swarm, action: Action, request: ActionRequest, channel: ActionChannel): Promise<void> {
  const { source } = select(swarm, action, request).view;
  checkActor(action, request.actor, source.leader);
  if (swarm.hostOf(source)) return;
  for (const report of await finishCutShort(swarm, sourceWithId(swarm, source.id), request)) channel.event?.(report);
}

async function carryOut(
  swarm: Swarm,
  action: Action,
  request: ActionRequest,
  channel: ActionChannel,
  group?: readonly Aim[],
): Promise<Outcome> {
  handlerFor(action.name, action.kinds[0] ?? '')?.handler.checkInputs(request.inputs);
  if (action.target === 'folder') return create(swarm, action, request, channel);

  const { selection, members } = selectAsSeen(swarm, action, request, group);
  const { source } = selection.view;
  const confirmed = await confirm(swarm, action, request, selection, channel);
  const aim = aimAt(action, selection, confirmed.inputs);
  const ownerHandler = ownerHandlerFor(action.name);
  const items = members.flatMap(({ item }) => item ?? []);
  if (ownerHandler) return ownerHandler.run(swarm, request, source, items);
  const host = swarm.hostOf(source);
  if (host && action.movesOwner) throwIfRefused(offer(swarm, action.name, selection));
  if (host) return host.perform({ ...confirmed, ...aim }, channel, !action.reads && !request.dryRun);
  const open = sourceWithId(swarm, source.id);
  const subject = targetOf(action, selection);
  const job = createJob(swarm, open, confirmed, basisCheck(swarm, action, group ?? [aim]), channel, subject);
  // Awaiting a command that waits for an answer would keep the selection, and so the whole source, in memory meanwhile.
  if (request.inputs.wait) return runHandler(swarm, open, job, selection);
  try {
    const outcome = await runHandler(swarm, open, job, selection);
    if (request.dryRun) return withTypingNotice(swarm, action, selection, outcome);
    settleSentFollowUps(swarm, selection, outcome);
    return withDeliveryByTyping(swarm, action, selection, outcome);
  } finally {
    swarm.changed(open);
  }
}

/**
 * Refuses the wrong actor, and what has changed already, before anything is asked. The check of the basis that counts is
 * made again under the lock. `members` has the selection of each member of a batch, or else the only one.
 */
function selectAsSeen(swarm: Swarm, action: Action, request: ActionRequest, group?: readonly Aim[]) {
  const named = select(swarm, action, request);
  checkActor(action, request.actor, named.view.source.leader);
  if (!group && request.basis === undefined) return { selection: named, members: [named] };
  const members = basisCheck(swarm, action, group ?? [withTarget(action, request, named)])(named.view);
  const [first = named] = members;
  return { selection: group ? { ...first, marked: members.flatMap(({ task }) => task ?? []) } : first, members };
}

/** The request, with the whole ref of what its target's name has led to. */
export const withTarget = (action: Action, request: ActionRequest, selection: Selection): ActionRequest => ({
  ...request,
  source: selection.view.source.id,
  target: targetOf(action, selection)?.ref ?? null,
});

function sourceWithId(swarm: Swarm, id: string): OpenSource {
  const open = swarm.sources.find((each) => each.id === id);
  if (!open) throw new SwarmError('failed', `The source ${id} is gone.`);
  return open;
}

function runHandler(swarm: Swarm, open: OpenSource, job: Job, selection: Selection): Promise<Outcome> {
  const { system, handler } = handlerFor(job.action, open.location.kind) ?? {};
  const owner = [open, ...swarm.sources].find(({ location }) => location.kind === system?.kind);
  if (!handler || !owner) throw new SwarmError('refused', `${open.location.kind} has no ${job.action}.`);
  return handler.run(job, selection, owner.source);
}

async function confirm(
  swarm: Swarm,
  action: Action,
  request: ActionRequest,
  selection: Selection,
  channel: ActionChannel,
): Promise<ActionRequest> {
  const offered = offer(swarm, action.name, { ...selection, inputs: request.inputs });
  if (isRefusal(offered)) {
    if (action.confirm || action.who === 'person') throwIfRefused(offered);
    // The handler has the last word, from files that it reads afresh: a command may name what a key cannot.
    return request;
  }
  if (mayBeUnseen(action, request, selection)) {
    return { ...request, confirmed: await requireSeen(action, selection, offered, channel) };
  }
  if (!action.confirm && !offered.confirm) return request;
  const given = Object.entries(request.inputs).filter(([, value]) => value !== undefined);
  const inputs = { ...offered.preset, ...Object.fromEntries(given) };
  const { previewInput } = action;
  if (previewInput === undefined || request.confirmed || request.dryRun) {
    return { ...request, inputs, confirmed: await requireConfirmation(request, wholePrompt(offered), channel) };
  }
  const { summary, diff, warnings = [], data } = await carryOut(swarm, action, { ...request, dryRun: true }, channel);
  const confirmed = await requireConfirmation(
    request,
    [diff, ...warnings, summary].filter(Boolean).join('\n'),
    channel,
  );
  return { ...request, inputs: { ...inputs, [previewInput]: String(data?.[previewInput]) }, confirmed };
}

async function create(swarm: Swarm, action: Action, request: ActionRequest, channel: ActionChannel): Promise<Outcome> {
  const system = SYSTEMS.find(({ kind }) => action.kinds.includes(kind));
  const [folder = '.', another] = swarm.searchScope.folders;
  if (another !== undefined) throw new SwarmError('usage', `"${action.command}" needs a single --dir.`);
  const named = realPath(resolve(swarm.context.cwd, folder));
  const location = system?.locationIn?.(placeOf(system, named, swarm.context));
  if (!location) throw new Error(`${action.name} has no system that can create a source`);
  await swarm.loadDriver(location.kind);
  const open =
    swarm.sources.find(({ key }) => key === locationKey(location)) ?? swarm.openLocation(location, location.kind);
  checkActor(action, request.actor, null);
  const selection = { view: swarm.viewOf(open) };
  const aim = aimAt(action, selection, request.inputs);
  const check = basisCheck(swarm, action, [{ ...aim, basis: request.basis ?? aim.basis }]);
  const outcome = await runHandler(swarm, open, createJob(swarm, open, request, check, channel), selection);
  await swarm.rediscover();
  swarm.changed(...swarm.sources);
  return outcome;
}
