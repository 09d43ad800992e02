/** What an owner says without a comment: by opening an issue, closing or renaming a pull request, or setting a label. */
import { sameName } from '../../../../model/text.ts';
import type { Comment, Item, ItemEvent } from '../../forge/forge.ts';
import { coordinationThreads, hasLabel, isOwnerLogin, itemNumbered, type Loop } from '../board.ts';

const asComment = ({ id, item, actor, at, order }: ItemEvent, url: string, body: string): Comment => {
  return { id, item, order, url, body, author: actor, createdAt: at, isEdited: false };
};

function objectionIn(event: ItemEvent, item: Item): string | null {
  // A merge closes its pull request too, which is no objection to its deploy.
  const isMerge = item.mergedAt !== null && Date.parse(event.at) >= Date.parse(item.mergedAt) - 1000;
  if (event.kind === 'closed' && !isMerge) return 'Closed this pull request.';
  if (event.kind === 'renamed') return `Changed the title to: ${event.text}`;
  const isHold = event.kind === 'labeled' && ['blocked', 'needs-owner'].includes(event.text.toLowerCase());
  return isHold ? `Added the ${event.text} label.` : null;
}

/** An owner's acts on pull requests that may mean "no", each described as a comment. */
export function ownerEventsAsComments(loop: Loop): Comment[] {
  return (loop.board.events ?? []).flatMap((event) => {
    const item = itemNumbered(loop.board, event.item);
    const text = item?.isPull && isOwnerLogin(loop, event.actor) && objectionIn(event, item);
    return text ? asComment(event, item.url, `(${text})`) : [];
  });
}

/** What an owner allowed for one branch is not allowed for another, whoever made the change. */
export function retargetedPulls({ board }: Loop): Comment[] {
  return (board.events ?? [])
    .filter(({ kind }) => kind === 'retargeted')
    .map((event) =>
      asComment(event, itemNumbered(board, event.item)?.url ?? '', '(Changed the branch to merge into.)'),
    );
}

/** Where someone who is no owner ended a freeze, unless it is known that no owner had set it. */
export function freezesEndedByOthers(loop: Loop): Comment[] {
  const { events = [] } = loop.board;
  const { freeze } = loop.config.labels;
  const isFreeze = ({ text }: ItemEvent) => sameName(text, freeze);
  return events.flatMap((event, index) => {
    const item = itemNumbered(loop.board, event.item);
    const endsIt =
      event.kind === 'closed' ? item && hasLabel(item, freeze) : event.kind === 'unlabeled' && isFreeze(event);
    if (!endsIt || isOwnerLogin(loop, event.actor)) return [];
    const set = events
      .slice(0, index)
      .findLast((each) => each.item === event.item && each.kind === 'labeled' && isFreeze(each));
    if (set && !isOwnerLogin(loop, set.actor)) return [];
    return asComment(event, item?.url ?? '', '(Ended the freeze without the owner.)');
  });
}

/** An issue's description is its first comment. Only those that start `Owner:` or name a number can concern a merge. */
export function ownerIssues(loop: Loop): Comment[] {
  return loop.board.items.flatMap(({ number, isPull, author, title, body, url, createdAt }) => {
    const isRelevant = !isPull && /owner\W{0,3}[:：]|#\d|PRs? ?\d|\/pulls?\//i.test(`${title} ${body}`);
    if (!isRelevant || !isOwnerLogin(loop, author) || coordinationThreads(loop.board).includes(number)) return [];
    const text = /^\W*owner/i.test(body) ? `${body}\n${title}` : `${title}\n${body}`;
    return { id: number, item: number, author, url, createdAt, body: text.trim(), isEdited: false };
  });
}
