/** Freeze, pause and a train's hold. */
import { type Refusal, refuse } from '../../../model/plan.ts';
import { FREEZE_STAYS_SENTENCE, ownerStatements } from './authority/statements.ts';
import { coordinationIssue, formatNumbers, hasLabel, type Loop, openWith } from './board.ts';

export const PAUSED = 'paused';

export const frozenBy = ({ config, board }: Loop) => openWith(board, config.labels.freeze);
export const itemsInTrain = ({ config, board }: Loop) => openWith(board, config.labels.train);

/** The `Owner:` comments on the coordination issue, oldest first. */
function announcements(loop: Loop) {
  const issue = coordinationIssue(loop.board);
  return ownerStatements(loop).filter(({ comment, hasPrefix }) => hasPrefix && comment.item === issue?.number);
}

/** `null` when there is no pause; otherwise the items on its restart lists, which may be none. */
export function pauseOf(loop: Loop): { resumed: number[] } | null {
  if (frozenBy(loop).length === 0 && openWith(loop.board, PAUSED).length === 0) return null;
  let resumed: number[] = [];
  let isAnnounced = false;
  for (const { text, meaning } of announcements(loop)) {
    if (/^pause\b/i.test(text)) [resumed, isAnnounced] = [[], true];
    if (meaning.kind !== 'resume' || meaning.what !== 'pause') continue;
    if (meaning.items.length === 0) [resumed, isAnnounced] = [[], false];
    else resumed = [...new Set([...resumed, ...meaning.items])];
  }
  const issue = coordinationIssue(loop.board);
  // An owner who does not use swarmtop has no `paused` label, only the comment and the freeze.
  const isByHand = isAnnounced && resumed.length === 0 && issue && hasLabel(issue, loop.config.labels.freeze);
  return isByHand || openWith(loop.board, PAUSED).length > 0 ? { resumed } : null;
}

/** The coordination issue's freeze was wanted for itself, and is not only the pause's. */
export function freezeOutlastsPause(loop: Loop): boolean {
  const last = announcements(loop).findLast(({ text }) => /^(freeze|unfreeze|pause)\b/i.test(text))?.text ?? '';
  return /^freeze/i.test(last) || last.includes(FREEZE_STAYS_SENTENCE);
}

export function checkPause(loop: Loop, numbers: readonly number[]): Refusal | null {
  const pause = pauseOf(loop);
  if (!pause) return null;
  if (pause.resumed.length === 0) return refuse('The loop is paused until the owner posts a restart list.');
  const left = numbers.filter((number) => !pause.resumed.includes(number));
  if (left.length === 0 && numbers.length > 0) return null;
  return refuse(
    `The loop is paused, and the restart list (${formatNumbers(pause.resumed)}) does not name ${formatNumbers(left) || 'any pull request that this would deploy'}.`,
  );
}

/** For a merge or a deploy. */
export function checkStops(loop: Loop, numbers: readonly number[]): Refusal | null {
  const frozen = frozenBy(loop);
  const freeze = `There is a freeze: ${formatNumbers(frozen)} has the ${loop.config.labels.freeze} label.`;
  return checkPause(loop, numbers) ?? (frozen.length > 0 ? refuse(freeze) : null);
}

/** `own` are the pull requests that this run has labelled. */
export function checkHold(loop: Loop, own: readonly number[] = []): Refusal | null {
  const others = itemsInTrain(loop).filter(({ number }) => !own.includes(number));
  if (others.length === 0) return null;
  return refuse(
    `Another train holds ${formatNumbers(others)}. Wait for it; if it has died, run any train or merge in its checkout, or have the owner run "swarmtop loop release".`,
  );
}
