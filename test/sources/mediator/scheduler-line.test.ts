import { expect, test } from 'vitest';
import { mediatorFiles } from '../../support/mediator-files.ts';
import { aScratch } from '../../support/scratch.ts';

test.each([
  ['pending', /^\/agent-team:agent-team resume The owner decided to skip a\./],
  ['in_progress', /^\/agent-team:agent-team resume /],
  ['blocked', /^\/agent-team:agent-team resume /],
  ['done', /^The owner decided to skip a\..* go on to the merger/],
  ['failed', /^The owner decided to skip a\..* Wait for the owner's decision on b\.$/],
])(
  'after a skip that leaves only a task that is %s, the line is one that the scheduler takes',
  async (status, line) => {
    const scratch = aScratch(mediatorFiles({ a: { status: 'failed' }, b: { status } }));
    expect((await scratch.act('skip', 'a')).line).toMatch(line);
  },
);
