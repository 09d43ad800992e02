/** Freeze, pause and a train's hold. */
import { type Refusal, refuse } from '../../../model/plan.ts';
import { commentsOn, coordinationIssue, has, hashes, type Loop, openWith } from './board.ts';
import { decisionsIn } from './standing.ts';

export const PAUSED = 'paused';
export const FREEZE_WAS_ON = 'The freeze from before stays after a restart.';

export const frozenBy = ({ config, board }: Loop) => openWith(board, config.labels.freeze);
export const heldByTrain = ({ config, board }: Loop) => openWith(board, config.labels.train);

/** What the owner has said on the coordination issue, oldest first, without the `Owner:`. */
function announcements(loop: Loop): string[] {
  const issue = coordinationIssue(loop.board);
  const decisions = issue ? decisionsIn(loop, commentsOn(loop.board, issue.number)) : [];
  // Others can edit the owner's comments, so an edited one may stop work but never restart it.
  return decisions
    .map(({ body, isEdited }) => ({ text: body.replace(/^\s*Owner:\s*/, '').trim(), isEdited }))
    .filter(({ text, isEdited }) => !(isEdited && /^restart/i.test(text)))
    .map(({ text }) => text);
}

/** `null` when there is no pause; otherwise the items on its restart lists, which may be none. */
export function pauseOf(loop: Loop): { resumed: number[] } | null {
  let resumed: number[] = [];
  let isAnnounced = false;
  for (const text of announcements(loop)) {
    const list = /^restart(?: list)?:?\s+((?:(?:#?\d{1,9}\b|PRs?\b|issues?\b|and\b|only\b)[\s,]*)+)\.?$/i.exec(
      text,
    )?.[1];
    if (list) resumed = [...new Set([...resumed, ...(list.match(/\d+/g) ?? []).map(Number)])];
    else if (/^(pause\b|restart everything\.?$)/i.test(text)) [resumed, isAnnounced] = [[], /^pause/i.test(text)];
  }
  const issue = coordinationIssue(loop.board);
  // An owner who does not use swarmtop has no `paused` label, only the comment and the freeze.
  const isByHand = isAnnounced && resumed.length === 0 && issue && has(issue, loop.config.labels.freeze);
  return isByHand || openWith(loop.board, PAUSED).length > 0 ? { resumed } : null;
}

/** The coordination issue's freeze was wanted for itself, and is not only the pause's. */
export function freezeOutlastsPause(loop: Loop): boolean {
  const last = announcements(loop).findLast((text) => /^(freeze|unfreeze|pause)\b/i.test(text)) ?? '';
  return /^freeze/i.test(last) || last.includes(FREEZE_WAS_ON);
}

export function checkPause(loop: Loop, numbers: readonly number[]): Refusal | null {
  const pause = pauseOf(loop);
  if (!pause) return null;
  if (pause.resumed.length === 0) return refuse('The loop is paused until the owner posts a restart list.');
  const left = numbers.filter((number) => !pause.resumed.includes(number));
  if (left.length === 0 && numbers.length > 0) return null;
  return refuse(
    `The loop is paused, and the restart list (${hashes(pause.resumed)}) does not name ${hashes(left) || 'any pull request that this would deploy'}.`,
  );
}

/** For a merge or a deploy. */
export function checkStops(loop: Loop, numbers: readonly number[]): Refusal | null {
  const frozen = frozenBy(loop);
  const freeze = `There is a freeze: ${hashes(frozen)} has the ${loop.config.labels.freeze} label.`;
  return checkPause(loop, numbers) ?? (frozen.length > 0 ? refuse(freeze) : null);
}

/** `own` are the pull requests that this run has labelled. */
export function checkHold(loop: Loop, own: readonly number[] = []): Refusal | null {
  const others = heldByTrain(loop).filter(({ number }) => !own.includes(number));
  if (others.length === 0) return null;
  return refuse(
    `Another train holds ${hashes(others)}. Wait for it; if it has died, run any train or merge in its checkout, or have the owner run "swarmtop loop release".`,
  );
}
