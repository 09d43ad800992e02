import type { Offer, Selection } from '../../model/action.ts';
import { targetOf } from '../../model/selection.ts';
import { handlerFor } from '../actions.ts';
import type { Swarm } from '../swarm.ts';
import { ownerHandlerFor } from './hide-item.ts';
import { typingNotice } from './type-decision.ts';

/**
 * Whether an action applies to the selection, and what it would do. The dashboard asks for its footer in every frame, so
 * this must never read a source.
 */
export function offer(swarm: Swarm, name: string, selection: Selection): Offer {
  const { item, view } = selection;
  const { kind, host } = view.source;
  const ownerHandler = ownerHandlerFor(name);
  if (ownerHandler) return item ? ownerHandler.offer(item) : { refusal: 'Only an inbox item can be hidden' };
  if (swarm.hostOf(view.source)?.isDown) return { refusal: `The link to ${host} is down` };
  const handler = handlerFor(name, kind)?.handler;
  if (!handler) return { refusal: `${kind} has no ${name}` };
  const { action } = handler;
  const needsTarget = action.target !== 'source' && action.target !== 'folder' && !action.targetOptional;
  if (needsTarget && !targetOf(action, selection)) return { refusal: `No ${action.target} is selected` };
  try {
    const offered = handler.offer(selection);
    const notice = action.isTypedToAgent && typingNotice(swarm, selection, swarm.snapshotViews);
    return 'refusal' in offered || !notice ? offered : { ...offered, effect: `${offered.effect} ${notice}` };
  } catch (error) {
    // A source's `details` are the one part of another machine's snapshot that no schema checks.
    if (host === null) throw error;
    return { refusal: `The swarmtop on ${host} describes ${kind} in a way that this one cannot read` };
  }
}
