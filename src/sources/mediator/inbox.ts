import { graphOf } from '../../model/graph.ts';
import { isStalled, stalledItem } from '../../model/inbox.ts';
import { newInboxItem } from '../../model/records.ts';
import type { InboxItem, Task } from '../../model/snapshot.ts';
import { oneLine, plural, shorten } from '../../model/text.ts';
import { toIso } from '../../model/time.ts';
import { taskItem } from '../shared/task-item.ts';
import { COMMAND } from './changes/scheduler-line.ts';
import { describeQuality } from './formats/candidate-file.ts';
import { openEscalation, type Team } from './read.ts';
import { undefinedAgentCheck } from './view/agents.ts';
import { candidateTime, isJudged } from './view/candidate-verdict.ts';
import { recommend, skipAdvice, swapAdvice } from './view/recommend.ts';
import type { AgentRanker, RankedAgent } from './view/swap-ranking.ts';
import { CANDIDATE_SUBJECT, type Reason } from './vocabulary.ts';
import { isAwaited } from './waiting/delivery-state.ts';

/** The items that single tasks give rise to. */
export function taskItems(
  team: Team,
  tasks: readonly Task[],
  rank: AgentRanker,
  now: number,
  limit: number,
): InboxItem[] {
  const isGone = undefinedAgentCheck(team);
  const items: InboxItem[] = [];
  for (const task of tasks) {
    const { status, reason } = task;
    if (status === 'failed') items.push(failedItem(task, tasks, team, rank, isGone(task)));
    else if (status === 'done' && reason !== null) items.push(taskItem(task, 1, 'gate', reason, GATE_ADVICE));
    else if ((status === 'active' || status === 'open') && isGone(task)) items.push(goneItem(task, tasks, rank));
    else if (isStalled(task, now, limit)) items.push(stalledItem(task, limit, runningAdvice(rank(task)[0])));
  }
  return items;
}

const GATE_ADVICE = { reopen: 'done is not the same as passed: have it done again', dismiss: 'accept it as it is' };

/** For a running task that nobody seems to work on. */
function runningAdvice(best: RankedAgent | undefined): Record<string, string> {
  const swap = best && { swap: swapAdvice(best) };
  return { fail: 'then it can be retried', ...swap, complete: 'if it is finished', snooze: 'give it time' };
}

/** An abort is the owner's answer to every decision that the run was waiting for. */
export function withoutAborted(items: InboxItem[], { aborted }: Team, tasks: readonly Task[]): InboxItem[] {
  const isAsAborted = (id: string) => aborted.has(id) && aborted.get(id) === graphOf(tasks).task(id)?.nativeStatus;
  return items.filter(({ tier, subject, awaited }) => tier !== 1 || awaited || !isAsAborted(subject));
}

function failedItem(
  task: Task,
  tasks: readonly Task[],
  team: Team,
  rank: AgentRanker,
  isOwnerGone: boolean,
): InboxItem {
  const escalation = openEscalation(team, task.id, task.agent);
  const reason = escalation?.reason ?? likelyReason(task, team);
  const decisions = team.log.decisions.get(task.id) ?? [];
  const retries = decisions.filter(({ action }) => action === 'retry').length;
  const failure = { reason, retries, swaps: decisions.length - retries, isOwnerGone, best: rank(task)[0] };
  const why = `${whatHappened(reason, task)}${task.reason ? `: ${task.reason}` : '; no error was recorded.'}`;
  const advice = recommend(task, tasks, failure);
  if (!escalation) return taskItem(task, 1, 'failed', why, advice);
  const awaited = isAwaited(escalation);
  // The waiter is not named in `why`, because a changed `why` would alert again each time a wait began anew.
  if (awaited) advice.dismiss = `no answer: ${escalation.waiter?.name ?? 'an agent'} is blocked until you decide`;
  const item = {
    ...taskItem(task, 1, 'failed', why, advice),
    awaited,
    since: toIso(Date.parse(escalation.created_at)),
  };
  if (escalation.reason !== 'agent_request') return item;
  return { ...item, kind: 'question', title: shorten(oneLine(escalation.last_error ?? ''), 200) || task.title };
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

function goneItem(task: Task, tasks: readonly Task[], rank: AgentRanker): InboxItem {
  const why = `It belongs to ${task.agent}, who has no definition in .claude/agents.`;
  const [best] = rank(task);
  if (task.status === 'active') return taskItem(task, 2, 'gone', why, runningAdvice(best));
  const advice = { ...(best && { swap: swapAdvice(best) }), takeover: 'do it yourself', skip: skipAdvice(task, tasks) };
  return taskItem(task, 2, 'gone', why, advice);
}

/** The item for a finished result, until the owner has given a verdict on it. */
export function candidateItems(source: string, { candidate, log, layout, run }: Team): InboxItem[] {
  if (!candidate || isJudged(candidate.revision, log.judgedResult)) return [];
  const { quality, failures, conflicts, errors, markdown } = candidate.value;
  const isSound = failures.length + conflicts.length + errors.length === 0 && !quality.includes('failed');
  const advice = {
    candidate: 'read it before you decide',
    ...(run?.result
      ? { accept: `merge it into ${run.target}`, reject: 'its work stays on its branch' }
      : {
          accept: 'the scheduler applies it',
          reject: 'the scheduler discards it',
          dismiss: 'if you have rejected it in Claude Code, which is not logged',
        }),
  };
  return [
    newInboxItem(source, {
      tier: 1,
      kind: 'review',
      subject: CANDIDATE_SUBJECT,
      subjectType: 'source',
      title: 'The result waits for your review',
      why: `Quality ${describeQuality(candidate.value)}. Accept or reject it.`,
      options: Object.keys(advice),
      advice,
      line: run?.result ? null : `${COMMAND} ${isSound ? 'accept' : 'reject'}`,
      since: toIso(candidateTime(candidate)),
      path: layout.candidate,
      body: markdown,
    }),
  ];
}
