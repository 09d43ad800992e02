/** What an action is aimed at: the row under the cursor, or what a command names. */

import type { Action, Selection } from './action.ts';
import { graphOf } from './graph.ts';
import type { Subject, View } from './snapshot.ts';
import { sameName } from './text.ts';

/** A subject, together with what it leads to: an item's task or message, and the agent concerned. */
export function selectionOf(view: View, subject?: Subject): Selection {
  const agent = (id: string | null) => view.agents.find((known) => sameName(known.id, id));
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
    case 'item': {
      const concerned = agent(subject.subjectType === 'agent' ? subject.subject : subject.agent);
      // An agent that has stopped leads to the task that it holds. One that asks does not, so a slip there changes no task.
      const held = subject.subjectType === 'agent' && !subject.request ? (concerned?.task ?? null) : null;
      return {
        view,
        subject,
        item: subject,
        task: task(subject.subjectType === 'task' ? subject.subject : held),
        message: subject.subjectType === 'message' ? view.messages.find(({ id }) => id === subject.subject) : undefined,
        agent: concerned,
      };
    }
  }
}

export const targetOf = ({ target }: Pick<Action, 'target'>, selection: Selection): Subject | undefined =>
  target === 'source' || target === 'folder' ? undefined : selection[target];
