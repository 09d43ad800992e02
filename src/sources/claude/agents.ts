/** A team's members as the snapshot's agents. */

import type { Reader } from '../../files/reader.ts';
import { isStalled } from '../../model/inbox.ts';
import { newAgent } from '../../model/records.ts';
import type { Agent, Fact, Task } from '../../model/snapshot.ts';
import { MINUTE, toIso } from '../../model/time.ts';
import type { ClaudeSession } from '../shared/claude-sessions.ts';
import type { Member } from './formats/team-config.ts';
import { taskFolderOf } from './homes.ts';
import type { TeamState } from './read.ts';
import { agentId, readTaskFiles, runningTasks, type TaskList, tasksOf } from './tasks.ts';
import type { MemberMail } from './traffic.ts';

/** The agent's state for each status in a session's record. */
const SESSION_STATES = { busy: 'active', idle: 'idle', waiting: 'waiting' } as const;

interface Evidence {
  member: Member;
  mail: MemberMail;
  task: Task | undefined;
  /** The record of its own process, which only a lead has. */
  session: ClaudeSession | undefined;
}

interface StallLimit {
  now: number;
  stalledMinutes: number;
}

export function agentsOf(source: string, team: TeamState, sessions: ClaudeSession[], limit: StallLimit): Agent[] {
  const working = new Map(runningTasks(team.tasks).map((task) => [task.agent, task]));
  return team.members.map((member) => {
    const { name, isLead, folder } = member;
    const id = agentId(team.name, name);
    const mail = team.traffic.of(name);
    const task = working.get(id);
    const pid = isLead && team.lead.state === 'running' ? team.lead.pid : null;
    const session = sessions.find(({ process }) => process.pid === pid);
    const state = team.lead.state === 'ended' ? 'gone' : stateOf({ member, mail, task, session }, limit);
    const sentMs = mail.lastSent?.sentMs;
    return newAgent(source, {
      id,
      name,
      role: isLead ? 'lead' : member.type,
      state,
      lastSeen: sentMs ? toIso(sentMs) : null,
      task: task?.id ?? null,
      activity: activityOf(state, mail) ?? task?.title ?? null,
      ...(state === 'idle' && isUnobserved(team, member, mail) && UNKNOWN),
      folder,
      // Another program may have a gone member's pane by now.
      pane: state === 'gone' ? null : (member.pane ?? session?.pane ?? null),
      program: 'claude',
      pid,
      facts: factsOf(team, member, mail),
    });
  });
}

/** Every team has a `team-lead`, so among several teams a row must say which is its own. */
export function withTeam(agents: readonly Agent[], team: string): Agent[] {
  return agents.map((agent) => ({ ...agent, activity: agent.activity ? `${agent.activity} (${team})` : `in ${team}` }));
}

function stateOf(evidence: Evidence, limit: StallLimit): Agent['state'] {
  const { lastSent, requests, stopped } = evidence.mail;
  const status = evidence.session?.status;
  if (lastSent?.meaning.is === 'shut-down') return 'gone';
  if (requests.length > 0) return 'waiting';
  if (stopped?.meaning.is === 'failed') return 'failed';
  return status ? SESSION_STATES[status] : workingState(evidence, limit);
}

function workingState({ member, mail, task }: Evidence, { now, stalledMinutes }: StallLimit): Agent['state'] {
  const { lastSent, stopped } = mail;
  const sentMs = lastSent?.sentMs ?? 0;
  const isQuiet = stopped !== undefined || now - sentMs >= stalledMinutes * MINUTE;
  if (task && isStalled(task, now, stalledMinutes) && isQuiet) return 'stalled';
  if (member.isActive !== null) return member.isActive ? 'active' : 'idle';
  if (!task) return isQuiet ? 'idle' : 'active';
  return stopped && sentMs > Date.parse(task.updatedAt ?? '') ? 'idle' : 'active';
}

function factsOf(team: TeamState, { model }: Member, { unread }: MemberMail): Fact[] {
  const facts = { Team: team.name, Goal: team.description, Model: model, Unread: String(unread.length || '') };
  return Object.entries(facts).flatMap(([label, value]) => (value ? { label, value } : []));
}

const UNKNOWN = { nativeState: 'unknown', activity: "unknown, see its lead's pane" };

/** A teammate inside its lead's process has no `isActive`, and its messages are gone once they are delivered. */
function isUnobserved({ lead }: TeamState, member: Member, mail: MemberMail): boolean {
  return lead.state === 'running' && !member.isLead && member.isActive === null && mail.stopped === undefined;
}

function activityOf(state: Agent['state'], { requests: [request], stopped }: MemberMail): string | undefined {
  if (state === 'waiting' && request) return `waits for ${request.to}`;
  return state === 'failed' ? stopped?.summary : undefined;
}

// A session with no team keeps its own tasks in `tasks/<session id>/`. They are shown for as long as it runs.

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
