/**
 * Where an owner's words did something other than what the owner may have meant: they suspended a decision, they look
 * like an approval and allow nothing, or they ask for a freeze that no label shows. The word lists here only choose
 * whether the owner is asked. They never allow or stop anything, and no decision is worded from them.
 */
import { DAY } from '../../../../model/time.ts';
import { TEAM_KEYS } from '../../config.ts';
import { type Item, isBefore } from '../../forge/forge.ts';
import {
  coordinationThreads,
  hasLabel,
  isOpen,
  itemNumbered,
  type Loop,
  numbersOf,
  openWith,
  pullIssueLinks,
} from '../board.ts';
import { undeployedPulls } from '../releases.ts';
import { frozenBy, pauseOf } from '../stops.ts';
import type { ReleaseStep } from './decisions.ts';
import {
  isOutstanding,
  objectionsTo,
  type Permission,
  permissionsOf,
  revokes,
  unfinishedPulls,
} from './permissions.ts';
import { type OwnerStatement, ownerStatements, pullsConcernedBy } from './statements.ts';
import { judgeRelease } from './verdict.ts';

export type LabelAction = 'freeze' | 'pause' | 'unfreeze' | 'restart';

export interface Clarification {
  id: string;
  kind: 'suspended' | 'unclear' | 'unapplied';
  /** The owner's words, oldest first. */
  statements: OwnerStatement[];
  /** The decisions that those words suspend. */
  suspended: OwnerStatement[];
  /** The unfinished pull requests that the words concern. They are shown beside the words, and are never a choice. */
  pulls: number[];
  /** The command that would do what the words seem to ask for. */
  labelAction: LabelAction | null;
  /** The words look like a refusal, so confirming is not what is recommended. */
  soundsLikeNo: boolean;
}

const ASKED_FOR_DAYS = 14;
const MERGING = /merg|\bship|\bland\b|合并|合併|合入/i;
const DEPLOYING = /deploy|部署|上线|发布/i;
const AGREEING =
  /approv|lgtm|go ahead|go for it|do it|good to go|green light|\b(?:yes|ok|okay|sure)\b|准|同意|可以|通过|合[吧了]|👍/iu;
const REFUSING = /\b(?:no|not|never|stop|hold|wait)\b|n['’]t\b|不|别|勿|停|等/i;
const LABEL_ACTIONS: [LabelAction, RegExp][] = [
  [
    'unfreeze',
    /\bunfr[eo]|\bthaw|\b(?:(?:lift|end|remov|cancel)\w* (?:the )?|no (?:more )?)freeze|freeze(?:['’]s| is| has| was)?(?: now| been)? (?:over|lifted|ended|done|off)\b|解冻|解除冻结|冻结已?(?:结束|解除)/i,
  ],
  ['restart', /^(?:please )?(?:restart|resume|unpause)|恢复|重启/i],
  ['freeze', /\bfreez|\bfrozen|冻结|凍結/i],
  ['pause', /^(?:please )?pause|暂停|暫停/i],
];

const labelWordIn = ({ text, scope }: OwnerStatement) =>
  scope === 'all' ? LABEL_ACTIONS.find(([, words]) => words.test(text))?.[0] : undefined;

const lastWordOnStops = (loop: Loop) => ownerStatements(loop).findLast(labelWordIn);

/** What the owner's last word about a freeze or a pause seems to ask for, if the labels do not show it. */
function labelActionOf(loop: Loop, last: OwnerStatement): LabelAction | null {
  const action = labelWordIn(last);
  const [isFrozen, pause] = [frozenBy(loop).length > 0, pauseOf(loop)];
  const isRestartList = last.meaning.kind === 'resume' && last.meaning.items.length > 0;
  const isNeeded = { freeze: !isFrozen, pause: !pause, unfreeze: isFrozen, restart: pause && !isRestartList };
  // "Do not lift the freeze" asks for nothing.
  const isDenied = (action === 'unfreeze' || action === 'restart') && REFUSING.test(last.text);
  return action && isNeeded[action] && !isDenied ? action : null;
}

function clarification(
  loop: Loop,
  kind: Clarification['kind'],
  statements: OwnerStatement[],
  pulls: number[] = [],
  suspended: OwnerStatement[] = [],
): Clarification {
  const last = lastWordOnStops(loop);
  const labelAction = last && statements.includes(last) ? labelActionOf(loop, last) : null;
  const soundsLikeNo = statements.some(({ text }) => REFUSING.test(text));
  const id = [statements.at(-1)?.id, ...pulls.slice(0, 1)].join('-');
  return { id, kind, statements, suspended, pulls, labelAction, soundsLikeNo };
}

/** `loop confirm` posts a grant, which is for pull requests. A suspended decision on a commit is posted again instead. */
export const isConfirmable = ({ kind, pulls }: Clarification): boolean => kind === 'unclear' || pulls.length > 0;

/** A later decision on the same pull request or commit takes the place of an earlier one. */
function isReplaced(permission: Permission, later: readonly Permission[], pull: number | null): boolean {
  return later.some((other) => {
    if (permission.kind === 'release' || other.kind === 'release') return other.kind === permission.kind && !pull;
    return pull !== null && other.pulls.includes(pull) && permission.steps.some((step) => other.steps.includes(step));
  });
}

function suspendingWords(loop: Loop, permission: Permission, pull: number | null): OwnerStatement[] {
  const shipped = pull === null ? (undeployedPulls(loop) ?? []) : [];
  const words = [...new Set([pull, ...shipped].flatMap((each) => objectionsTo(loop, permission, each)))];
  // While its label is on, a bare freeze or pause is in the header, and its end brings the decision back.
  const isShown = ({ meaning }: OwnerStatement) => meaning.kind === 'stop' && frozenBy(loop).length > 0;
  return words.some((each) => revokes(each, loop, pull)) || words.every(isShown) ? [] : words;
}

/** Groups the suspended decisions by the words that suspend them, so that the owner is asked about those words once. */
function suspensions(loop: Loop): Clarification[] {
  const permissions = permissionsOf(loop);
  const groups = new Map<string, { words: OwnerStatement[]; pulls: Map<Permission, number[]> }>();
  for (const [index, permission] of permissions.entries()) {
    if (!isOutstanding(loop, permission)) continue;
    for (const pull of permission.kind === 'release' ? [null] : unfinishedPulls(loop, permission)) {
      const words = suspendingWords(loop, permission, pull);
      if (words.length === 0 || isReplaced(permission, permissions.slice(index + 1), pull)) continue;
      const key = words.map(({ id }) => id).join();
      const group = groups.get(key) ?? { words, pulls: new Map() };
      group.pulls.set(permission, [group.pulls.get(permission) ?? [], pull ?? []].flat());
      groups.set(key, group);
    }
  }
  return [...groups.values()].map(({ words, pulls }) => {
    const decisions = [...pulls.keys()].map(({ statement }) => statement);
    return clarification(loop, 'suspended', words, [...new Set([...pulls.values()].flat())], decisions);
  });
}

const waitingPulls = ({ board }: Loop) => openWith(board, 'ready-for-owner').filter(({ isPull }) => isPull);

/** The steps that words which allow nothing speak of. A bare "yes" is about merging only on a pull request. */
function stepsMentioned(loop: Loop, statement: OwnerStatement): ReleaseStep[] {
  const { text, comment, hasPrefix, meaning, flaw, source } = statement;
  if (comment.isDeleted || source === 'act' || !['other', 'assent', 'order'].includes(meaning.kind)) return [];
  const isOnPull = itemNumbered(loop.board, comment.item)?.isPull;
  const isWaitedFor = pullIssueLinks(loop.board).some(
    ({ issue, pull }) => issue === comment.item && waitingPulls(loop).some(({ number }) => number === pull),
  );
  const isOnTopic =
    isOnPull ||
    (isWaitedFor && hasPrefix && source === 'comment') ||
    coordinationThreads(loop.board).includes(comment.item);
  if (!isOnTopic && !hasPrefix && !flaw) return [];
  const steps = [MERGING.test(text) && 'merge', DEPLOYING.test(text) && 'deploy'] as const;
  if (steps.some(Boolean)) return steps.flatMap((step) => step || []);
  return isOnTopic && (hasPrefix || meaning.kind === 'assent') && AGREEING.test(text) ? ['merge'] : [];
}

/** The pull requests that unclear words leave waiting; `null` if a later decision has settled them, or nothing waits. */
function pullsLeftWaiting(loop: Loop, statement: OwnerStatement): number[] | null {
  const { board } = loop;
  const steps = stepsMentioned(loop, statement);
  if (steps.length === 0) return null;
  const concerned = pullsConcernedBy(loop, statement.comment, true);
  // The owner may have given the number of an issue for that of its pull request.
  const named = concerned.filter((number) => number !== statement.comment.item);
  const forIssues = pullIssueLinks(board).flatMap(({ issue, pull }) => (named.includes(issue) ? pull : []));
  const items = board.items.filter(({ number, isPull }) => isPull && [...concerned, ...forIssues].includes(number));
  const pulls = numbersOf(items);
  const later = ownerStatements(loop).filter((other) => isBefore(statement, other));
  const isSettled =
    later.some((other) => (pulls.length > 0 ? pulls : [null]).every((pull) => revokes(other, loop, pull))) ||
    permissionsOf(loop).some(
      (other) =>
        later.includes(other.statement) &&
        (pulls.length === 0 || (other.kind !== 'release' && other.pulls.some((pull) => pulls.includes(pull)))),
    );
  if (isSettled) return null;
  const isAllowed = ({ number }: Item) =>
    TEAM_KEYS.some((team) => steps.every((step) => isDecided(judgeRelease(loop, { step, team, pulls: [number] }))));
  const waits = (item: Item) =>
    (isOpen(item) || (item.mergedAt && steps.includes('deploy') && !hasLabel(item, 'deployed'))) && !isAllowed(item);
  if (items.length > 0) return items.some(waits) ? numbersOf(items.filter(waits)) : null;
  const isAnyWaiting = steps.includes('merge')
    ? statement.scope === 'all' && waitingPulls(loop).some((item) => item.createdAt <= statement.at && waits(item))
    : undeployedPulls(loop)?.length;
  return isAnyWaiting ? [] : null;
}

const isDecided = (verdict: ReturnType<typeof judgeRelease>) => verdict.allowed || verdict.cause === 'checks';

/** Newest first. Only the newest words about a pull request are asked about. */
function unclearApprovals(
  loop: Loop,
  recent: readonly OwnerStatement[],
  asked: readonly Clarification[],
): Clarification[] {
  const found: Clarification[] = [];
  const understood = permissionsOf(loop).filter(
    (each) =>
      each.kind === 'order' &&
      each.pulls.length > 0 &&
      each.pulls.every((pull) => itemNumbered(loop.board, pull)?.isPull),
  );
  for (const statement of recent.toReversed()) {
    if (understood.some((each) => each.statement === statement)) continue;
    const waiting = pullsLeftWaiting(loop, statement);
    if (!waiting) continue;
    const next = clarification(loop, 'unclear', [statement], waiting);
    const isCovered = ({ pulls, statements, kind }: Clarification) =>
      (kind === 'unclear' || statements.includes(statement)) &&
      (waiting.length === 0
        ? pulls.length === 0 || kind === 'suspended'
        : waiting.every((pull) => pulls.includes(pull)));
    if (![...asked, ...found].some(isCovered)) found.push(next);
  }
  return found;
}

/** The owner's last word about a freeze or a pause, if no label follows it and no decision came after it. */
function unappliedStop(loop: Loop, recent: readonly OwnerStatement[]): Clarification[] {
  const last = lastWordOnStops(loop);
  const action = last && recent.includes(last) && !last.comment.isDeleted && labelActionOf(loop, last);
  if (!action) return [];
  const isStop = action === 'freeze' || action === 'pause';
  const isOvertaken = isStop && permissionsOf(loop).some(({ statement }) => isBefore(last, statement));
  return isOvertaken ? [] : [clarification(loop, 'unapplied', [last])];
}

export function clarificationsOf(loop: Loop): Clarification[] {
  const recent = ownerStatements(loop).filter(({ at }) => Date.parse(at) > loop.now - ASKED_FOR_DAYS * DAY);
  const suspended = suspensions(loop);
  const asked = [...suspended, ...unclearApprovals(loop, recent, suspended)];
  const isNew = ({ statements: [words] }: Clarification) =>
    !asked.some(({ statements }) => words && statements.includes(words));
  return [...asked, ...unappliedStop(loop, recent).filter(isNew)];
}
