import { tryStat } from '../../../files/try-stat.ts';
import type { Selection } from '../../../model/action.ts';
import type { FoundWork, WorkSearch } from '../work.ts';

const noWork = (whyNone: string): WorkSearch => ({ certain: [], likely: [], whyNone });

/** The changes in an agent's folder. They are certainly that agent's, but only likely to belong to any one of its tasks. */
export function searchAgentFolder({ view, subject, item, task, agent }: Selection): WorkSearch {
  const whyNone = agent ? `No folder is known for ${agent.name}.` : 'No agent is known to have worked on it.';
  if (!agent?.folder) return noWork(whyNone);
  const { folder, program } = agent;
  if (!tryStat(folder)) return noWork(`${agent.name}'s folder ${folder} does not exist, or has been deleted.`);
  const sharing = view.agents.filter(
    (other) => other.ref !== agent.ref && other.folder === folder && other.state !== 'gone',
  );
  const found: FoundWork = {
    name: folder,
    description: folder,
    // A running program edits its whole repository. A configured workspace may lie inside one that is not its own.
    work: { is: 'checkout', folder, onlyBelow: program === null },
    notes:
      sharing.length > 0
        ? [`Other agents work in this folder too: ${sharing.map(({ name }) => name).join(', ')}.`]
        : [],
  };
  const isAboutTask = task !== undefined && (subject?.is === 'task' || item?.subjectType === 'task');
  return isAboutTask ? { certain: [], likely: [found], whyNone } : { certain: [found], likely: [], whyNone };
}
