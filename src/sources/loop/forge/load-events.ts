/** Reads who closed, renamed or labelled what. Only a decision that could still be used makes this worth a request. */

import { MINUTE, SECOND, toIso } from '../../../model/time.ts';
import { utcSeconds } from '../rules/authority/decisions.ts';
import { ownerStatements } from '../rules/authority/statements.ts';
import { type Board, coordinationThreads, itemNumbered, type Loop } from '../rules/board.ts';
import type { Forge, ItemEvent } from './forge.ts';
import { inBatches } from './in-batches.ts';

/** `decidedAt` is the time of the oldest such decision, and `readAt` the forge's time before this reading. */
export async function withEvents(forge: Forge, loop: Loop, decidedAt: string, readAt: number): Promise<Board> {
  const { board } = loop;
  const known = board.eventsRead;
  const isCovered = known && known.from <= decidedAt && decidedAt <= known.until;
  const since = Date.parse(isCovered ? known.until : decidedAt) - SECOND;
  const changed = board.items.flatMap(({ number, updatedAt }) => (Date.parse(updatedAt) >= since ? number : []));
  if (isCovered && changed.length === 0) return board;

  // A pull request can be edited so that it no longer names its issue, but the issue's timeline keeps the reference.
  const spokenOn = ownerStatements(loop).flatMap(({ at, comment: { item }, meaning }) => {
    const isIssue = itemNumbered(board, item)?.isPull === false && !coordinationThreads(board).includes(item);
    return isIssue && at >= decidedAt && meaning.kind === 'other' && changed.includes(item) ? item : [];
  });
  const [events, ...references] = await Promise.all([
    forge.eventsSince(utcSeconds(since - MINUTE), changed),
    ...(await inBatches([...new Set(spokenOn)], (issue) => forge.referencesTo(issue))),
  ]);
  const earlier = (board.events ?? []).filter(
    ({ kind, at }) => kind === 'referenced' || at >= (board.sync?.commentsFrom ?? ''),
  );
  const keyOf = ({ item, id, kind, text }: ItemEvent) => `${item} ${id} ${kind} ${text}`;
  const unique = new Map([...earlier, ...events, ...references.flat()].map((event) => [keyOf(event), event]));
  return {
    ...board,
    events: [...unique.values()].sort((one, other) => one.at.localeCompare(other.at) || one.id - other.id),
    eventsRead: { from: isCovered ? known.from : decidedAt, until: toIso(readAt) },
  };
}
