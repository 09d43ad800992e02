import { type Refusal, refuse } from '../../../model/plan.ts';
import { listSome } from '../../../model/text.ts';
import { same, teamNamed } from '../config/config.ts';
import type { Item, Review } from '../forge/forge.ts';
import { commentsOn, isOwnerLogin, type Loop } from './board.ts';
import { fieldOf, OWNER_AS_TEAM, reportsIn } from './comments.ts';
import { mayObject } from './objections.ts';
import { teamOf } from './states.ts';

export interface Verdict extends Review {
  /** As the comment's header has it; `null` for the forge's own kind of review. */
  team: string | null;
}

/** Oldest first. A review that names no commit cannot be tied to any code, so it is none. */
export function verdictsOn(loop: Loop, item: Item, native: readonly Review[]): Verdict[] {
  const posted = reportsIn(commentsOn(loop.board, item.number), 'review-approved').flatMap((report) => {
    const commit = /@ ?[`[]?([0-9a-f]{7,64})\b/i.exec(report.context)?.[1]?.toLowerCase();
    const verdict = fieldOf(report, 'Verdict') ?? 'approved';
    const approves = /^\W*(approve|lgtm|pass)/i.test(verdict) && !/changes requested/i.test(verdict);
    return commit ? [{ author: report.author, team: report.team, commit, approves, at: report.createdAt }] : [];
  });
  const counted = native.filter(({ author, remark }) => !remark || (isOwnerLogin(loop, author) && mayObject(remark)));
  return [...posted, ...counted.map((review) => ({ ...review, team: null }))].sort((a, b) => a.at.localeCompare(b.at));
}

/** By another login and another team. Where both teams use the owner's login, the teams' names must do. */
export function isIndependent(loop: Loop, item: Item, { author, team }: Pick<Verdict, 'author' | 'team'>): boolean {
  const builder = teamOf(loop, item);
  const reviewer = team === null ? undefined : teamNamed(loop.config.teams, team);
  if (builder && builder === reviewer) return false;
  if (!same(author, item.author)) return true;
  return isOwnerLogin(loop, author) && builder !== undefined && (reviewer !== undefined || team === OWNER_AS_TEAM);
}

/** `risky` are the files under `risk_paths` that it changes. */
export function checkReviewed(
  loop: Loop,
  item: Item,
  head: string,
  risky: readonly string[],
  verdicts: readonly Verdict[],
): Refusal | null {
  const it = `#${item.number}`;
  const current = verdicts.filter(({ commit }) => head.startsWith(commit));
  const latest = [...new Map(current.map((verdict) => [`${verdict.author} ${verdict.team}`, verdict])).values()];
  const objection = latest.find(({ approves }) => !approves);
  if (objection) return refuse(`${objection.team ?? objection.author} asked for changes to ${it}.`);
  if (latest.length === 0) {
    const old = verdicts.at(-1);
    return refuse(
      old
        ? `${it} was reviewed at ${old.commit.slice(0, 7)}, but its head has moved to ${head.slice(0, 7)}.`
        : `${it} has not been reviewed.`,
    );
  }
  if (risky.length === 0 || latest.some((verdict) => isIndependent(loop, item, verdict))) return null;
  return refuse(`${it} touches risk paths (${listSome(risky)}) and has no independent review.`);
}

/** Why a pull request that is labelled ready for the owner needs a review all the same. */
export function reviewGap(loop: Loop, item: Item): string | undefined {
  const head = loop.board.heads?.find(({ number }) => number === item.number);
  return head && checkReviewed(loop, item, head.commit, [], verdictsOn(loop, item, head.reviews))?.refusal;
}

/** Whether the last word on its present head asks for changes. */
export function awaitsChanges(loop: Loop, item: Item): boolean {
  const head = loop.board.heads?.find(({ number }) => number === item.number);
  const last = head && verdictsOn(loop, item, head.reviews).findLast(({ commit }) => head.commit.startsWith(commit));
  return last?.approves === false;
}

/** When the present head was first reviewed, if an earlier one was reviewed too. */
export function changedAt(head: string, verdicts: readonly Verdict[]): string | undefined {
  const first = verdicts.findIndex(({ commit }) => head.startsWith(commit));
  return first > 0 ? verdicts[first]?.at : undefined;
}
