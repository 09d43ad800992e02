import { resolve } from 'node:path';
import { realPath } from '../../files/real-path.ts';
import type { Action, ActionChannel, ActionRequest, Outcome, Selection } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { revisionOf } from '../../model/fingerprint.ts';
import { checkActor } from '../../model/permission.ts';
import { refuseAsChangedMeanwhile } from '../../model/plan.ts';
import { targetOf } from '../../model/selection.ts';
import type { Subject } from '../../model/snapshot.ts';
import { orRefuse } from '../../sources/handler.ts';
import { SYSTEMS } from '../../sources/registry.ts';
import { type Job, locationKey } from '../../sources/system.ts';
import { actionNamed, handlerFor } from '../actions.ts';
import { watchForSettledItems } from '../owner-state/forget-settled.ts';
import type { OpenSource } from '../read/open-source.ts';
import type { Swarm } from '../swarm.ts';
import { checkWritable, requireConfirmation } from './consent.ts';
import { ownerHandlerFor } from './hide-item.ts';
import { createJob } from './job.ts';
import { offer } from './offer.ts';
import { select } from './select.ts';
import { settleSentFollowUps, withDeliveryByTyping, withTypingNotice } from './type-decision.ts';

/** The one way in for every action, from a key or a command. `group` is all the targets of a batch. */
export async function perform(
  swarm: Swarm,
  request: ActionRequest,
  channel: ActionChannel,
  group?: Subject[],
): Promise<Outcome> {
  const action = actionNamed(request.action);
  if (!action) throw new SwarmError('usage', `There is no action "${request.action}".`);
  if (action.reads || request.dryRun || action.movesOwner) return carryOut(swarm, action, request, channel, group);
  checkWritable(swarm);
  const forgetSettled = watchForSettledItems(swarm, true);
  return carryOut(swarm, action, request, channel, group).finally(forgetSettled);
}

async function carryOut(
  swarm: Swarm,
  action: Action,
  request: ActionRequest,
  channel: ActionChannel,
  group?: Subject[],
): Promise<Outcome> {
  handlerFor(action.name, action.kinds[0] ?? '')?.handler.checkInputs(request.inputs);
  if (action.target === 'folder') return create(swarm, action, request, channel);

  const selection = { ...select(swarm, action, request), marked: group?.filter((each) => each.is === 'task') };
  const subject = targetOf(action, selection);
  const { source } = selection.view;
  checkActor(action, request.actor, source.leader);
  checkUnchanged(request, subject);
  const confirmed = await confirm(swarm, action, request, selection, channel);
  const ownerHandler = ownerHandlerFor(action.name);
  if (ownerHandler && selection.item)
    return ownerHandler.run(swarm, request, source, group?.filter((each) => each.is === 'item') ?? [selection.item]);
  const host = swarm.hostOf(source);
  if (host && action.movesOwner) orRefuse(offer(swarm, action.name, selection));
  if (host) {
    const named = { source: source.id, target: subject?.ref ?? null };
    return host.perform({ ...confirmed, ...named }, channel, !action.reads && !request.dryRun);
  }
  const open = sourceWithId(swarm, source.id);
  const job = createJob(swarm, open, confirmed, subject, channel);
  // Awaiting a command that waits for an answer would keep the selection, and so the whole source, in memory meanwhile.
  if (request.inputs.wait) return runHandler(swarm, open, job, selection);
  try {
    const outcome = await runHandler(swarm, open, job, selection);
    if (request.dryRun) return withTypingNotice(swarm, action, selection, outcome);
    settleSentFollowUps(swarm, confirmed, selection, outcome);
    return withDeliveryByTyping(swarm, action, selection, outcome);
  } finally {
    swarm.changed(open);
  }
}

/** A key's request carries a fingerprint of its target as it was on screen. */
function checkUnchanged({ expect, target }: ActionRequest, subject: Subject | undefined): void {
  if (expect !== undefined && subject && revisionOf(subject) !== expect)
    orRefuse(refuseAsChangedMeanwhile(target ?? subject.ref));
}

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
  if ('refusal' in offered) {
    if (action.confirm) throw new SwarmError('refused', offered.refusal);
    // The handler has the last word, from files that it reads afresh.
    return request;
  }
  if (!action.confirm && !offered.confirm) return request;
  const given = Object.entries(request.inputs).filter(([, value]) => value !== undefined);
  const inputs = { ...offered.preset, ...Object.fromEntries(given) };
  return { ...request, inputs, confirmed: await requireConfirmation(request, offered.effect, channel) };
}

async function create(swarm: Swarm, action: Action, request: ActionRequest, channel: ActionChannel): Promise<Outcome> {
  const system = SYSTEMS.find(({ kind }) => action.kinds.includes(kind));
  const [folder = '.', another] = swarm.searchScope.folders;
  if (another !== undefined) throw new SwarmError('usage', `"${action.command}" needs a single --dir.`);
  const location = system?.locationIn?.(realPath(resolve(swarm.context.cwd, folder)));
  if (!location) throw new Error(`${action.name} has no system that can create a source`);
  await swarm.loadDriver(location.kind);
  const open =
    swarm.sources.find(({ key }) => key === locationKey(location)) ?? swarm.openLocation(location, location.kind);
  checkActor(action, request.actor, null);
  const outcome = await runHandler(swarm, open, createJob(swarm, open, request, undefined, channel), {
    view: open.view,
  });
  await swarm.rediscover();
  swarm.changed(...swarm.sources);
  return outcome;
}
