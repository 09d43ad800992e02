import { applySplices, editJson } from '../../../files/json-edit.ts';
import { type Refusal, refuseAsUsageError } from '../../../model/plan.ts';
import { sameName } from '../../../model/text.ts';
import { localTime } from '../../../model/time.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { isUsableName, unusableName } from '../names.ts';
import { MAX_MEMBERS, propertyOf, type QueueFile } from './queue.ts';

/** The queue's text with the first name moved to the end. Only the names move, so the layout stays as it is. */
export function rotatedQueueText({ text, slots }: QueueFile): string {
  const splices = slots.map((slot, index) => {
    const next = slots[(index + 1) % slots.length] ?? slot;
    return {
      start: slot.offset,
      end: slot.offset + slot.length,
      text: text.slice(next.offset, next.offset + next.length),
    };
  });
  return applySplices(text, splices);
}

export function afterTurn(queue: QueueFile, name: string, now: number): string {
  const time = localTime(now, "yyyy-MM-dd'T'HH:mm:ss");
  const key = [...queue.lastWrite.keys()].find((known) => sameName(known, name)) ?? name;
  return propertyOf(queue.root, 'last_write')?.type === 'object'
    ? editJson(rotatedQueueText(queue), ['last_write', key], time)
    : editJson(rotatedQueueText(queue), ['last_write'], { [key]: time });
}

export function newQueue(names: readonly string[]): string | Refusal {
  if (names.length > MAX_MEMBERS) return refuseAsUsageError(`A chat takes at most ${MAX_MEMBERS} members.`);
  for (const [index, name] of names.entries()) {
    if (!isUsableName(name)) return refuseAsUsageError(`${unusableName(name)}.`);
    if (sameName(name, OWNER) || sameName(name, 'owner'))
      return refuseAsUsageError(`"${name}" is the owner, who needs no turn.`);
    if (names.findIndex((other) => sameName(other, name)) < index) return refuseAsUsageError(`${name} is named twice.`);
  }
  return `${JSON.stringify({ queue: names, current: 0, last_write: {} }, null, 2)}\n`;
}
