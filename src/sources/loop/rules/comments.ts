/** The teams' comments: `Status: <status> | Team: <name> | <context>`, then at most four lines. */
import { type Refusal, refuse, refuseAsUsageError } from '../../../model/plan.ts';
import { oneLine } from '../../../model/text.ts';
import type { Comment, Item } from '../forge/forge.ts';
import { commentsOn, type Loop } from './board.ts';

export interface StatusComment {
  status: string;
  team: string;
  context: string;
  lines: string[];
}

/** The name in the header when the owner does a team's kind of work, such as a review or a deploy. */
export const OWNER_AS_TEAM = 'Owner';
/** The last line when the owner posts in a team's name, so that the login is not taken for a shared one. */
export const ENTERED_BY_OWNER = 'Entered by the owner.';

const MOST_LINES = 5;

export function parseStatus(body: string): StatusComment | null {
  const [first = '', ...lines] = body.trim().split(/\r\n?|\n/);
  // A header in bold, or with full-width punctuation, may be that of a review which takes an approval back.
  const header = first.replaceAll('**', '').replace(/(?<=status|team)：/gi, ':');
  const [status = '', team = '', ...context] = header.split(/[|｜]/).map((part) => part.trim());
  if (!/^status:/i.test(status) || !/^team:/i.test(team)) return null;
  return {
    status: status.slice('Status:'.length).trim().toLowerCase(),
    team: team.slice('Team:'.length).trim(),
    context: context.join(' | '),
    lines: lines.map((line) => line.trim()).filter(Boolean),
  };
}

/** `Owner:` as people type it: in any case, in bold, or with a full-width colon. A quotation is not the owner's own. */
export const OWNER_PREFIX = /^\s*[*_]{0,2}owner[*_]{0,2} ?:[*_]{0,2}/i;

export const startsAsOwner = (body: string): boolean => /^\s*Owner:/.test(body);

export const contextOf = ({ isPull, number }: Item): string => `${isPull ? 'PR' : 'Issue'} #${number}`;

/** The words of a decision. A leading `Owner:` of the owner's own is not doubled. */
export const asOwner = (text: string): string => `Owner: ${text.trim().replace(/^Owner:\s*/, '')}`;

/** The value of a line such as `Plan: …`. */
export function fieldOf({ lines }: StatusComment, name: string): string | undefined {
  const line = lines.find((candidate) => candidate.toLowerCase().startsWith(`${name.toLowerCase()}:`));
  return line?.slice(name.length + 1).trim() || undefined;
}

export type Report = Comment & StatusComment;

/** The status comments among these, of one status or of all. */
export function reportsIn(comments: readonly Comment[], status?: string): Report[] {
  return comments.flatMap((comment) => {
    const parsed = parseStatus(comment.body);
    return parsed && (status === undefined || parsed.status === status) ? [{ ...comment, ...parsed }] : [];
  });
}

/** The item's newest comment of this status, which says why it has that label. */
export const lastReport = (loop: Loop, item: Item, status: string): Report | undefined =>
  reportsIn(commentsOn(loop.board, item.number), status).at(-1);

/** Each value is put on one line, so that no text can forge a header or a field. */
export function formatStatus({ status, team, context, lines }: StatusComment): string {
  return [`Status: ${status} | Team: ${team} | ${context}`, ...lines].map(oneLine).filter(Boolean).join('\n');
}

export interface Draft {
  status: string;
  text: string;
  options?: string;
  recommendation?: string;
  deadline?: string;
}

/** A comment that only says that work has started or still waits. */
const NO_NEWS =
  /^((i|we)('m|'re| am| are| have)? )?(just |still |now )?(start(ed|ing)( work(ing)?)?|queued|waiting|re-?armed|working|in progress|on it|no (update|change|news)s?)( on (it|this))?( now| yet)?[.!…]{0,3}$/i;

/** The lines under the header of what a team wants to say, or why it may not. */
export function draftLines({ status, text, options, recommendation, deadline }: Draft): string[] | Refusal {
  const labelled = (name: string, line: string) => (line.startsWith(`${name}:`) ? line : `${name}: ${line}`);
  const given = Object.entries({ Options: options, Recommendation: recommendation, Deadline: deadline });
  const [first = '', ...rest] = text
    .split(/\r\n?|\n/)
    .map(oneLine)
    .filter(Boolean);
  if (NO_NEWS.test(oneLine(text))) {
    return refuse('A comment that only says started or still waiting is not posted. Say what changed.');
  }
  const opening = { blocked: 'Waiting on', 'needs-owner': 'Decision', 'mandate-recorded': 'Owner' }[status];
  const lines = [
    opening ? labelled(opening, first) : first,
    ...rest,
    ...given.flatMap(([name, value]) => (value ? [labelled(name, oneLine(value))] : [])),
  ];
  if (status !== 'mandate-recorded' && lines.some(startsAsOwner)) {
    return refuse("Only the owner writes Owner: lines. Link to the owner's own comment instead.");
  }
  const missing = ['Options', 'Recommendation'].find((name) => !lines.some((line) => line.startsWith(`${name}:`)));
  if (status === 'needs-owner' && missing) return refuseAsUsageError(`An escalation needs --${missing.toLowerCase()}.`);
  if (lines.length < MOST_LINES) return lines;
  return refuse(
    `A comment keeps to ${MOST_LINES} lines with its header; this has ${lines.length + 1}. Put the evidence in the pull request.`,
  );
}
