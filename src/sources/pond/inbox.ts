/** What the owner should hear of: inbox items, and warnings about the roster. */
import { isStalled, stalledItem } from '../../model/inbox.ts';
import { newInboxItem, newProblem } from '../../model/records.ts';
import type { Agent, InboxItem, Problem, Task } from '../../model/snapshot.ts';
import { listSome, plural } from '../../model/text.ts';
import { byAvailability } from './agents.ts';
import { LEADER, sameAgent } from './roster.ts';

export interface TeamView {
  tasks: readonly Task[];
  agents: readonly Agent[];
  isRosterKnown: boolean;
}

function goneTest({ agents, isRosterKnown }: TeamView): (task: Task) => boolean {
  const roster = new Set(agents.map(({ id }) => id.toLowerCase()));
  return ({ agent }) => isRosterKnown && agent !== null && !roster.has(agent.toLowerCase());
}

export function inboxOf(team: TeamView, now: number, stalledMinutes: number): InboxItem[] {
  const isGone = goneTest(team);
  const ranked = team.isRosterKnown ? byAvailability(team.agents) : [];
  const items: InboxItem[] = [];
  for (const task of team.tasks) {
    if (task.status !== 'failed' && task.status !== 'active') continue;
    const other = ranked.find(({ id }) => !sameAgent(id, task.agent));
    const swap: Record<string, string> = other ? { swap: `hand it to ${other.id}, who is ${other.state}` } : {};
    const retry = { retry: 'open it again, for any agent to claim' };
    const skip = { skip: 'give it up' };
    if (task.status === 'failed') {
      const advice = isGone(task) ? { ...swap, ...retry, ...skip } : { ...retry, ...swap, ...skip };
      items.push(itemFor(task, 1, 'failed', task.reason ?? 'No reason was given.', advice));
    } else if (isGone(task) || task.agent === null) {
      const why = task.agent ? `${task.agent} holds it, but is not on the roster.` : 'It is claimed, but by no agent.';
      items.push(itemFor(task, 2, 'orphaned', why, { ...swap, ...retry, ...skip }));
    } else if (isStalled(task, now, stalledMinutes)) {
      const endings = { complete: 'if the work is in fact finished', fail: 'record why it stopped' };
      items.push(stalledItem(task, stalledMinutes, { ...retry, ...swap, ...endings, ...skip }));
    }
  }
  return items;
}

function itemFor(task: Task, tier: 1 | 2, kind: string, why: string, advice: Record<string, string>): InboxItem {
  const { source, id, title, agent, updatedAt, path } = task;
  const about = { subject: id, subjectType: 'task', title, agent, since: updatedAt, path } as const;
  return newInboxItem(source, { tier, kind, why, options: Object.keys(advice), advice, ...about });
}

export function rosterProblems(source: string, config: string, team: TeamView): Problem[] {
  const { agents, tasks, isRosterKnown } = team;
  if (!isRosterKnown) return [];
  const warning = (message: string, remedy: string, path = config) =>
    newProblem(source, { path, severity: 'warning', message, remedy });
  const problems: Problem[] = [];
  if (!agents.some(({ id }) => id === LEADER)) {
    problems.push(warning(`the roster has no "${LEADER}", so the team has no leader`, `Add an agent "${LEADER}".`));
  } else if (agents.length === 1) {
    const message = `the roster has only "${LEADER}", so the leader has nobody to hand work to`;
    problems.push(warning(message, 'Add agents with `openclaw agents add`.'));
  }
  const isGone = goneTest(team);
  const orphans = tasks.filter((task) => task.status === 'active' && isGone(task));
  if (orphans[0]) {
    const holders = listSome([...new Set(orphans.map(({ agent }) => agent ?? ''))]);
    const ids = listSome(orphans.map(({ id }) => id));
    const message = `${plural(orphans.length, 'task')} held by an agent that is not on the roster (${holders}): ${ids}`;
    problems.push(warning(message, 'Hand each on with `swarmtop task swap`, or retry it.', orphans[0].path ?? config));
  }
  return problems;
}
