/** Decisions that nobody was told of. One lasts until it is picked up, dismissed, replaced or a week old. */
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readBytes } from '../../files/read-bytes.ts';
import type { Reader } from '../../files/reader.ts';
import { tryStat } from '../../files/try-stat.ts';
import { writePrivately } from '../../files/write-file.ts';
import type { Delivery } from '../../model/action.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { graphOf } from '../../model/graph.ts';
import { LIMITS } from '../../model/limits.ts';
import { standingOf } from '../../model/marks.ts';
import type { Tell } from '../../model/plan.ts';
import { newInboxItem } from '../../model/records.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import { DAY, toIso } from '../../model/time.ts';
import type { OpenSource } from '../read/open-source.ts';

export interface FollowUp extends Tell {
  at: number;
  place: string;
  subject: string | null;
  summary: string;
  /** Why the agent was not told. */
  note: string;
  standing: string;
  /** A notice is on its way. If its sender dies, the follow-up shows after this time. */
  hiddenUntil?: number;
}

const LIFE_MS = 7 * DAY;

const pathOf = (folder: string, { place, subject, kind }: FollowUp) =>
  join(folder, `${fingerprint(kind ? [place, subject, kind] : [place, subject])}.json`);

const parseFollowUp = (text: string) => JSON.parse(text) as FollowUp;

function stored(path: string): FollowUp | null {
  try {
    return parseFollowUp(readBytes(path, LIMITS.smallFileBytes)?.toString() ?? 'null');
  } catch {
    return null;
  }
}

/** It takes the place of an earlier one with the same subject and kind. */
export function keepFollowUp(folder: string, followUp: FollowUp): void {
  writePrivately(pathOf(folder, followUp), JSON.stringify({ version: 1, ...followUp }));
}

/** A notice can take long. A follow-up that was undone, heard or replaced meanwhile is left so. */
export function settleFollowUp(folder: string, followUp: FollowUp, { told, note }: Delivery): void {
  const path = pathOf(folder, followUp);
  const kept = stored(path);
  if (!kept || kept.at > followUp.at) return;
  if (told) rmSync(path, { force: true });
  else if (kept.at === followUp.at) keepFollowUp(folder, { ...kept, note, hiddenUntil: undefined });
}

export function dropFollowUps(folder: string, place: string, isOver: (followUp: FollowUp) => boolean): void {
  for (const name of tryStat(folder) ? readdirSync(folder) : []) {
    const followUp = name.endsWith('.json') ? stored(join(folder, name)) : null;
    if (followUp?.place === place && isOver(followUp)) rmSync(join(folder, name), { force: true });
  }
}

/** Leaves a later follow-up that has taken this item's place. */
export function dropFollowUpOf(folder: string, place: string, item: InboxItem): void {
  dropFollowUps(folder, place, ({ at, summary }) => toIso(at) === item.since && summary === item.title);
}

export function followUpItems(
  folder: string,
  reader: Reader,
  sources: readonly OpenSource[],
  now: number,
): InboxItem[] {
  return reader.list(folder).flatMap(({ name, path }) => {
    const followUp = name.endsWith('.json') ? reader.file(path, parseFollowUp)?.value : undefined;
    const source = sources.find(({ key }) => key === followUp?.place);
    if (!followUp || !source || now < (followUp.hiddenUntil ?? 0) || now > followUp.at + LIFE_MS) return [];
    const { subject, kind } = followUp;
    if (!kind && standingOf(source.view, subject) !== followUp.standing) return [];
    const isTask = subject !== null && graphOf(source.view.tasks).task(subject);
    return newInboxItem(source.id, {
      tier: 3,
      kind: 'tell',
      subject: subject ?? kind ?? source.id,
      subjectType: subject === null ? 'source' : isTask ? 'task' : 'message',
      title: followUp.summary,
      why: `Not told: ${followUp.note}.`,
      agent: followUp.agent,
      line: followUp.line,
      options: ['dismiss'],
      advice: { dismiss: 'once you have passed the line on' },
      since: toIso(followUp.at),
    });
  });
}
