/** The action `history`: a subject's attempts and errors from its source, and the decisions in swarmtop's journal. */

import { authorOf, type JournalEntry } from '../../../files/journal-entries.ts';
import type { Selection } from '../../../model/action.ts';
import { refuse } from '../../../model/plan.ts';
import { oneLine, plural } from '../../../model/text.ts';
import { localTime, toIso } from '../../../model/time.ts';
import { declareAction, defineHandler, type JobFor } from '../../handler.ts';
import type { Source } from '../../system.ts';

const HISTORY = declareAction({
  name: 'history',
  command: 'history',
  label: 'history',
  help: "Show a task's or an agent's attempts, errors and earlier decisions",
  example: 'history 02-payment-api',
  target: 'subject',
  inputs: {},
  reads: true,
  tab: 'history',
});

interface HistoryEvent {
  /** `null` where the record has no time, or has it in its text. */
  at: number | null;
  text: string;
}

const NO_HISTORY = 'Only a task, an agent or an inbox item has a history';

/** The ids that a record about the selection may name. An agent's history takes in that of its present task. */
export function historyIds({ subject, task, agent, item }: Selection): string[] {
  if (subject?.is === 'task' || item?.subjectType === 'task') return [task?.id ?? item?.subject ?? ''];
  const isAboutAgent = !item || item.subjectType === 'agent';
  return [...new Set([item?.subject, isAboutAgent ? agent?.id : undefined, task?.id].filter((id) => id !== undefined))];
}

const eventAt = (time: string | null, text: string): HistoryEvent => ({
  at: time === null ? null : Date.parse(time),
  text,
});

function presentState({ task, agent, subject }: Selection): HistoryEvent[] {
  const events: HistoryEvent[] = [];
  if (task?.createdAt) events.push(eventAt(task.createdAt, `${task.id} was created`));
  if (task) {
    const parts = [
      `${task.id} is ${task.status}`,
      task.agent && `with ${task.agent}`,
      task.attempts && `after ${plural(task.attempts, 'attempt')}`,
    ];
    events.push(eventAt(task.updatedAt, parts.filter(Boolean).join(', ') + (task.reason ? `: ${task.reason}` : '')));
  }
  if (agent && subject?.is !== 'task' && (!task || subject?.is === 'agent')) {
    const activity = agent.activity ? `: ${agent.activity}` : '';
    events.push(
      eventAt(agent.since ?? agent.lastSeen, `${agent.name} is ${agent.nativeState ?? agent.state}${activity}`),
    );
  }
  return events;
}

function decisionsOn(ids: readonly string[], journal: readonly JournalEntry[]): HistoryEvent[] {
  const undone = new Set(journal.map(({ undoes }) => undoes));
  return journal
    .filter(({ subject }) => subject !== null && ids.includes(subject))
    .map(({ id, at, summary, ...author }) => ({
      at,
      text: `${summary} (by ${authorOf(author)}${undone.has(id) ? ', undone later' : ''})`,
    }));
}

function section(title: string, events: readonly HistoryEvent[]): string[] {
  const lines = events.map(({ at, text }) => `  ${at === null ? '' : `${localTime(at)}  `}${oneLine(text)}`);
  return lines.length === 0 ? [] : [[title, ...lines].join('\n')];
}

/** `recorded` gives what the source's own records say about the selection, oldest first. */
export function historyHandler<Opened extends Source>(
  recorded: (job: JobFor<typeof HISTORY>, source: Opened) => HistoryEvent[] | Promise<HistoryEvent[]> = () => [],
) {
  return defineHandler(HISTORY, {
    offer: ({ subject }) =>
      subject.is === 'message' ? refuse(NO_HISTORY) : { effect: `Show the history of ${subject.ref}.` },
    async run(job, source: Opened) {
      const { selection } = job;
      const events = {
        state: presentState(selection),
        recorded: await recorded(job, source),
        decisions: decisionsOn(historyIds(selection), job.journal()),
      };
      const sections = [
        ...section('Now', events.state),
        ...section(`In the records of ${selection.view.source.name}`, events.recorded),
        ...section('Done with swarmtop', events.decisions),
      ];
      const listed = Object.entries(events).flatMap(([from, each]) =>
        each.map(({ at, text }) => ({ from, at: at === null ? null : toIso(at), text })),
      );
      const text = `${sections.join('\n\n') || 'Nothing is on record.'}\n`;
      return { summary: `The history of ${selection.subject.ref}`, text, data: { events: listed } };
    },
  });
}
