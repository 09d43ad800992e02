import type { TaskHandlers } from '../../shared/task-actions.ts';
import type { LoopSource } from '../source.ts';
import { fail, unblock } from './block.ts';
import { claim, loopClaim } from './claim.ts';
import { loopComment } from './comment.ts';
import { complete, tidy } from './complete.ts';
import { answered, decide } from './decide.ts';
import { deploy } from './deploy.ts';
import { diff } from './diff.ts';
import { freeze, unfreeze } from './freeze.ts';
import { gate } from './gate.ts';
import { confirm, grant, revoke } from './grant.ts';
import { incident } from './incident.ts';
import { merge } from './merge.ts';
import { next } from './next.ts';
import { abort, pause, restart } from './pause.ts';
import { promote } from './promote.ts';
import { release } from './release.ts';
import { retry } from './retry.ts';
import { review } from './review.ts';
import { scorecard } from './scorecard.ts';
import { setup } from './setup.ts';
import { skip } from './skip.ts';
import { swap } from './swap.ts';
import { train } from './train.ts';

const onTasks: TaskHandlers<LoopSource> = { claim, complete, retry, swap, skip, fail, abort };

/** In the order of the help and the manual. */
export const HANDLERS = [
  ...Object.values(onTasks),
  ...[setup, next, loopClaim, loopComment, unblock, review],
  ...[promote, decide, answered, grant, confirm, revoke, freeze, unfreeze, pause, restart, release, tidy],
  ...[gate, train, merge, deploy, incident, scorecard, diff],
];
