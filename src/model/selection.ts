/** What an action is aimed at: the row under the cursor, or what a command names. */
import type { Action, Selection } from './action.ts';
import { graphOf } from './graph.ts';
import type { Subject, View } from './snapshot.ts';

/** A subject, together with what it leads to: an item's task or message, and the agent concerned. */
export function selectionOf(view: View, subject?: Subject): Selection {
  const agent = (id: string | null) => view.agents.find((known) => known.id.toLowerCase() === id?.toLowerCase());
  const task = (id: string | null) => (id === null ? undefined : graphOf(view.tasks).task(id));
  switch (subject?.is) {
    case undefined:
      return { view };
    case 'agent':
      return { view, subject, agent: subject, task: task(subject.task) };
    case 'message':
      return { view, subject, message: subject, agent: agent(subject.from) };
    case 'task':
      return { view, subject, task: subject, agent: agent(subject.agent) };
    case 'item':
      return {
        view,
        subject,
        item: subject,
        task: subject.subjectType === 'task' ? task(subject.subject) : undefined,
        message: subject.subjectType === 'message' ? view.messages.find(({ id }) => id === subject.subject) : undefined,
        agent: agent(subject.subjectType === 'agent' ? subject.subject : subject.agent),
      };
  }
}

export const targetOf = ({ target }: Pick<Action, 'target'>, selection: Selection): Subject | undefined =>
  target === 'source' || target === 'folder' ? undefined : selection[target];
