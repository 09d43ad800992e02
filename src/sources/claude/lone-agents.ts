/** A session with no team keeps its own tasks in `tasks/<session id>/`. They are shown for as long as it runs. */
import type { Reader } from '../../files/reader.ts';
import { newAgent } from '../../model/records.ts';
import type { Agent } from '../../model/snapshot.ts';
import { toIso } from '../../model/time.ts';
import type { ClaudeSession } from '../shared/claude-sessions.ts';
import { SESSION_STATES } from './agents.ts';
import { taskFolderOf } from './homes.ts';
import { agentId, readTaskFiles, runningTasks, type TaskList, tasksOf } from './tasks.ts';

interface AgentWithoutTeam extends TaskList {
  agent: Agent;
}

/** `null` for a session that has no task: the running agents' source shows that one. */
export function readAgentWithoutTeam(
  source: string,
  home: string,
  session: ClaudeSession,
  reader: Reader,
): AgentWithoutTeam | null {
  const folder = taskFolderOf(home, session);
  if (folder === null) return null;
  const shortId = session.id?.slice(0, 8) ?? '';
  const list = tasksOf(source, shortId, readTaskFiles(reader, folder));
  if (list.tasks.length === 0) return null;
  const name = session.name ?? 'claude';
  const id = agentId(shortId, name);
  const tasks = list.tasks.map((task) => ({ ...task, agent: id }));
  const current = runningTasks(tasks).at(-1);
  const changedAt = session.statusMs === null ? null : toIso(session.statusMs);
  const agent = newAgent(source, {
    id,
    name,
    state: SESSION_STATES[session.status ?? 'idle'],
    lastSeen: changedAt,
    since: changedAt,
    task: current?.id ?? null,
    activity: current?.title ?? null,
    folder: session.folder,
    pane: session.pane,
    program: 'claude',
    pid: session.process.pid,
  });
  return { agent, tasks, problems: list.problems };
}
