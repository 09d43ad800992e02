import { defineHandler } from '../../handler.ts';
import { oneOf, optional, text } from '../../inputs.ts';
import type { LoopSource } from '../source.ts';
import { loopCommand } from './define.ts';

export const setup = defineHandler(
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
