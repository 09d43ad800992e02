/** Reads who closed, renamed or labelled what. Only a decision that could still be used makes this worth a request. */

import { sameName } from '../../../../model/text.ts';
import { MINUTE, SECOND, toIso } from '../../../../model/time.ts';
import { utcSeconds } from '../../rules/authority/decisions.ts';
import { ownerStatements } from '../../rules/authority/statements.ts';
import { type Board, coordinationThreads, itemNumbered, type Loop, numbersOf } from '../../rules/board.ts';
import { frozenBy } from '../../rules/stops.ts';
import type { Forge, ItemEvent, ItemGuard } from '../forge.ts';
import { inBatches } from '../http/in-batches.ts';

/** `decidedAt` is the time of the oldest such decision, and `readAt` the forge's time before this reading. */
export async function withEvents(
  forge: Forge,
  loop: Loop,
  decidedAt: string,
  readAt: number,
  guard: ItemGuard,
): Promise<Board> {
  const { board } = loop;
  const known = board.eventsRead;
  const isCovered = known && known.from <= decidedAt && decidedAt <= known.until;
  const since = Date.parse(isCovered ? known.until : decidedAt) - SECOND;
  const changed = board.items.flatMap(({ number, updatedAt }) =>
    Date.parse(updatedAt) >= since || thawedItems(loop).includes(number) ? number : [],
  );
  if (isCovered && changed.length === 0) return board;

  // A pull request can be edited so that it no longer names its issue, but the issue's timeline keeps the reference.
  const spokenOn = ownerStatements(loop).flatMap(({ at, comment: { item }, meaning }) => {
    const isIssue = itemNumbered(board, item)?.isPull === false && !coordinationThreads(board).includes(item);
    return isIssue && at >= decidedAt && meaning.kind === 'other' && changed.includes(item) ? item : [];
  });
  const [events, ...references] = await Promise.all([
    forge.eventsSince(utcSeconds(since - MINUTE), changed, guard),
    ...(await inBatches(
      [...new Set(spokenOn)],
      async (issue) => (await guard(issue, () => forge.referencesTo(issue))) ?? [],
    )),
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

/** The items that were seen with the freeze label, and no longer freeze anything. */
function thawedItems(loop: Loop): number[] {
  const frozen = numbersOf(frozenBy(loop));
  return Object.keys(loop.board.freezesSeen ?? {})
    .map(Number)
    .filter((number) => !frozen.includes(number));
}

/**
 * A freeze ends with no event when its label is deleted from the repository, its issue is deleted or transferred, or the
 * timeline cannot be read. Nothing then shows that an owner ended it, so it is noted as ended by someone else.
 */
export function withUnexplainedThaws(loop: Loop): Board {
  const { events = [], freezesSeen = {} } = loop.board;
  const { freeze } = loop.config.labels;
  const unexplained = thawedItems(loop).flatMap((item): ItemEvent | [] => {
    const at = freezesSeen[item] ?? '';
    const last = events.findLast(
      (each) => each.item === item && (each.kind === 'closed' || sameName(each.text, freeze)),
    );
    const isExplained = last && last.kind !== 'labeled' && Date.parse(last.at) >= Date.parse(at) - MINUTE;
    return isExplained ? [] : { id: Date.parse(at), item, at, kind: 'unlabeled', actor: 'ghost', text: freeze };
  });
  return { ...loop.board, freezesSeen: {}, events: [...events, ...unexplained] };
}
