import type { Selection } from '../../../model/action.ts';
import { refuse } from '../../../model/plan.ts';
import { diffHandler } from '../../shared/diff-action.ts';
import { searchAgentFolder } from '../../shared/evidence/agent-folder.ts';
import type { MediatorSource } from '../source.ts';

const isCandidate = ({ item }: Selection) => item?.kind === 'review';

export const diff = diffHandler<MediatorSource>({
  offer(selection) {
    const { task, agent } = selection;
    const name = isCandidate(selection) ? 'the result' : (task?.id ?? (agent?.folder && agent.name));
    return name ? { effect: `Show the work behind ${name}.` } : refuse('It has no task, and so no work to show');
  },
  async find({ selection, signal }, { team, context }) {
    const { findCandidateWork, findTaskWork } = await import('../evidence/find-work.ts');
    if (isCandidate(selection)) return findCandidateWork(team, context.run, signal);
    const { agent, view } = selection;
    const id = selection.task?.id ?? view.tasks.find((task) => task.id === agent?.task)?.id;
    if (id === undefined) return searchAgentFolder(selection);
    const search = await findTaskWork(team, id, context.run, signal);
    const runsInFolder = agent?.program && agent.task === id;
    return runsInFolder && search.certain.length + search.likely.length === 0 ? searchAgentFolder(selection) : search;
  },
});
