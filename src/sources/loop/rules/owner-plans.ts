/** What the owner announces on the coordination issue. A stop is labelled first, and its end last. */
import { misuse, refuse } from '../../../model/plan.ts';
import { oneLine } from '../../../model/text.ts';
import { DAY, HOUR, MINUTE, parseTime, SECOND } from '../../../model/time.ts';
import type { TeamKey } from '../config.ts';
import type { Item } from '../forge/forge.ts';
import { decisionSentence, namePulls, type Step } from './authority/decisions.ts';
import { FREEZE_WAS_ON, PAUSE_RULE } from './authority/statements.ts';
import { formatNumbers, hasLabel, type Loop, openWith } from './board.ts';
import { freezeOutlastsPause, frozenBy, PAUSED, pauseOf } from './stops.ts';
import { asOwner } from './task-plans.ts';
import { comment, type ForgePlan, label, unlabel } from './writes.ts';

const announce = (issue: Item, ...sentences: (string | false | undefined)[]) =>
  comment(issue, asOwner(oneLine(sentences.filter(Boolean).join(' '))));

export function freeze(loop: Loop, issue: Item, reason?: string): ForgePlan {
  const name = loop.config.labels.freeze;
  if (hasLabel(issue, name) && (!pauseOf(loop) || freezeOutlastsPause(loop)))
    return refuse('There is a freeze already.');
  return { summary: 'Froze merges and deploys', writes: [...label(issue, name), announce(issue, 'freeze.', reason)] };
}

export function unfreeze(loop: Loop, issue: Item): ForgePlan {
  const frozen = frozenBy(loop);
  if (pauseOf(loop)?.resumed.length === 0)
    return refuse('The loop is paused. Post a restart list with "loop restart".');
  if (frozen.length === 0) return refuse('There is no freeze.');
  const labels = frozen.flatMap((item) => unlabel(item, loop.config.labels.freeze));
  return { summary: `Ended the freeze (${formatNumbers(frozen)})`, writes: [announce(issue, 'unfreeze.'), ...labels] };
}

export function pause(loop: Loop, issue: Item, reason?: string): ForgePlan {
  const name = loop.config.labels.freeze;
  const current = pauseOf(loop);
  if (current?.resumed.length === 0) return refuse('The loop is paused already.');
  const announcement = announce(issue, 'pause.', PAUSE_RULE, hasLabel(issue, name) && FREEZE_WAS_ON, reason);
  return { summary: 'Paused the loop', writes: [...label(issue, PAUSED, name), announcement] };
}

/** With no items, everything resumes. */
export function restart(loop: Loop, issue: Item, items: readonly Item[]): ForgePlan {
  if (!pauseOf(loop)) return refuse('The loop is not paused.');
  const name = loop.config.labels.freeze;
  const thaw = freezeOutlastsPause(loop) ? [] : unlabel(issue, name);
  const stillFrozen = frozenBy(loop).filter(({ number }) => number !== issue.number || thaw.length === 0);
  const warnings =
    stillFrozen.length > 0 ? [`The freeze on ${formatNumbers(stillFrozen)} stays until "loop unfreeze".`] : [];
  if (items.length === 0) {
    const labels = openWith(loop.board, PAUSED).flatMap((item) => unlabel(item, PAUSED));
    return {
      summary: 'Ended the pause',
      writes: [announce(issue, 'restart everything.'), ...thaw, ...labels],
      warnings,
    };
  }
  const writes = [...label(issue, PAUSED), announce(issue, `restart list: ${formatNumbers(items)}`), ...thaw];
  return { summary: `Restarted ${formatNumbers(items)}; the rest stays paused`, writes, warnings };
}

const SPANS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY };

/** A time with no zone is not taken: the teams read the end as UTC, and the owner may have meant local time. */
function endOf(text: string, now: number): number | null {
  const [, count, unit = ''] = /^(\d{1,4}) ?([mhd])$/.exec(text) ?? [];
  if (count) return now + Number(count) * (SPANS[unit] ?? 0);
  return /:\d\d(\.\d+)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)$/i.test(text) ? parseTime(text) : null;
}

export interface GrantInputs {
  team: TeamKey;
  pulls: number[];
  actions: string;
  until: string;
}

export function grant({ config, now }: Loop, issue: Item, { team, pulls, actions, until }: GrantInputs): ForgePlan {
  const words = actions
    .toLowerCase()
    .split(/[\s,+]+/)
    .filter((word) => word && word !== 'and');
  const steps = (['merge', 'deploy'] satisfies Step[]).filter((step) => words.includes(step));
  if (steps.length === 0 || steps.length < new Set(words).size)
    return misuse('--actions is merge, deploy, or merge,deploy.');
  const end = endOf(until.trim(), now);
  if (end === null)
    return misuse(
      `--until is a time with its zone, such as 2026-05-01T18:00:00Z, or a span such as 4h; not "${until}".`,
    );
  if (end < now + SECOND) return misuse(`--until ${until} has already passed.`);
  const sentence = decisionSentence(config, { kind: 'grant', team, steps, pulls, until: end });
  return { summary: `Granted: ${sentence}`, writes: [announce(issue, sentence)] };
}

export function revoke(issue: Item, pulls: readonly number[]): ForgePlan {
  const what =
    pulls.length > 0
      ? `the grants and decisions for ${namePulls(pulls)}`
      : 'every grant and decision to merge or deploy';
  return { summary: `Revoked ${what}`, writes: [announce(issue, `revoke ${what}.`)] };
}
