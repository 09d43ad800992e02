import type { Offer, Selection } from '../../model/action.ts';
import type { Queue, View } from '../../model/snapshot.ts';
import { detailsOf } from './members.ts';

const CORRUPT = { refusal: 'The queue cannot be read; restore it first' };

export function offer(action: string, { view, item, agent }: Selection): Offer {
  const [queue] = view.queues;
  const { corrupt, restorable } = detailsOf(view);
  const selected = item?.subjectType === 'agent' ? item.subject : agent?.id;
  switch (action) {
    case 'say':
      return { effect: `Post to ${view.source.name} as the owner. The turn stays where it is.` };
    case 'pass':
      return corrupt ? CORRUPT : passOffer(queue, selected);
    case 'unlock':
      return unlockOffer(queue?.locks ?? [], selected);
    case 'heal':
      return corrupt ? CORRUPT : healOffer(view, selected);
    case 'restore':
      if (!corrupt) return { refusal: 'The queue is sound; there is nothing to restore' };
      return restorable
        ? {
            effect: `Put back the last good queue (${restorable.join(', ')}), or name the members. The corrupt file is kept.`,
          }
        : { effect: 'There is no good copy: name the members in order. The corrupt file is kept.' };
    case 'chat-show':
      return { effect: 'Read the whole chat, from its end.' };
    case 'journal':
      return agent ? { effect: `Read the journal of ${agent.id}.` } : { refusal: 'No member is selected' };
    case 'chat-init':
      return { refusal: `${view.source.name} is a chat already` };
    default:
      return { refusal: `The chat has no ${action}` };
  }
}

function passOffer(queue: Queue | undefined, selected: string | undefined): Offer {
  const [turn, next] = queue?.order ?? [];
  if (turn === undefined || next === undefined) return { refusal: 'The queue has nobody to pass the turn to' };
  if (selected !== undefined && selected !== turn) return { refusal: `The turn is with ${turn}, not ${selected}` };
  return { effect: `Move ${turn} to the end of the queue with no entry. ${next} speaks next.`, preset: { turn } };
}

function unlockOffer(locks: Queue['locks'], selected: string | undefined): Offer {
  const ranked = locks.toSorted((a, b) => Number(b.stale) - Number(a.stale));
  const lock = selected === undefined ? ranked[0] : ranked.find(({ agent }) => agent === selected);
  if (!lock) return { refusal: selected === undefined ? 'Nobody holds a lock' : `${selected} holds no lock` };
  const choices = [lock, ...ranked.filter((other) => other !== lock)];
  return {
    effect: lock.stale
      ? `Remove the stale lock of ${lock.agent}, so that the others can write.`
      : `The lock of ${lock.agent} is fresh: it may be writing now. Removing it needs force.`,
    preset: { name: lock.agent },
    choices: { name: choices.map(({ agent, stale }) => ({ value: agent, note: stale ? 'stale' : 'fresh' })) },
  };
}

function healOffer(view: View, selected: string | undefined): Offer {
  const { silent } = detailsOf(view);
  const name = view.agents.find(({ id }) => id === selected)?.id ?? silent[0];
  if (name === undefined) return { refusal: 'No member is silent' };
  const names = [...new Set([name, ...silent])];
  return {
    effect: `Ask OpenClaw about ${name}. If it is down, note that in its journal and wake it, which starts a paid model turn.`,
    preset: { name },
    choices: { name: names.map((value) => ({ value, note: silent.includes(value) ? 'silent' : 'not silent' })) },
  };
}
