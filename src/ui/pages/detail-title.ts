import type { Selection } from '../../model/action.ts';
import type { Agent } from '../../model/snapshot.ts';
import { localTime } from '../../model/time.ts';
import type { ChatRow } from '../state/chat-rows.ts';
import type { Row } from '../state/store.ts';
import { agentTitle } from '../text/agents.ts';
import { shortId } from './report.ts';

const dotted = (...parts: (string | null | undefined)[]) => [...new Set(parts)].filter(Boolean).join(' · ');

/** The detail's title for a row. `members` is the number of identical requests that the row stands for. */
export function detailTitle(row: Row, { item, agent, task, message }: Selection, members: number): string {
  if (row.is === 'chat') return chatTitle(row);
  if (members > 1) return dotted(`${members} agents`, item?.project);
  if (agent && (item?.subjectType ?? row.is) === 'agent') return agentHeading(agent);
  // A UUID names nothing to a person, so such a task goes by its title.
  if (task) return shortId(task.id) === task.id ? task.id : task.title;
  if (item?.request) return dotted(item.agent ?? 'A script', item.project);
  // Some ids are paths, which say less than who wrote to whom.
  if (message) return message.id.includes('/') ? `${message.from} → ${message.to}` : message.id;
  return shortId(item?.subject ?? '');
}

function agentHeading(agent: Agent): string {
  const { program, project, branch } = agent;
  return dotted(agentTitle(agent), program, project && branch ? `${project}/${branch}` : project);
}

function chatTitle(row: ChatRow): string {
  if (row.kind !== 'entry') return row.source;
  const { author, at } = row.entry;
  return at ? `${author}, ${localTime(Date.parse(at))}` : author;
}
