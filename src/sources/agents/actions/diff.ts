import { basename } from 'node:path';
import { refuse } from '../../../model/plan.ts';
import { diffHandler } from '../../shared/actions/diff-action.ts';
import { searchAgentFolder } from '../../shared/evidence/agent-folder.ts';
import type { RunningAgents } from '../source.ts';

/** It also serves every source with no handler of its own, where all that is known is the agent's folder. */
export const diff = diffHandler<RunningAgents>({
  offer: ({ agent }) =>
    agent?.folder
      ? { effect: `Show the changes in ${basename(agent.folder)}.` }
      : refuse('No folder is known for its work'),
  find: ({ selection }) => searchAgentFolder(selection),
});
