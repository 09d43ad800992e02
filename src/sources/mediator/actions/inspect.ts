/** The actions that only show something: a task's diff, history or candidate, and the team's log. */
import type { Selection } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { refuse } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { diffHandler } from '../../shared/actions/diff-action.ts';
import { historyHandler, historyIds } from '../../shared/actions/history-action.ts';
import { LOG_PAGE_INPUT, readLogPage } from '../../shared/actions/log-page.ts';
import { searchAgentFolder } from '../../shared/evidence/agent-folder.ts';
import { containsWholeName } from '../abort/run-records.ts';
import { linesOf } from '../evidence/record-lines.ts';
import type { MediatorSource } from '../source.ts';
import { detailsOf } from '../view/details.ts';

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

const MOST_LINES = 500;
const ABOUT_A_RESULT = /merger|candidate|accept|reject/i;

/** The log's lines that name the subject. Each keeps the time that the scheduler wrote, whose zone is not known. */
export const history = historyHandler(({ selection }, { layout }: MediatorSource) => {
  const ids = historyIds(selection);
  const isAbout = (line: string) =>
    selection.item?.kind === 'review' ? ABOUT_A_RESULT.test(line) : ids.some((id) => containsWholeName(line, id));
  const lines = linesOf(layout.log).filter(isAbout);
  const leftOut = lines.length > MOST_LINES ? [`(${lines.length - MOST_LINES} earlier lines are left out.)`] : [];
  return [...leftOut, ...lines.slice(-MOST_LINES)].map((line) => ({ at: null, text: line.replace(/^\s*[-*] /, '') }));
});

const NO_RESULT = 'No result waits.';

export const showCandidate = defineHandler(
  {
    name: 'candidate',
    command: 'candidate',
    label: 'read result',
    help: "Read the agent team's finished result, which waits to be accepted or rejected",
    example: 'candidate',
    target: 'source',
    inputs: {},
    reads: true,
  },
  {
    offer: ({ view }) =>
      detailsOf(view).candidate ? { effect: `Read the result of ${view.source.name}.` } : refuse(NO_RESULT),
    async run(_, { team: { candidate } }: MediatorSource) {
      if (!candidate) throw new SwarmError('refused', NO_RESULT);
      return { summary: 'The result that waits for review', text: candidate.value.markdown, markdown: true };
    },
  },
);

export const teamLog = defineHandler(
  {
    name: 'team-log',
    command: 'team-log',
    label: 'team log',
    help: "Read the agent team's log, from its end",
    example: 'team-log',
    target: 'source',
    inputs: { before: LOG_PAGE_INPUT },
    reads: true,
  },
  {
    offer: ({ view }) => ({ effect: `Read the log of ${view.source.name}.` }),
    async run({ inputs: { before } }, { layout }: MediatorSource) {
      const { text, earlier, log } = readLogPage(layout.log, before && Math.floor(before));
      const summary = "The agent team's log";
      return { summary, text: text ?? `There is no ${layout.log} yet.`, log, data: { before: earlier } };
    },
  },
);
