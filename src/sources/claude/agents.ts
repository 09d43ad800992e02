import { isStalled } from '../../model/inbox.ts';
import { newAgent } from '../../model/records.ts';
import type { Agent, Task } from '../../model/snapshot.ts';
import { MINUTE, toIso } from '../../model/time.ts';
import { agentId } from './tasks.ts';
import type { TeamState } from './team.ts';
import type { Correspondent } from './traffic.ts';

export function agentsOf(source: string, team: TeamState, now: number, stalledMinutes: number): Agent[] {
  const working = new Map(team.tasks.filter(({ status }) => status === 'active').map((task) => [task.agent, task]));
  return team.members.map(({ name, isLead, type, model, folder, pane }) => {
    const id = agentId(team.name, name);
    const mail = team.traffic.of(name);
    const task = working.get(id);
    const state = stateOf(mail, task, now, stalledMinutes);
    const facts = { Team: team.name, Goal: team.description, Model: model, Unread: String(mail.unread.length || '') };
    const sentMs = mail.lastSent?.sentMs;
    return newAgent(source, {
      id,
      name,
      role: isLead ? 'lead' : type,
      state,
      lastSeen: sentMs ? toIso(sentMs) : null,
      task: task?.id ?? null,
      activity: state === 'waiting' ? `waits for ${mail.waitsOn?.to}` : (task?.title ?? null),
      folder,
      // Another program may have that pane by now.
      pane: state === 'gone' ? null : pane,
      facts: Object.entries(facts).flatMap(([label, value]) => (value ? { label, value } : [])),
    });
  });
}

/** Every team has a `team-lead`, so among several teams a row must say which is its own. */
export function withTeam(agents: readonly Agent[], team: string): Agent[] {
  return agents.map((agent) => ({ ...agent, activity: agent.activity ? `${agent.activity} (${team})` : `in ${team}` }));
}

function stateOf(mail: Correspondent, task: Task | undefined, now: number, stalledMinutes: number): Agent['state'] {
  const { lastSent, waitsOn, isIdle } = mail;
  if (lastSent?.isFarewell) return 'gone';
  if (waitsOn) return 'waiting';
  const spokeLately = now - (lastSent?.sentMs ?? 0) < stalledMinutes * MINUTE;
  if (!task) return spokeLately && !isIdle ? 'active' : 'idle';
  if (isStalled(task, now, stalledMinutes) && (isIdle || !spokeLately)) return 'stalled';
  return isIdle && (lastSent?.sentMs ?? 0) > Date.parse(task.updatedAt ?? '') ? 'idle' : 'active';
}
