import type { Loaded } from '../../files/reader.ts';
import { isStalled, stalledItem } from '../../model/inbox.ts';
import { newInboxItem } from '../../model/records.ts';
import type { InboxItem, Task } from '../../model/snapshot.ts';
import { plural } from '../../model/text.ts';
import { toIso } from '../../model/time.ts';
import { OWNER } from '../../model/vocabulary.ts';
import { taskItem } from '../shared/task-item.ts';
import { madeAt } from './candidate-verdict.ts';
import type { Details } from './details.ts';
import type { Candidate } from './formats/candidate-file.ts';
import { openEscalation, type Team } from './read.ts';
import { recommend, skipAdvice, swapAdvice } from './recommend.ts';
import { type Ranker, rankerOf } from './swap-ranking.ts';
import type { Reason } from './vocabulary.ts';
import { isAwaited } from './waiting/delivery-state.ts';

/** The items that single tasks give rise to. */
export function taskItems(
  team: Team,
  tasks: readonly Task[],
  details: Details,
  now: number,
  limit: number,
): InboxItem[] {
  const defined = new Set(team.agents.map(({ name }) => name.toLowerCase()));
  const isGone = ({ agent }: Task) =>
    agent !== null && agent !== OWNER && defined.size > 0 && !defined.has(agent.toLowerCase());
  const rank = rankerOf(details, tasks);
  const items: InboxItem[] = [];
  for (const task of tasks) {
    const { status, reason } = task;
    if (status === 'failed') items.push(failedItem(task, tasks, team, rank, isGone(task)));
    else if (status === 'done' && reason !== null) {
      const advice = { reopen: 'done is not the same as passed: have it done again', dismiss: 'accept it as it is' };
      items.push(taskItem(task, 1, 'gate', reason, advice));
    } else if ((status === 'active' || status === 'open') && isGone(task)) items.push(goneItem(task, tasks, rank));
    else if (isStalled(task, now, limit)) {
      const advice = {
        fail: 'then it can be retried or swapped',
        complete: 'if it is finished',
        snooze: 'give it time',
      };
      items.push(stalledItem(task, limit, advice));
    }
  }
  return items;
}

function failedItem(task: Task, tasks: readonly Task[], team: Team, rank: Ranker, isOwnerGone: boolean): InboxItem {
  const escalation = openEscalation(team, task.id, task.agent);
  const reason = escalation?.reason ?? likelyReason(task, team);
  const decisions = team.log.decisions.get(task.id) ?? [];
  const retries = decisions.filter(({ action }) => action === 'retry').length;
  const failure = { reason, retries, swaps: decisions.length - retries, isOwnerGone, best: rank(task)[0] };
  const why = `${whatHappened(reason, task)}${task.reason ? `: ${task.reason}` : '; no error was recorded.'}`;
  const advice = recommend(task, tasks, failure);
  if (!escalation) return taskItem(task, 1, 'failed', why, advice);
  const awaited = isAwaited(escalation);
  // Not in `why`: a change there makes a new item, which would ring again whenever a wait timed out and began anew.
  if (awaited) advice.dismiss = `no answer: ${escalation.waiter?.name ?? 'an agent'} is blocked until you decide`;
  return { ...taskItem(task, 1, 'failed', why, advice), awaited, since: toIso(Date.parse(escalation.created_at)) };
}

/** For a failure that was not escalated through swarmtop. */
function likelyReason({ reason, attempts }: Task, { config }: Team): Reason | null {
  if (/\btime[d ]{0,2}out\b|超时/i.test(reason ?? '')) return 'timeout';
  return (attempts ?? 0) >= config.maxAttempts ? 'max_attempts' : null;
}

function whatHappened(reason: Reason | null, { agent, attempts }: Task): string {
  if (reason === 'timeout') return 'Ran out of time';
  if (reason === 'agent_request') return `${agent ?? 'Its agent'} asks for help`;
  if (reason === 'deadlock') return 'The scheduler is deadlocked';
  if (reason !== 'max_attempts') return 'Failed';
  return attempts ? `Gave up after ${plural(attempts, 'attempt')}` : 'Ran out of attempts';
}

function goneItem(task: Task, tasks: readonly Task[], rank: Ranker): InboxItem {
  const why = `It belongs to ${task.agent}, who has no definition in .claude/agents.`;
  if (task.status === 'active') {
    return taskItem(task, 2, 'gone', why, { fail: 'then it can be swapped', complete: 'if it is finished' });
  }
  const [best] = rank(task);
  const advice = { ...(best && { swap: swapAdvice(best) }), takeover: 'do it yourself', skip: skipAdvice(task, tasks) };
  return taskItem(task, 2, 'gone', why, advice);
}

export function candidateItem(source: string, path: string, candidate: Loaded<Candidate>): InboxItem {
  const { quality, failures, conflicts, errors, markdown } = candidate.value;
  const counts = { 'failed task': failures, conflict: conflicts, 'integration error': errors };
  const faults = Object.entries(counts).flatMap(([noun, { length }]) => (length > 0 ? plural(length, noun) : []));
  const isSound = faults.length === 0 && !quality.includes('failed');
  return newInboxItem(source, {
    tier: 1,
    kind: 'review',
    subject: 'candidate.md',
    subjectType: 'source',
    title: 'The result waits for your review',
    why: `Quality ${[quality, ...faults].join(', ')}. Give the scheduler /agent-team accept or /agent-team reject.`,
    options: ['candidate', 'dismiss'],
    advice: { candidate: 'read it before you decide', dismiss: 'once you have rejected it, which is not logged' },
    line: `/agent-team ${isSound ? 'accept' : 'reject'}`,
    since: toIso(madeAt(candidate)),
    path,
    body: markdown,
  });
}
