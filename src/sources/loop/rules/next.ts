import type { TeamKey } from '../config/config.ts';
import type { Item } from '../forge/forge.ts';
import { hashes, type Loop } from './board.ts';
import { checkClaim } from './claims.ts';
import { SEVERITIES, type State, severityOf, stateOf, teamOf, workInProgress } from './states.ts';
import { checkPause, heldByTrain, pauseOf } from './stops.ts';

export interface Suggestion {
  kind: 'continue' | 'claim' | 'review' | 'train' | 'backlog' | 'wait';
  items: number[];
  text: string;
  command: string | null;
}

/** Best first: its own work, a claim, then reviews, train preparation and the backlog batch. */
export function suggestionsFor(loop: Loop, team: TeamKey, gated: readonly number[]): Suggestion[] {
  const allowed = loop.board.items.filter(({ number }) => !checkPause(loop, [number]));
  const inState = (state: State) => allowed.filter((item) => stateOf(loop.config, item) === state);
  const urgency = (item: Item) => SEVERITIES.indexOf(severityOf(item) ?? 'medium');
  const one = (kind: Suggestion['kind'], verb: string, { number, title }: Item, command: string | null) => ({
    kind,
    items: [number],
    text: `${verb} #${number}: ${title}`,
    command: command && `swarmtop loop ${kind} ${number} --team ${team}${command.trimEnd()}`,
  });
  const own = workInProgress(loop, team).filter((item) => allowed.includes(item));
  const claimable = inState('ready')
    .filter((item) => !checkClaim(loop, item, team))
    .sort((a, b) => urgency(a) - urgency(b));
  const toReview = inState('in-review').filter((item) => teamOf(loop, item) !== team);
  const toGate =
    heldByTrain(loop).length > 0
      ? []
      : inState('ready-for-owner').filter(({ isPull, number }) => isPull && !gated.includes(number));
  const backlog = inState('backlog');
  const all = (kind: Suggestion['kind'], items: Item[], text: string, command: string | null): Suggestion[] =>
    items.length > 0 ? [{ kind, items: items.map(({ number }) => number), text, command }] : [];

  const suggestions = [
    ...own.map((item) => one('continue', 'Finish', item, null)),
    ...claimable.slice(0, 5).map((item) => one('claim', 'Claim', item, ' --plan "..."')),
    ...toReview.map((item) => one('review', 'Review', item, ' ')),
    ...all(
      'train',
      toGate,
      `Prepare a train of ${hashes(toGate)}`,
      `swarmtop loop train ${toGate.map(({ number }) => number).join(' ')} --team ${team}`,
    ),
    ...all('backlog', backlog, `Batch the backlog for the owner to promote: ${hashes(backlog)}`, null),
  ];
  const text = pauseOf(loop) ? 'Wait: the loop is paused' : 'Nothing waits for this team';
  return suggestions.length > 0 ? suggestions : [{ kind: 'wait', items: [], text, command: null }];
}
