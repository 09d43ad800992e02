/** Everything that an owner has written on the forge, in order, with what it means and which pull requests it concerns. */

import { memoize } from '../../../../model/memoize.ts';
import { sameName } from '../../../../model/text.ts';
import { type Comment, type ForgeTime, type Item, isBefore, oldestFirst, type Review } from '../../forge/forge.ts';
import { coordinationThreads, isOwnerLogin, itemNumbered, type Loop, pullIssueLinks } from '../board.ts';
import {
  ENTERED_BY_OWNER,
  lastReport,
  OWNER_AS_TEAM,
  OWNER_PREFIX,
  parseStatus,
  type StatusComment,
} from '../comments.ts';
import { ABORTED } from '../releases.ts';
import { isReview, verdictOf } from '../review-verdict.ts';
import { pullsOf, trainReports } from '../train-reports.ts';
import { type Approval, readApproval } from './approvals.ts';
import { freezesEndedByOthers, ownerEventsAsComments, ownerIssues, retargetedPulls } from './owner-acts.ts';

type StatementMeaning =
  | Approval
  /** It plainly takes authority back: for these pull requests or, with none named, for all that it concerns. */
  | { kind: 'revocation'; pulls: number[] }
  /** A freeze or a pause with no reason that could say more. */
  | { kind: 'stop'; what: 'freeze' | 'pause' }
  /** The end of a freeze or a pause, for these items or, with none named, for all. */
  | { kind: 'resume'; what: 'freeze' | 'pause'; items: number[] }
  | { kind: 'branch-rule'; needsUpToDate: boolean }
  /** Anything else. It may be a "no", so it suspends what was allowed before it. */
  | { kind: 'other' };

export interface OwnerStatement extends ForgeTime {
  /** Unique among statements. */
  id: string;
  comment: Comment;
  /** The words on one line, without `Owner:`. */
  text: string;
  hasPrefix: boolean;
  meaning: StatementMeaning;
  /** The pull requests that it concerns. */
  scope: number[] | 'all';
  /** Why words that read as a decision allow nothing. */
  flaw?: 'edited' | 'no-prefix' | 'in-review';
  /** `act`: a request for changes, a label or the like, which `comment` only describes. */
  source: 'comment' | 'review' | 'line' | 'issue' | 'act';
}

/** Subjects that make an `Owner:` comment concern every pull request, wherever it is written. */
const RELEASE_TOPICS = new RegExp(
  [
    'merg|deploy|releas|freez|froz|paus|mandate|revo[kc]|rescind|roll ?out|go(?:es)? live',
    String.raw`\b(?:ship|land|grant|stop|halt|hold|abort|prod|train)|\b(?:PRs|pull requests|everything|anything|nothing|all work)\b`,
    '合[并併入了吧]|[别別不勿要再能]合|部署|上[线線]|[发發][布版佈]|[冻凍][结結]|停|授[权權]|撤[销銷]|所有|全部|一切',
    // The subject of words in any other script cannot be told.
    String.raw`(?![\p{sc=Latin}\p{sc=Han}])\p{L}`,
  ].join('|'),
  'iu',
);

const OWN_REVOCATION =
  /^revoke (?:every grant(?: and decision to merge or deploy)?|the grants and decisions for PRs? ([\d, and]+))\.?$/i;
const PLAIN_REFUSAL =
  /^(?:please )?(?:do not|don['’]t|never|revoke|不要|别|请勿) ?(?:merge|deploy|合并|部署)?(?: ?(?:this|it|PRs?|and|#?\d+),?)*(?: yet)?[.!。]?$/i;
/** One word after "for" names an occasion. A longer reason may say more than the freeze does, and so outlasts it. */
const PLAIN_FREEZE = /^freeze(?: (?:for|during) the [a-z]+)?[.!]?$/i;
const PLAIN_UNFREEZE = /^(?:unfreeze|the freeze is (?:over|lifted)|解冻|解除冻结)[.!。]?$/i;
export const PAUSE_RULE = 'No claims, trains, merges or deploys until a restart list is posted here.';
/** A pause posts this sentence if a freeze is already on. A restart reads it back, and then leaves the freeze. */
export const FREEZE_STAYS_SENTENCE = 'The freeze from before stays after a restart.';
const RESTART_LIST = /^restart(?: list)?:?\s+((?:(?:#?\d{1,9}\b|PRs?\b|issues?\b|and\b|only\b)[\s,]*)+)\.?$/i;

export const branchRuleSentence = (branch: string, needsUpToDate: boolean): string =>
  `${branch} ${needsUpToDate ? 'needs' : 'does not need'} up-to-date heads.`;

export const numbersIn = (text = ''): number[] => (text.match(/(?<!\d)\d{1,9}(?!\d)/g) ?? []).map(Number);

/** The sentences that swarmtop's own commands post on the coordination issue, and their plainest forms by hand. */
function readAnnouncement({ config }: Loop, text: string): StatementMeaning | null {
  if (PLAIN_FREEZE.test(text)) return { kind: 'stop', what: 'freeze' };
  if (text.replace(` ${FREEZE_STAYS_SENTENCE}`, '') === `pause. ${PAUSE_RULE}`) return { kind: 'stop', what: 'pause' };
  if (PLAIN_UNFREEZE.test(text)) return { kind: 'resume', what: 'freeze', items: [] };
  if (/^restart everything\.?$/i.test(text)) return { kind: 'resume', what: 'pause', items: [] };
  const items = numbersIn(RESTART_LIST.exec(text)?.[1]);
  if (items.length > 0) return { kind: 'resume', what: 'pause', items };
  const needsUpToDate = [true, false].find((needs) =>
    sameName(branchRuleSentence(config.branch, needs), text.replace(/\.?$/, '.')),
  );
  return needsUpToDate === undefined ? null : { kind: 'branch-rule', needsUpToDate };
}

/** The names that swarmtop and the original give their trains. */
const USUAL_TRAIN_NAME = /^(?:train-)?\d{4}-?\d\d-?\d\d-\d+$/;

/** In "merge the train later", "later" is a condition. A word is a train's name only if such a train was reported. */
function namesUnknownTrain(loop: Loop, approval: Approval, { id: order, createdAt: at }: Comment): boolean {
  const name = approval.kind === 'order' ? approval.train : null;
  if (name === null || USUAL_TRAIN_NAME.test(name)) return false;
  return !trainReports(loop).some((report) => report.name === name && isBefore(report, { at, order }));
}

function meaningOf(loop: Loop, comment: Comment, text: string, hasPrefix: boolean): StatementMeaning {
  const { item } = comment;
  const announcement = hasPrefix && coordinationThreads(loop.board).includes(item) && readAnnouncement(loop, text);
  if (announcement) return announcement;
  if (hasPrefix && (OWN_REVOCATION.test(text) || PLAIN_REFUSAL.test(text)))
    return { kind: 'revocation', pulls: numbersIn(text) };
  const approval = readApproval(loop.config, text, itemNumbered(loop.board, item)?.isPull ? item : null);
  // An exception's reason may be any words, so only a line break shows where something else begins.
  if (approval?.kind === 'release' && approval.exception && /\S\s*\n\s*\S/.test(comment.body)) return { kind: 'other' };
  return approval && !namesUnknownTrain(loop, approval, comment) ? approval : { kind: 'other' };
}

/** The pull requests that a comment is on, that close the issue it is on, or that it names by number or by train. */
export function pullsConcernedBy(loop: Loop, { item, body, earlierBody = '' }: Comment, hasPrefix: boolean): number[] {
  const text = `${body} ${earlierBody}`.normalize('NFKC');
  const references = text.match(/(?:#|\bPRs? ?|pull requests? |\/pulls?\/)\d+(?:(?:,|,? and|和|、)? ?#?\d+)*/gi) ?? [];
  const closing = pullIssueLinks(loop.board).flatMap(({ pull, issue }) => (issue === item ? pull : []));
  const inTrains = trainReports(loop).flatMap((report) => (text.includes(report.name) ? pullsOf(report) : []));
  return [...new Set([item, ...closing, ...inTrains, ...numbersIn(hasPrefix ? text : references.join(' '))])];
}

function scopeOf(loop: Loop, comment: Comment, text: string, hasPrefix: boolean): OwnerStatement['scope'] {
  const revoked = hasPrefix && !comment.isEdited ? numbersIn(OWN_REVOCATION.exec(text)?.[1]) : [];
  if (revoked.length > 0) return revoked;
  if (coordinationThreads(loop.board).includes(comment.item)) return 'all';
  const earlier = comment.earlierBody?.normalize('NFKC') ?? '';
  const wasPrefixed = OWNER_PREFIX.test(earlier);
  const isOnTopic = (hasPrefix && RELEASE_TOPICS.test(text)) || (wasPrefixed && RELEASE_TOPICS.test(wordsOf(earlier)));
  return isOnTopic ? 'all' : pullsConcernedBy(loop, comment, hasPrefix || wasPrefixed);
}

/** A line break ends a sentence, so that two lines never join into one that the owner did not write. */
const wordsOf = (body: string) =>
  body
    .replace(OWNER_PREFIX, '')
    .trim()
    .replace(/([\p{L}\p{N}])[^\S\n]*\n/gu, '$1.\n')
    .replace(/\s+/g, ' ');

const allows = ({ kind }: StatementMeaning) => kind === 'grant' || kind === 'order' || kind === 'release';

function statementOf(loop: Loop, comment: Comment, source: OwnerStatement['source']): OwnerStatement {
  const body = comment.body.normalize('NFKC');
  const [text, hasPrefix] = [wordsOf(body), OWNER_PREFIX.test(body)];
  const meaning = meaningOf(loop, comment, text, hasPrefix);
  const scope = scopeOf(loop, comment, text, hasPrefix);
  const order = source === 'comment' ? comment.id : comment.order;
  const statement = {
    id: `${source}-${comment.id}`,
    at: comment.createdAt,
    order,
    comment,
    text,
    hasPrefix,
    scope,
    source,
  };
  // Collaborators can edit each other's comments, so an edited one may have been a "no". It counts from the edit.
  if (comment.isEdited) {
    const flaw = allows(meaning) ? 'edited' : undefined;
    return { ...statement, at: comment.editedAt ?? statement.at, order: undefined, meaning: { kind: 'other' }, flaw };
  }
  if (comment.isDeleted && meaning.kind === 'resume') return { ...statement, meaning: { kind: 'assent' } };
  // A deleted decision may have cut an earlier one short.
  if (comment.isDeleted && allows(meaning)) return { ...statement, meaning: { kind: 'other' } };
  if (!allows(meaning) || (hasPrefix && source === 'comment')) return { ...statement, meaning };
  // A forge does not say whether a review's text was edited.
  const flaw = source === 'comment' ? 'no-prefix' : 'in-review';
  // A grant that does not count may still have been meant to cut an earlier one short.
  return { ...statement, flaw, meaning: { kind: meaning.kind === 'grant' ? 'other' : 'assent' } };
}

/** Whether an approving review says anything but plain approval, such as "Findings: not before Monday". */
function hasRemarks({ config }: Loop, { lines }: StatusComment): boolean {
  return lines
    .filter((line) => !/^(?:Risk paths:|Findings: none\.?$)/i.test(line))
    .some((line) => !readApproval(config, line.normalize('NFKC').replace(/^(?:Verdict|Findings): */i, ''), null));
}

/** Of the status comments from an owner's login, only those in which the owner holds work back are statements. */
function holdsWorkBack(loop: Loop, report: StatusComment): boolean {
  const isOwn = report.team === OWNER_AS_TEAM || report.lines.at(-1) === ENTERED_BY_OWNER;
  if (!isOwn) return false;
  if (isReview(report)) return verdictOf(report) !== 'approved' || hasRemarks(loop, report);
  const isResult = new RegExp(`^(?:train |merge of |${ABORTED})`).test(report.context);
  return !isResult && (report.status === 'blocked' || report.status === 'needs-owner');
}

/** None for a review with no words, unless it asks for changes. */
function reviewStatement(loop: Loop, item: number, review: Review): OwnerStatement | [] {
  const { id, author, url, order, at: createdAt, state, editedAt } = review;
  const body = state === 'changes' ? `(Asked for changes.) ${review.body}`.trim() : review.body;
  const comment = { id, order, item, author, body, url, createdAt, editedAt, isEdited: editedAt !== undefined };
  return body.trim() ? statementOf(loop, comment, state === 'changes' ? 'act' : 'review') : [];
}

function readStatements(loop: Loop): OwnerStatement[] {
  const isOwners = ({ author }: { author: string }) => isOwnerLogin(loop, author);
  const comments = loop.board.comments.filter((comment) => {
    const report = isOwners(comment) && !comment.isEdited ? parseStatus(comment.body) : null;
    return report ? holdsWorkBack(loop, report) : isOwners(comment);
  });
  const pulls = loop.board.pulls ?? [];
  const lines = pulls.flatMap(({ lineComments }) => lineComments);
  return [
    ...comments.map((comment) => statementOf(loop, comment, 'comment')),
    ...pulls.flatMap(({ number, reviews }) =>
      reviews.filter(isOwners).flatMap((each) => reviewStatement(loop, number, each)),
    ),
    ...ownerIssues(loop).map((comment) => statementOf(loop, comment, 'issue')),
    ...[...ownerEventsAsComments(loop), ...retargetedPulls(loop)].map((comment) => statementOf(loop, comment, 'act')),
    ...freezesEndedByOthers(loop).map(
      (comment): OwnerStatement => ({ ...statementOf(loop, comment, 'act'), scope: 'all' }),
    ),
    ...lines.filter(isOwners).map((comment) => statementOf(loop, comment, 'line')),
  ].sort(oldestFirst);
}

/** Oldest first. */
export const ownerStatements = memoize(readStatements);

/** The owner's last comment on an item since a team last asked there. With no such question, it must start `Owner:`. */
export function answerTo(loop: Loop, item: Item): OwnerStatement | undefined {
  const question = lastReport(loop, item, 'needs-owner');
  return ownerStatements(loop).findLast(({ source, comment, hasPrefix }) => {
    const isHere = source === 'comment' && comment.item === item.number && !comment.isDeleted;
    return isHere && (question ? comment.id > question.id : hasPrefix);
  });
}

export const concernsPull = ({ scope }: OwnerStatement, pull: number): boolean =>
  scope === 'all' || scope.includes(pull);

/** Whether the branch needs up-to-date heads, as an owner last posted it; `null` if none has. */
export function recordedUpToDateRule(loop: Loop): boolean | null {
  const { meaning, comment } = ownerStatements(loop).findLast((each) => each.meaning.kind === 'branch-rule') ?? {};
  return meaning?.kind === 'branch-rule' && !comment?.isDeleted ? meaning.needsUpToDate : null;
}
