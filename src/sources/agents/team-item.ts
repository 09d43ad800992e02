/** What an agent's stop means to the team whose files list it. */
import { newInboxItem } from '../../model/records.ts';
import type { Agent, InboxItem } from '../../model/snapshot.ts';
import { ageOf, SECOND } from '../../model/time.ts';
import { resultIn } from '../shared/result-line.ts';
import { headlineOf } from './read.ts';
import type { RunningAgent } from './running-agent.ts';

/** A program that has just started is idle until it has read its first prompt. */
const STARTING_MS = 20 * SECOND;

/** `usual` is the item that the agent would have with no team. */
export function asTeamItem(agent: Agent, running: RunningAgent, usual: InboxItem | undefined): InboxItem | undefined {
  if (agent.isWorker) return workerItem(agent, running, usual);
  if (usual?.kind !== 'crashed' || usual.stops.length === 0 || agent.task === null) return usual;
  const advice = { retry: `give ${agent.task} back`, swap: `hand ${agent.task} to another agent`, ...usual.advice };
  return { ...usual, advice, options: Object.keys(advice) };
}

/** A run deals with its workers' results, errors and crashes. Whatever else stops a worker is for the owner. */
function workerItem(
  agent: Agent,
  { status, lastAnswer }: RunningAgent,
  usual: InboxItem | undefined,
): InboxItem | undefined {
  const { id, ref, source, task, project, since, folder } = agent;
  const stops = task === null ? [] : [task];
  if (status.state === 'asking' || status.state === 'limited') return usual && { ...usual, stops };
  if (status.state !== 'idle') return undefined;
  const answer = lastAnswer?.text ?? status.lastWords;
  const isStarting = !status.hasFinishedTurn && (since === null || ageOf(since, Date.now()) < STARTING_MS);
  if (isStarting || (answer && resultIn(answer))) return undefined;
  const lastParagraph = answer
    ?.trim()
    .split(/\n\s*\n/)
    .at(-1);
  const advice = {
    send: 'answer it',
    complete: 'take its work as it is',
    retry: 'start again, with a note',
    jump: 'look at its pane',
  };
  const item = newInboxItem(source, {
    tier: 1,
    kind: 'question',
    subject: id,
    subjectType: 'agent',
    agent: id,
    title: `${task}: ${headlineOf(lastParagraph ?? 'its agent has stopped, and said nothing')}`,
    why: `Its turn ended with no result, so ${task} waits for you. This is not counted as an attempt.`,
    body: answer ?? '',
    options: Object.keys(advice),
    advice,
    stops,
    project,
    since,
    path: folder,
  });
  return { ...item, ref: `${ref}@question` };
}
