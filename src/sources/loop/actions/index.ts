import { defineHandler } from '../../handler.ts';
import { oneOf, optional, text } from '../../inputs.ts';
import type { TaskHandlers } from '../../shared/actions/task-actions.ts';
import type { LoopSource } from '../source.ts';
import { claim, complete, loopClaim, tidy } from './claim-and-finish.ts';
import { loopComment } from './comment.ts';
import { answered, decide } from './decide.ts';
import { loopCommand } from './define.ts';
import { confirm, grant, revoke } from './grant.ts';
import { gate, merge, train } from './merge-train.ts';
import { next } from './next.ts';
import { fail, retry, skip, swap, unblock } from './recover.ts';
import { deploy, promote, release } from './releases.ts';
import { diff, review } from './review.ts';
import { scorecard } from './scorecard.ts';
import { abort, freeze, incident, pause, restart, unfreeze } from './stops.ts';

const setup = defineHandler(
  {
    ...loopCommand(
      'setup',
      'Create the config, the labels and the pinned coordination issue; safe to repeat',
      '--repository acme/shop --gate "npm test"',
    ),
    target: 'folder',
    inputs: {
      repository: optional(text('owner/name (default: from the git remote)')),
      forge: optional(oneOf(['github', 'gitea', 'forgejo'], 'the kind of forge')),
      url: optional(text("the forge's address, unless it is github.com")),
      'team-a': optional(text("the first team's name")),
      'team-b': optional(text("the second team's name")),
      gate: optional(text('the command that tests a tree')),
      deploy: optional(text('the command that deploys')),
    },
  },
  {
    offer: () => ({ effect: 'Create whatever is missing of the labels and the coordination issue.', basis: [] }),
    run: async (job, source: LoopSource) => (await import('../commands/setup.ts')).setup(source.sessionOptionsFor(job)),
  },
);

const onTasks: TaskHandlers<LoopSource> = { claim, complete, retry, swap, skip, fail, abort };

/** In the order of the help and the manual. */
export const HANDLERS = [
  ...Object.values(onTasks),
  ...[setup, next, loopClaim, loopComment, unblock, review],
  ...[promote, decide, answered, grant, confirm, revoke, freeze, unfreeze, pause, restart, release, tidy],
  ...[gate, train, merge, deploy, incident, scorecard, diff],
];
