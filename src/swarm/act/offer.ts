import type { Offer, Selection } from '../../model/action.ts';
import { isRefusal, refuse } from '../../model/plan.ts';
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
  const { source } = selection.view;
  if (!ownerHandlerFor(name) && swarm.hostOf(source)?.isDown) return refuse(`The link to ${source.host} is down`);
  const offered = handlersOffer(name, selection);
  if (isRefusal(offered) || !handlerFor(name, source.kind)?.handler.action.isTypedToAgent) return offered;
  const notice = typingNotice(swarm, selection, swarm.snapshotViews);
  return notice ? { ...offered, effect: `${offered.effect} ${notice}` } : offered;
}

/** The offer as the handler makes it, from the selection alone. */
export function handlersOffer(name: string, selection: Selection): Offer {
  const { item, view } = selection;
  const { kind, host } = view.source;
  const ownerHandler = ownerHandlerFor(name);
  if (ownerHandler) return item ? ownerHandler.offer(item) : refuse('Only an inbox item can be hidden');
  const handler = handlerFor(name, kind)?.handler;
  if (!handler) return refuse(`${kind} has no ${name}`);
  const { action } = handler;
  const needsTarget = action.target !== 'source' && action.target !== 'folder' && !action.targetOptional;
  if (needsTarget && !targetOf(action, selection)) return refuse(`No ${action.target} is selected`);
  try {
    return handler.offer(selection);
  } catch (error) {
    // A source's `details` are the one part of another machine's snapshot that the link's schema does not check.
    if (host === null) throw error;
    return refuse(`The swarmtop on ${host} describes ${kind} in a way that this one cannot read`);
  }
}
