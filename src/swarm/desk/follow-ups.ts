/** Decisions that nobody was told of. One lasts until it is picked up, dismissed, replaced or a week old. */
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Reader } from '../../files/reader.ts';
import { writePrivately } from '../../files/write-file.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { graphOf } from '../../model/graph.ts';
import { standingOf } from '../../model/marks.ts';
import { newInboxItem } from '../../model/records.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import { DAY, toIso } from '../../model/time.ts';
import type { OpenSource } from '../read/open-source.ts';

export interface FollowUp {
  at: number;
  place: string;
  subject: string | null;
  summary: string;
  agent: string | null;
  line: string;
  /** Why the agent was not told. */
  note: string;
  standing: string;
  /** A notice is on its way. If its sender dies, the follow-up shows after this time. */
  hiddenUntil?: number;
}

const LIFE_MS = 7 * DAY;

const pathOf = (folder: string, place: string, subject: string | null) =>
  join(folder, `${fingerprint([place, subject])}.json`);

export function keepFollowUp(folder: string, followUp: FollowUp): void {
  writePrivately(pathOf(folder, followUp.place, followUp.subject), JSON.stringify({ version: 1, ...followUp }));
}

export function dropFollowUp(folder: string, place: string, subject: string | null): void {
  rmSync(pathOf(folder, place, subject), { force: true });
}

const parseFollowUp = (text: string) => JSON.parse(text) as FollowUp;

/** Leaves a later follow-up that has taken this item's place. */
export function dropFollowUpOf(folder: string, place: string, item: InboxItem): void {
  const path = pathOf(folder, place, item.subjectType === 'source' ? null : item.subject);
  if (toIso(parseFollowUp(readFileSync(path, 'utf8')).at) === item.since) rmSync(path, { force: true });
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
    const { subject } = followUp;
    if (standingOf(source.view, subject) !== followUp.standing) return [];
    const isTask = subject !== null && graphOf(source.view.tasks).task(subject);
    return newInboxItem(source.id, {
      tier: 3,
      kind: 'tell',
      subject: subject ?? source.id,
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
