/**
 * Joins what the forge says now with what it said before. A collaborator can edit or delete an owner's comment, or edit
 * a pull request so that it no longer names its issue. What was seen before is kept, so that none of this undoes a "no".
 * A reply that cannot be read replaces nothing either.
 */
import { issuesOf, looksLikeCoordination } from '../../rules/board.ts';
import type { Comment, Item, Review } from '../forge.ts';

/** With `isComplete`, the items that `fresh` lacks are dropped. */
export function mergeItems(known: readonly Item[], fresh: readonly Item[], isComplete = false): Item[] {
  const before = new Map(known.map((item) => [item.number, item]));
  const items = new Map(isComplete ? [] : before);
  for (const item of fresh) {
    const old = before.get(item.number);
    if (old && item.unreadable) {
      const labels = [...new Set([...old.labels, ...item.labels])];
      items.set(item.number, { ...old, labels, unreadable: item.unreadable });
      continue;
    }
    const formerIssues = old?.isPull ? issuesOf(old) : [];
    const wasCoordination = old && (old.wasCoordination || looksLikeCoordination(old));
    items.set(item.number, {
      ...item,
      ...(formerIssues.length > 0 && { formerIssues }),
      ...(wasCoordination && { wasCoordination }),
    });
  }
  return [...items.values()].sort((one, other) => one.number - other.number);
}

/** `wasReread` says which known comments `fresh` would hold if they still existed. */
export function mergeComments(
  known: readonly Comment[],
  fresh: readonly Comment[],
  isOwner: (login: string) => boolean,
  wasReread: (comment: Comment) => boolean = () => false,
): Comment[] {
  const before = new Map(known.map((comment) => [comment.id, comment]));
  const comments = new Map<number, Comment>();
  for (const old of known) {
    if (!wasReread(old)) comments.set(old.id, old);
    else if (isOwner(old.author)) comments.set(old.id, { ...old, isDeleted: true, unreadable: undefined });
  }
  for (const comment of fresh) {
    if (comment.unreadable) {
      comments.set(comment.id, { ...(before.get(comment.id) ?? comment), unreadable: comment.unreadable });
      continue;
    }
    const old = isOwner(comment.author) ? before.get(comment.id) : undefined;
    const versions = [old?.earlierBody, old?.body === comment.body ? undefined : old?.body].filter(Boolean);
    comments.set(
      comment.id,
      versions.length > 0 ? { ...comment, isEdited: true, earlierBody: versions.join('\n') } : comment,
    );
  }
  return [...comments.values()].sort((one, other) => one.id - other.id);
}

/** `known` are the owners' reviews. A forge does not date the edit of a review, so it counts from `readAt`. */
export function mergeReviews(known: readonly Review[], fresh: readonly Review[], readAt: string): Review[] {
  const deleted = known
    .filter((old) => !fresh.some(({ id }) => id === old.id))
    .map((old): Review => (old.state === 'approved' ? { ...old, state: 'comment' } : old));
  const present = fresh.map((review) => {
    const old = known.find(({ id }) => id === review.id);
    return { ...review, editedAt: old && old.body !== review.body ? readAt : old?.editedAt };
  });
  return [...deleted, ...present];
}
