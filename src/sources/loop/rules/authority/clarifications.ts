/**
 * Where an owner's words did something other than what the owner may have meant: they suspended a decision, they look
 * like an approval and allow nothing, or they ask for a freeze that no label shows. The word lists here only choose
 * what the owner is asked. They never allow or stop anything.
 */
import { DAY } from '../../../../model/time.ts';
import { TEAM_KEYS } from '../../config.ts';
import { isBefore } from '../../forge/forge.ts';
import { coordinationThreads, hasLabel, isOpen, itemNumbered, type Loop, openWith, pullIssueLinks } from '../board.ts';
import { undeployedPulls } from '../releases.ts';
import { frozenBy, pauseOf } from '../stops.ts';
import type { Decision, ReleaseStep } from './decisions.ts';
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
  /** What `loop confirm` would post. */
  decisions: Decision[];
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
  ['unfreeze', /\bunfreez|\bthaw|\b(?:lift|end)\w* the freeze|freeze is (?:over|lifted)|解冻|解除冻结/i],
  ['restart', /^(?:please )?(?:restart|resume|unpause)|恢复|重启/i],
  ['freeze', /\bfreez|\bfrozen|冻结|凍結/i],
  ['pause', /^(?:please )?pause|暂停|暫停/i],
];

/** What a statement seems to ask for, if the labels do not show it. */
function labelActionOf(loop: Loop, { text, scope, meaning }: OwnerStatement): LabelAction | null {
  const [action] = (scope === 'all' && LABEL_ACTIONS.find(([, words]) => words.test(text))) || [];
  const [isFrozen, pause] = [frozenBy(loop).length > 0, pauseOf(loop)];
  const isRestartList = meaning.kind === 'resume' && meaning.items.length > 0;
  const isNeeded = { freeze: !isFrozen, pause: !pause, unfreeze: isFrozen, restart: pause && !isRestartList };
  return action && isNeeded[action] ? action : null;
}

function clarification(loop: Loop, kind: Clarification['kind'], statements: OwnerStatement[], decisions: Decision[]) {
  const pulls = [...new Set(decisions.flatMap((decision) => (decision.kind === 'release' ? [] : decision.pulls)))];
  const labelAction = statements.map((statement) => labelActionOf(loop, statement)).findLast(Boolean) ?? null;
  const soundsLikeNo = statements.some(({ text }) => REFUSING.test(text));
  const id = [statements.at(-1)?.id, ...pulls.slice(0, 1)].join('-');
  return { id, kind, statements, decisions, pulls, labelAction, soundsLikeNo };
}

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
    const decisions = [...pulls].map(([{ statement: _statement, ...decision }, own]) => ({ ...decision, pulls: own }));
    return clarification(loop, 'suspended', words, decisions);
  });
}

const waitingPulls = ({ board }: Loop) => openWith(board, 'ready-for-owner').filter(({ isPull }) => isPull);

/** The steps that words which allow nothing seem to allow. A bare "yes" is about merging only on a pull request. */
function stepsHinted(loop: Loop, statement: OwnerStatement): ReleaseStep[] {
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

/** The decision that the words come nearest to, for what no later decision has settled. */
function decisionHinted(loop: Loop, statement: OwnerStatement, steps: ReleaseStep[]): Decision | null {
  const { board } = loop;
  const later = ownerStatements(loop).filter((other) => isBefore(statement, other));
  const decided = permissionsOf(loop).filter((permission) => later.includes(permission.statement));
  const isSettled = (pull: number | null) =>
    later.some((other) => revokes(other, loop, pull)) ||
    decided.some((other) => (other.kind === 'release' ? pull === null : pull === null || other.pulls.includes(pull)));
  const named = pullsConcernedBy(loop, statement.comment, true).flatMap((number) => itemNumbered(board, number) ?? []);
  // The owner may have given the number of an issue for that of its pull request.
  const forIssues = pullIssueLinks(board).flatMap(
    ({ issue, pull }) =>
      (named.some(({ number, isPull }) => !isPull && number === issue && number !== statement.comment.item) &&
        itemNumbered(board, pull)) ||
      [],
  );
  const near = [...new Set([...named.filter(({ isPull }) => isPull), ...forIssues])];
  if (near.length === 0 && !steps.includes('merge')) {
    const isWaiting = board.tip && undeployedPulls(loop)?.length && !isSettled(null);
    return isWaiting ? { kind: 'release', commit: board.tip ?? '', exception: null } : null;
  }
  const waiting = waitingPulls(loop).filter(({ createdAt }) => createdAt <= statement.at);
  const isAllowed = (pull: number) =>
    TEAM_KEYS.some((team) => steps.every((step) => isDecided(judgeRelease(loop, { step, team, pulls: [pull] }))));
  const pulls = (near.length > 0 || statement.scope !== 'all' ? near : waiting)
    .filter((item) => isOpen(item) || (item.mergedAt && steps.includes('deploy') && !hasLabel(item, 'deployed')))
    .map(({ number }) => number)
    .filter((pull) => !isSettled(pull) && !isAllowed(pull));
  return pulls.length > 0 ? { kind: 'order', team: null, steps, pulls, train: null } : null;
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
    const steps = stepsHinted(loop, statement);
    const decision = steps.length > 0 && decisionHinted(loop, statement, steps);
    if (!decision) continue;
    const next = clarification(loop, 'unclear', [statement], [decision]);
    const isCovered = ({ pulls, statements, kind }: Clarification) =>
      (kind === 'unclear' || statements.includes(statement)) &&
      (next.pulls.length === 0 ? pulls.length === 0 : next.pulls.every((pull) => pulls.includes(pull)));
    if (![...asked, ...found].some(isCovered)) found.push(next);
  }
  return found;
}

/** The owner's last word about a freeze or a pause, if no label follows it and no decision came after it. */
function unappliedStop(loop: Loop, recent: readonly OwnerStatement[]): Clarification[] {
  const isAboutStops = ({ text, scope }: OwnerStatement) =>
    scope === 'all' && LABEL_ACTIONS.some(([, words]) => words.test(text));
  const last = recent.findLast(isAboutStops);
  const action = last && !last.comment.isDeleted && labelActionOf(loop, last);
  if (!action) return [];
  const isStop = action === 'freeze' || action === 'pause';
  const isOvertaken = isStop && permissionsOf(loop).some(({ statement }) => isBefore(last, statement));
  return isOvertaken ? [] : [clarification(loop, 'unapplied', [last], [])];
}

export function clarificationsOf(loop: Loop): Clarification[] {
  const recent = ownerStatements(loop).filter(({ at }) => Date.parse(at) > loop.now - ASKED_FOR_DAYS * DAY);
  const suspended = suspensions(loop);
  const asked = [...suspended, ...unclearApprovals(loop, recent, suspended)];
  const isNew = ({ statements: [words] }: Clarification) =>
    !asked.some(({ statements }) => words && statements.includes(words));
  return [...asked, ...unappliedStop(loop, recent).filter(isNew)];
}
