/**
 * A follow-up is a decision of the owner's that its agent has not heard, such as a retry while the scheduler was
 * not waiting. It stays in the inbox until the agent gets it or acts on it, the owner dismisses, replaces or undoes
 * it, or a week has passed.
 */

import * as z from 'zod/mini';
import type { Reader } from '../../files/reader.ts';
import { StateStore } from '../../files/state-store.ts';
import type { Delivery } from '../../model/action.ts';
import { progressFingerprintOf } from '../../model/change-marks.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { graphOf } from '../../model/graph.ts';
import { newInboxItem } from '../../model/records.ts';
import { maskSecrets } from '../../model/secrets.ts';
import type { InboxItem, View } from '../../model/snapshot.ts';
import { DAY, toIso } from '../../model/time.ts';
import { isRunning } from '../../programs/recorded-process.ts';
import type { OpenSource } from '../read/open-source.ts';

const followUpSchema = z.lazy(() =>
  z.object({
    at: z.number(),
    place: z.string(),
    subject: z.nullable(z.string()),
    /** The tasks of a batch, which has one follow-up for them all. */
    subjects: z.optional(z.array(z.string())),
    summary: z.string(),
    agent: z.nullable(z.string()),
    line: z.string(),
    kind: z.optional(z.string()),
    isCommand: z.optional(z.boolean()),
    /** Why the agent was not told. */
    note: z.string(),
    /** The subject's `progressFingerprintOf` as the decision left it. */
    standing: z.string(),
    /** The same for each of `subjects`. */
    progressOfEach: z.optional(z.array(z.string())),
    /** A notice is on its way. If its sender dies, the follow-up shows after this time. */
    hiddenUntil: z.optional(z.number()),
    /** The id of the sender's process, where its death shows the follow-up at once. */
    sender: z.optional(z.number()),
    /** The line is to be typed to the agent once it is idle. */
    typeWhenIdle: z.optional(z.boolean()),
  }),
);

export type FollowUp = z.infer<typeof followUpSchema>;

const LIFE_MS = 7 * DAY;
const MOST_NAMED = 20;

const storeAt = (folder: string) => new StateStore(folder, followUpSchema);

const nameOf = ({ place, subject, subjects, kind }: FollowUp) =>
  fingerprint([place, subjects ?? subject, ...(kind ? [kind] : [])]);

const isSameDecision = (a: FollowUp, b: FollowUp) => a.at === b.at && maskSecrets(a.summary) === maskSecrets(b.summary);

/** It takes the place of an earlier one with the same subject and kind. Only the line, which is to be typed, is kept unmasked. */
export function keepFollowUp(folder: string, followUp: FollowUp): void {
  storeAt(folder).write(nameOf(followUp), {
    ...followUp,
    summary: maskSecrets(followUp.summary),
    note: maskSecrets(followUp.note),
  });
}

/** Changes a follow-up unless it was undone, heard or replaced meanwhile. Gives it as it was before. */
export function updateFollowUp(folder: string, followUp: FollowUp, change: Partial<FollowUp>): FollowUp | null {
  const kept = storeAt(folder).read(nameOf(followUp));
  if (!kept || !isSameDecision(kept, followUp)) return null;
  keepFollowUp(folder, { ...kept, ...change });
  return kept;
}

/** Ends the follow-up if its agent was told, and otherwise shows it with the reason. */
export function settleFollowUp(folder: string, followUp: FollowUp, { told, note }: Delivery): void {
  const store = storeAt(folder);
  const kept = store.read(nameOf(followUp));
  if (!told) updateFollowUp(folder, followUp, { note, hiddenUntil: undefined });
  else if (kept && kept.at <= followUp.at) store.remove(nameOf(followUp));
}

export function findFollowUps(folder: string, place: string, isWanted: (followUp: FollowUp) => boolean): FollowUp[] {
  const store = storeAt(folder);
  return store.names().flatMap((name) => {
    const followUp = store.read(name);
    return followUp?.place === place && isWanted(followUp) ? followUp : [];
  });
}

export function dropFollowUps(folder: string, place: string, isOver: (followUp: FollowUp) => boolean): void {
  for (const followUp of findFollowUps(folder, place, isOver)) storeAt(folder).remove(nameOf(followUp));
}

/** Leaves a later follow-up that has taken this item's place. */
export function dropFollowUpOf(folder: string, place: string, item: InboxItem): void {
  dropFollowUps(folder, place, ({ at, summary }) => toIso(at) === item.since && summary === item.title);
}

/** The follow-ups that still stand, each with its inbox item. */
export function readFollowUps(
  folder: string,
  reader: Reader,
  sources: readonly OpenSource[],
  now: number,
): Map<InboxItem, FollowUp> {
  const { parse } = storeAt(folder);
  const entries = reader.list(folder).flatMap(({ name, path }): [InboxItem, FollowUp][] => {
    const stored = name.endsWith('.json') ? reader.file(path, parse)?.value : undefined;
    const view = sources.find(({ key }) => key === stored?.place)?.view;
    const followUp = stored && view && isDue(stored, now) && whatRemainsOf(stored, view);
    return followUp ? [[itemOf(followUp, view), followUp]] : [];
  });
  return new Map(entries);
}

function isDue({ at, hiddenUntil = 0, sender }: FollowUp, now: number): boolean {
  // After the clock has been set back, a follow-up is better shown early than hidden for hours.
  const isBeingSent = now >= at && now < hiddenUntil && (sender === undefined || isRunning(sender));
  return !isBeingSent && now <= at + LIFE_MS;
}

/**
 * Gives `null` once its subject has been acted on. A batch's stays while any of its tasks has not. Its line then names
 * the others, so that an agent never takes it for the last word on a task that the owner has decided again.
 */
function whatRemainsOf(followUp: FollowUp, view: View): FollowUp | null {
  const { kind, subject, subjects, standing, progressOfEach, line } = followUp;
  if (kind !== undefined) return followUp;
  if (!subjects || !progressOfEach)
    return progressFingerprintOf(view, subjects ?? subject) === standing ? followUp : null;
  const changed = subjects.filter((id, index) => progressFingerprintOf(view, id) !== progressOfEach[index]);
  if (changed.length === 0) return followUp;
  if (changed.length === subjects.length) return null;
  const named = changed.length > MOST_NAMED ? `${changed.length} of them` : changed.join(', ');
  return { ...followUp, line: `${line} This no longer holds for ${named}, which changed again: go by the task files.` };
}

function itemOf(
  { subject, subjects, kind, summary, note, agent, line, isCommand, at }: FollowUp,
  { source, tasks }: View,
): InboxItem {
  const subjectType = subject !== null && graphOf(tasks).task(subject) ? 'task' : 'message';
  return newInboxItem(source.id, {
    tier: 3,
    kind: 'tell',
    subject: subject ?? kind ?? (subjects ? `batch-${fingerprint(subjects).slice(-4)}` : source.id),
    subjectType: subject === null ? 'source' : subjectType,
    title: summary,
    why: `Not told: ${note}.`,
    agent,
    line,
    ...(isCommand && { isCommand }),
    options: ['dismiss'],
    advice: { dismiss: 'once you have passed the line on' },
    since: toIso(at),
  });
}
