/** Typing the owner's decision to the agent that has to act on it, when that agent is idle in a known pane. */

import type { Action, Delivery, Outcome, Selection } from '../../model/action.ts';
import { messageOf, SwarmError } from '../../model/errors.ts';
import { maskSecrets } from '../../model/secrets.ts';
import type { Agent, View } from '../../model/snapshot.ts';
import { oneLine } from '../../model/text.ts';
import { locationKey } from '../../sources/system.ts';
import {
  dropFollowUpOf,
  type FollowUp,
  findFollowUps,
  settleFollowUp,
  updateFollowUp,
} from '../owner-state/follow-ups.ts';
import { recipientOf } from '../owner-state/recipients.ts';
import type { Swarm } from '../swarm.ts';

/** Only a known program shows whether it is idle and its input box is empty. */
function typingRecipient(swarm: Swarm, name: string | null, view: View, views: readonly View[]): Agent | undefined {
  const agent = swarm.context.settings.tmux.typeDecisions ? recipientOf(name, view, views) : undefined;
  return agent?.program && agent.nativeState !== null && agent.nativeState !== 'gone' ? agent : undefined;
}

/** A reply is for the message's sender. The other decisions are for the scheduler, where no agent leads the source. */
function recipientOfAction(swarm: Swarm, { view, message }: Selection, views: readonly View[]): Agent | undefined {
  const hasRecipient = message !== undefined || view.source.leader === null;
  return hasRecipient ? typingRecipient(swarm, message?.from ?? null, view, views) : undefined;
}

/** What the prompt says beforehand, if the decision will be typed to an agent. */
export function typingNotice(swarm: Swarm, selection: Selection, views: readonly View[]): string | undefined {
  const agent = selection.item?.awaited ? undefined : recipientOfAction(swarm, selection, views);
  if (!agent) return undefined;
  return agent.nativeState === 'idle'
    ? `It will be typed to ${agent.name}, who is idle.`
    : `It will be typed to ${agent.name} once that agent is idle.`;
}

/** A dry run types nothing, but says what the real command would. */
export function withTypingNotice(swarm: Swarm, action: Action, selection: Selection, outcome: Outcome): Outcome {
  const notice = action.isTypedToAgent && typingNotice(swarm, selection, swarm.views);
  return notice ? { ...outcome, warnings: [...(outcome.warnings ?? []), notice] } : outcome;
}

/** Extends an outcome's delivery: where the source itself reached nobody, the line is typed to the agent. */
export function withDeliveryByTyping(swarm: Swarm, action: Action, selection: Selection, outcome: Outcome): Outcome {
  if (!outcome.delivery || outcome.line === undefined || !action.isTypedToAgent) return outcome;
  const delivery = outcome.delivery.then(async (bySource) => {
    const isThisDecision = ({ line, summary }: FollowUp) =>
      line === outcome.line && summary === maskSecrets(outcome.summary);
    const [followUp] = bySource.told
      ? []
      : findFollowUps(swarm.ownerState.followUps, locationKey(selection.view.source), isThisDecision);
    const agent = followUp && recipientOfAction(swarm, selection, swarm.views);
    if (!followUp || !agent) return bySource;
    const note = `${whyNotNow(agent)}; an open dashboard or \`swarmtop watch\` will type it once the agent is idle`;
    updateFollowUp(swarm.ownerState.followUps, followUp, { typeWhenIdle: true, note });
    return (await typeFollowUp(swarm, followUp, agent)) ?? { told: false, note };
  });
  const settled = delivery.catch((error) => ({ told: false, note: messageOf(error) })).finally(() => reread(swarm));
  return { ...outcome, delivery: settled };
}

function whyNotNow({ name, state, nativeState }: Agent): string {
  if (state === 'waiting') return `${name} is waiting for your answer to a request`;
  return nativeState === 'idle' ? `${name}'s input box is not empty` : `${name} is busy`;
}

/** For a dashboard or `watch`: types the follow-ups that were waiting for their agent to be idle. */
export async function typeWaitingFollowUps(swarm: Swarm): Promise<void> {
  for (const item of swarm.snapshot.inbox.filter(({ kind }) => kind === 'tell').toReversed()) {
    const followUp = swarm.ownerState.followUpOf(item);
    const view = followUp?.typeWhenIdle ? swarm.view(item.source) : undefined;
    const agent = followUp && view && typingRecipient(swarm, followUp.agent, view, swarm.views);
    if (!followUp || agent?.nativeState !== 'idle') continue;
    if (await typeFollowUp(swarm, followUp, agent)) reread(swarm);
  }
}

/** Gives `null` if nothing was typed, and the follow-up goes on waiting. Whatever else happens, it is typed only once. */
async function typeFollowUp(swarm: Swarm, followUp: FollowUp, agent: Agent): Promise<Delivery | null> {
  const folder = swarm.ownerState.followUps;
  let isClaimed = false;
  const claim = () => {
    const unconfirmed = { typeWhenIdle: undefined, note: `typing it to ${agent.name} was interrupted` };
    const [waiting] = findFollowUps(
      folder,
      followUp.place,
      ({ at, line }) => at === followUp.at && followUp.line.startsWith(line),
    );
    isClaimed = waiting?.typeWhenIdle === true && updateFollowUp(folder, followUp, unconfirmed) !== null;
    return isClaimed;
  };
  try {
    const receipt = await swarm.observer?.promptIfIdle(agent.ref, { ...followUp, line: oneLine(followUp.line) }, claim);
    if (!receipt) return null;
    const taken = receipt.caveat ? `who took it ${receipt.caveat}` : 'who took it';
    const delivery = {
      told: receipt.taken,
      note: `it was typed to ${agent.name}, ${receipt.taken ? taken : `and ${receipt.note}`}`,
    };
    settleFollowUp(folder, followUp, delivery);
    return delivery;
  } catch (error) {
    if (!isClaimed) return null;
    const wasNothingTyped = error instanceof SwarmError && error.code === 'refused';
    const note = messageOf(error).replace(/\.$/, '');
    updateFollowUp(folder, followUp, { note, typeWhenIdle: wasNothingTyped });
    return wasNothingTyped ? null : { told: false, note };
  }
}

/** A follow-up ends when the owner has sent its line by hand, as it stood or edited. */
export function settleSentFollowUps(swarm: Swarm, { view, item }: Selection, { data }: Outcome): void {
  const sent = data?.sent;
  if (typeof sent !== 'string' || data?.taken === false) return;
  const settled = swarm.wholeInbox.filter(
    ({ source, kind, ref, line }) =>
      source === view.source.id && kind === 'tell' && (ref === item?.ref || oneLine(line ?? '') === oneLine(sent)),
  );
  for (const item of settled) dropFollowUpOf(swarm.ownerState.followUps, locationKey(view.source), item);
  reread(swarm);
}

function reread(swarm: Swarm): void {
  swarm.ownerState.reader.invalidate();
  swarm.changed();
}
