/** Everything that an owner has written on the forge, in order, with what it means and which pull requests it concerns. */
import { equalsIgnoringCase } from '../../config.ts';
import { type Comment, isBefore, type Moment, type Review } from '../../forge/forge.ts';
import { coordinationThreads, isOwnerLogin, itemNumbered, type Loop, linkedIssues } from '../board.ts';
import { ENTERED_BY_OWNER, isApproval, OWNER_AS_TEAM, parseStatus, type StatusComment } from '../comments.ts';
import { ABORTED } from '../releases.ts';
import { pullsOf, trainReports } from '../train-reports.ts';
import { type Approval, readApproval } from './approvals.ts';

export type Meaning =
  | Approval
  /** It plainly takes authority back: for these pull requests or, with none named, for all that it concerns. */
  | { kind: 'revocation'; pulls: number[] }
  /** A freeze or a pause in the exact words that swarmtop posts, with no reason that could say more. */
  | { kind: 'stop'; what: 'freeze' | 'pause' }
  /** The end of a freeze or a pause, for these items or, with none named, for all. */
  | { kind: 'resume'; what: 'freeze' | 'pause'; items: number[] }
  | { kind: 'branch-rule'; needsUpToDate: boolean }
  /** Anything else. It may be a "no", so it suspends what was allowed before it. */
  | { kind: 'other' };

export interface Statement extends Moment {
  /** Unique among statements. */
  id: string;
  comment: Comment;
  /** The words on one line, without `Owner:`. */
  text: string;
  hasPrefix: boolean;
  meaning: Meaning;
  /** The pull requests that it concerns. */
  scope: number[] | 'all';
  /** Why words that read as a decision allow nothing. */
  flaw?: 'edited' | 'no-prefix' | 'in-review';
}

/** `Owner:` as people type it: in any case, in bold, or with a full-width colon. A quotation is not the owner's own. */
const PREFIX = /^\s*[*_]{0,2}owner[*_]{0,2} ?:[*_]{0,2}/i;

/** Subjects that make an `Owner:` comment concern every pull request, wherever it is written. */
const RELEASE_TOPICS =
  /merg|deploy|\bship|freez|froz|paus|\bgrant|mandate|revo[kc]|rescind|合并|合併|合入|部署|上线|上線|发布|冻结|凍結|暂停|暫停|授权|撤销|マージ|デプロイ|머지|배포|^(?:please )?(?:stop|halt|hold|abort|停止?)(?: \w+)?[\s\p{P}]*$/iu;

const OWN_REVOCATION =
  /^revoke (?:every grant(?: and decision to merge or deploy)?|the grants and decisions for PRs? ([\d, and]+))\.?$/i;
const PLAIN_REFUSAL =
  /^(?:please )?(?:do not|don['’]t|never|revoke|不要|别|请勿) ?(?:merge|deploy|合并|部署)?(?: ?(?:this|it|PRs?|and|#?\d+),?)*(?: yet)?[.!。]?$/i;
export const PAUSE_RULE = 'No claims, trains, merges or deploys until a restart list is posted here.';
export const FREEZE_WAS_ON = 'The freeze from before stays after a restart.';
const RESTART_LIST = /^restart(?: list)?:?\s+((?:(?:#?\d{1,9}\b|PRs?\b|issues?\b|and\b|only\b)[\s,]*)+)\.?$/i;

export const branchRuleSentence = (branch: string, needsUpToDate: boolean): string =>
  `${branch} ${needsUpToDate ? 'needs' : 'does not need'} up-to-date heads.`;

export const numbersIn = (text = ''): number[] => (text.match(/(?<!\d)\d{1,9}(?!\d)/g) ?? []).map(Number);

/** The sentences that swarmtop's own commands post on the coordination issue. */
function readAnnouncement({ config }: Loop, text: string): Meaning | null {
  if (/^freeze\.?$/i.test(text)) return { kind: 'stop', what: 'freeze' };
  if (text.replace(` ${FREEZE_WAS_ON}`, '') === `pause. ${PAUSE_RULE}`) return { kind: 'stop', what: 'pause' };
  if (/^unfreeze\.?$/i.test(text)) return { kind: 'resume', what: 'freeze', items: [] };
  if (/^restart everything\.?$/i.test(text)) return { kind: 'resume', what: 'pause', items: [] };
  const items = numbersIn(RESTART_LIST.exec(text)?.[1]);
  if (items.length > 0) return { kind: 'resume', what: 'pause', items };
  const needsUpToDate = [true, false].find((needs) =>
    equalsIgnoringCase(branchRuleSentence(config.branch, needs), text.replace(/\.?$/, '.')),
  );
  return needsUpToDate === undefined ? null : { kind: 'branch-rule', needsUpToDate };
}

function meaningOf(loop: Loop, { item }: Comment, text: string, hasPrefix: boolean): Meaning {
  const announcement = hasPrefix && coordinationThreads(loop.board).includes(item) && readAnnouncement(loop, text);
  if (announcement) return announcement;
  if (hasPrefix && (OWN_REVOCATION.test(text) || PLAIN_REFUSAL.test(text)))
    return { kind: 'revocation', pulls: numbersIn(text) };
  return readApproval(loop.config, text, itemNumbered(loop.board, item)?.isPull ? item : null) ?? { kind: 'other' };
}

/** The pull requests that a comment is on, that close the issue it is on, or that it names by number or by train. */
export function pullsNear(loop: Loop, { item, body, earlierBody = '' }: Comment, hasPrefix: boolean): number[] {
  const text = `${body} ${earlierBody}`.normalize('NFKC');
  const references = text.match(/(?:#|\bPRs? ?|pull requests? |\/pulls?\/)\d+(?:(?:,|,? and|和|、)? ?#?\d+)*/gi) ?? [];
  const closing = linkedIssues(loop.board).flatMap(({ pull, issue }) => (issue === item ? pull : []));
  const inTrains = trainReports(loop).flatMap((report) => (text.includes(report.name) ? pullsOf(report) : []));
  return [...new Set([item, ...closing, ...inTrains, ...numbersIn(hasPrefix ? text : references.join(' '))])];
}

function scopeOf(loop: Loop, comment: Comment, text: string, hasPrefix: boolean): Statement['scope'] {
  const revoked = hasPrefix && !comment.isEdited ? numbersIn(OWN_REVOCATION.exec(text)?.[1]) : [];
  if (revoked.length > 0) return revoked;
  if (coordinationThreads(loop.board).includes(comment.item)) return 'all';
  const earlier = comment.earlierBody?.normalize('NFKC') ?? '';
  const wasPrefixed = PREFIX.test(earlier);
  const isOnTopic = (hasPrefix && RELEASE_TOPICS.test(text)) || (wasPrefixed && RELEASE_TOPICS.test(wordsOf(earlier)));
  return isOnTopic ? 'all' : pullsNear(loop, comment, hasPrefix || wasPrefixed);
}

/** A line break ends a sentence, so that two lines never join into one that the owner did not write. */
const wordsOf = (body: string) =>
  body
    .replace(PREFIX, '')
    .trim()
    .replace(/([\p{L}\p{N}])[^\S\n]*\n/gu, '$1.\n')
    .replace(/\s+/g, ' ');

const allows = ({ kind }: Meaning) => kind === 'grant' || kind === 'order' || kind === 'release';

function statementOf(loop: Loop, comment: Comment, source: 'comment' | 'review' | 'line'): Statement {
  const body = comment.body.normalize('NFKC');
  const [text, hasPrefix] = [wordsOf(body), PREFIX.test(body)];
  const meaning = meaningOf(loop, comment, text, hasPrefix);
  const scope = scopeOf(loop, comment, text, hasPrefix);
  const order = source === 'comment' ? comment.id : comment.order;
  const statement = { id: `${source}-${comment.id}`, at: comment.createdAt, order, comment, text, hasPrefix, scope };
  // Collaborators can edit each other's comments, so an edited one may have been a "no". It counts from the edit.
  if (comment.isEdited) {
    const flaw = allows(meaning) ? 'edited' : undefined;
    return { ...statement, at: comment.editedAt ?? statement.at, order: undefined, meaning: { kind: 'other' }, flaw };
  }
  const assent = { ...statement, meaning: { kind: 'assent' } } as const;
  if (comment.isDeleted && (allows(meaning) || meaning.kind === 'resume')) return assent;
  if (!allows(meaning) || (hasPrefix && source === 'comment')) return { ...statement, meaning };
  // A forge does not say whether a review's text was edited.
  return { ...assent, flaw: source === 'comment' ? 'no-prefix' : 'in-review' };
}

/** Of the status comments from an owner's login, only those in which the owner holds work back are statements. */
function holdsWorkBack(report: StatusComment): boolean {
  const isOwn = report.team === OWNER_AS_TEAM || report.lines.at(-1) === ENTERED_BY_OWNER;
  if (!isOwn) return false;
  if (report.status === 'review-approved') return !isApproval(report);
  const isResult = new RegExp(`^(?:train |merge of |${ABORTED})`).test(report.context);
  return !isResult && (report.status === 'blocked' || report.status === 'needs-owner');
}

function reviewAsComment(item: number, review: Review): Comment[] {
  const { id, author, url, order, at: createdAt, state } = review;
  const body = state === 'changes' ? `Changes requested. ${review.body}`.trim() : review.body;
  return body.trim() ? [{ id, order, item, author, body, url, createdAt, isEdited: false }] : [];
}

function readStatements(loop: Loop): Statement[] {
  const isOwners = ({ author }: Comment) => isOwnerLogin(loop, author);
  const comments = loop.board.comments.filter((comment) => {
    const report = isOwners(comment) && !comment.earlierBody ? parseStatus(comment.body) : null;
    return report ? holdsWorkBack(report) : isOwners(comment);
  });
  const pulls = loop.board.pulls ?? [];
  const reviews = pulls.flatMap(({ number, reviews }) => reviews.flatMap((review) => reviewAsComment(number, review)));
  const lines = pulls.flatMap(({ lineComments }) => lineComments);
  return [
    ...comments.map((comment) => statementOf(loop, comment, 'comment')),
    ...reviews.filter(isOwners).map((comment) => statementOf(loop, comment, 'review')),
    ...lines.filter(isOwners).map((comment) => statementOf(loop, comment, 'line')),
  ].sort((one, other) => Number(isBefore(other, one)) - Number(isBefore(one, other)));
}

const cache = new WeakMap<Loop, Statement[]>();

/** Oldest first. */
export function ownerStatements(loop: Loop): Statement[] {
  const statements = cache.get(loop) ?? readStatements(loop);
  cache.set(loop, statements);
  return statements;
}

export const concerns = ({ scope }: Statement, pull: number): boolean => scope === 'all' || scope.includes(pull);
