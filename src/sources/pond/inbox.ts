/** What the owner should hear of: inbox items, and warnings about the roster. */

import { isStalled, stalledItem } from '../../model/inbox.ts';
import { newProblem } from '../../model/records.ts';
import type { Agent, InboxItem, Problem, Task } from '../../model/snapshot.ts';
import { listSome, plural, sameName } from '../../model/text.ts';
import { taskItem } from '../shared/task-item.ts';
import { ABORTED, skippedFields } from './formats/task-file.ts';
import { byAvailability } from './team/agents.ts';
import { LEADER } from './team/roster.ts';

interface TeamView {
  tasks: readonly Task[];
  agents: readonly Agent[];
  isRosterKnown: boolean;
}

function isOffRosterIn({ agents, isRosterKnown }: TeamView): (task: Task) => boolean {
  const roster = new Set(agents.map(({ id }) => id.toLowerCase()));
  return ({ agent }) => isRosterKnown && agent !== null && !roster.has(agent.toLowerCase());
}

export function inboxOf(team: TeamView, now: number, stalledMinutes: number): InboxItem[] {
  const isOffRoster = isOffRosterIn(team);
  const ranked = team.isRosterKnown ? byAvailability(team.agents) : [];
  const abortedAt = lastAbortAt(team.tasks, now);
  return team.tasks
    .filter(({ status, updatedAt }) => status === 'active' || (status === 'failed' && (updatedAt ?? '') >= abortedAt))
    .flatMap((task) => {
      const other = ranked.find(({ id }) => !sameName(id, task.agent));
      const swap: Advice = other ? { swap: `hand it to ${other.id}, who is ${other.state}` } : {};
      if (isOffRoster(task) || (task.status === 'active' && task.agent === null)) return orphanedItem(task, swap);
      if (task.status === 'failed') return failedItem(task, { ...RETRY, ...swap, ...SKIP });
      return isStalled(task, now, stalledMinutes)
        ? stalledItem(task, stalledMinutes, { ...RETRY, ...swap, ...ENDINGS, ...SKIP })
        : [];
    });
}

/**
 * An abort is the owner's answer to the failures before it. Its only record is the time of the tasks that it skipped,
 * so one that seems to lie in the future hides nothing. Empty if there was none.
 */
function lastAbortAt(tasks: readonly Task[], now: number): string {
  const { failureReason } = skippedFields(ABORTED);
  const times = tasks.filter(({ reason }) => reason === failureReason).map(({ updatedAt }) => updatedAt ?? '');
  return times.reduce((latest, time) => (time > latest && Date.parse(time) <= now ? time : latest), '');
}

type Advice = Record<string, string>;

const RETRY = { retry: 'open it again, for any agent to claim' };
const SKIP = { skip: 'give it up' };
const ENDINGS = { complete: 'if the work is in fact finished', fail: 'record why it stopped' };

const failedItem = (task: Task, advice: Advice) =>
  taskItem(task, 1, 'failed', task.reason ?? 'No reason was given.', advice);

/** For a task with no agent on the roster, which is best handed to another. */
function orphanedItem(task: Task, swap: Advice): InboxItem {
  const advice = { ...swap, ...RETRY, ...SKIP };
  if (task.status === 'failed') return failedItem(task, advice);
  const why = task.agent ? `${task.agent} holds it, but is not on the roster.` : 'It is claimed, but by no agent.';
  return taskItem(task, 2, 'orphaned', why, advice);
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
  const isOffRoster = isOffRosterIn(team);
  const orphans = tasks.filter((task) => task.status === 'active' && isOffRoster(task));
  if (orphans[0]) {
    const holders = listSome([...new Set(orphans.map(({ agent }) => agent ?? ''))]);
    const ids = listSome(orphans.map(({ id }) => id));
    const message = `${plural(orphans.length, 'task')} held by an agent that is not on the roster (${holders}): ${ids}`;
    problems.push(warning(message, 'Hand each on with `swarmtop task swap`, or retry it.', orphans[0].path ?? config));
  }
  return problems;
}
