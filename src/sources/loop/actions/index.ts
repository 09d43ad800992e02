import type { TaskHandlers } from '../../shared/actions/task-actions.ts';
import type { LoopSource } from '../source.ts';
import { claim, complete, loopClaim, tidy } from './claim-and-finish.ts';
import { loopComment } from './comment.ts';
import { answered, decide } from './decide.ts';
import { confirm, grant, revoke } from './grant.ts';
import { gate, merge, train } from './merge-train.ts';
import { next } from './next.ts';
import { fail, retry, skip, swap, unblock } from './recover.ts';
import { deploy, promote, release } from './releases.ts';
import { diff, review } from './review.ts';
import { scorecard } from './scorecard.ts';
import { setup } from './setup.ts';
import { abort, freeze, incident, pause, restart, unfreeze } from './stops.ts';

const onTasks: TaskHandlers<LoopSource> = { claim, complete, retry, swap, skip, fail, abort };

/** In the order of the help and the manual. */
export const HANDLERS = [
  ...Object.values(onTasks),
  ...[setup, next, loopClaim, loopComment, unblock, review],
  ...[promote, decide, answered, grant, confirm, revoke, freeze, unfreeze, pause, restart, release, tidy],
  ...[gate, train, merge, deploy, incident, scorecard, diff],
];
