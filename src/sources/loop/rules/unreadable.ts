/** What the forge would not tell about one item stops that item, and whatever an owner's words on it could stop. */
import { memoize } from '../../../model/memoize.ts';
import { type Refusal, refuse } from '../../../model/plan.ts';
import { type Board, coordinationThreads, type Loop, pullIssueLinks } from './board.ts';

export const describeUnreadable = (item: number, cause: string): string => `#${item} cannot be read in full. ${cause}`;

/** For each such item, whole sentences that name it and the cause. */
export const unreadableItems = memoize(({ items, comments, failures = [] }: Board) => {
  const causes = [
    ...items.flatMap(({ number, unreadable }) => (unreadable ? { item: number, cause: unreadable } : [])),
    ...comments.flatMap(({ item, unreadable }) => (unreadable ? { item, cause: unreadable } : [])),
    ...failures,
  ];
  return new Map(causes.map(({ item, cause }) => [item, describeUnreadable(item, cause)]));
});

/** For a train, a merge or a deploy of these pull requests. */
export function checkReadable({ board }: Loop, pulls: readonly number[]): Refusal | null {
  const unreadable = unreadableItems(board);
  if (unreadable.size === 0) return null;
  const issues = pullIssueLinks(board).flatMap(({ pull, issue }) => (pulls.includes(pull) ? issue : []));
  const [why] = [...pulls, ...issues, ...coordinationThreads(board)].flatMap((number) => unreadable.get(number) ?? []);
  return why ? refuse(why) : null;
}
