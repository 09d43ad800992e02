import type { Offer, Selection } from '../../model/action.ts';
import { handlerFor } from '../actions.ts';
import type { Swarm } from '../swarm.ts';
import { typingNotice } from './type-decision.ts';

/** Whether an action applies to the selection, and what it would do. The dashboard's prompt shows this. */
export function offer(swarm: Swarm, action: string, selection: Selection): Offer {
  const offered = sourceOffer(swarm, action, selection);
  const notice = typingNotice(swarm, action, selection);
  return 'refusal' in offered || !notice ? offered : { ...offered, effect: `${offered.effect} ${notice}` };
}

function sourceOffer(swarm: Swarm, action: string, selection: Selection): Offer {
  const { source } = selection.view;
  const handler = handlerFor(action, source.kind)?.handler;
  if (!handler) return swarm.offer(action, selection);
  if (swarm.hostOf(source)?.isDown) return { refusal: `The link to ${source.host} is down` };
  try {
    return handler.offer(selection);
  } catch (error) {
    // A source's `details` are the one part of another machine's snapshot that no schema checks.
    if (source.host === null) throw error;
    return { refusal: `The swarmtop on ${source.host} describes ${source.kind} in a way that this one cannot read` };
  }
}
