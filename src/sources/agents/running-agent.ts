/** One running agent, as a look at the panes and the programs' channels found it. */
import type { AgentRequest } from '../../model/agent-request.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import type { Agent, TurnAnswer } from '../../model/snapshot.ts';
import { oneLine, shorten } from '../../model/text.ts';
import { SECOND } from '../../model/time.ts';
import type { Checkout } from './finding/checkouts.ts';
import type { PaneMatch } from './finding/match-panes.ts';
import type { AgentSighting, Session } from './finding/sightings.ts';
import type { AgentMemory } from './records/agent-memory.ts';
import { decideStatus, type Status, type StatusWithEvidence } from './status.ts';
import { answerOf, unreadAnswers } from './transcripts/conversation.ts';

export interface RunningAgent extends AgentSighting, StatusWithEvidence {
  /** The `identity`, as a word that can name a file. */
  key: string;
  /** Its id in this source. It is not used while a team's files list the agent. */
  id: string;
  program: string | null;
  pid: number | null;
  folder: string;
  project: string;
  branch: string | null;
  /** When its state began, where that is known. */
  since: number | null;
  /** Names its wait for an answer. Unlike a request's id, it stays the same while the dialog is half drawn. */
  wait: string | null;
  /** Names the turn that it has finished, if the owner has not seen that turn. */
  unseenTurn: string | null;
  /** The answers that the owner has not seen, whole and oldest first. The last is that of `unseenTurn`. */
  unread: TurnAnswer[];
  facts: Pick<Agent, 'topic' | 'prompt' | 'step' | 'model' | 'tokens'>;
  /** Its conversation, where that is known. */
  session: Session | null;
  /** The answer that ended its last turn, whole. It is `null` while a later turn is under way, or with no transcript. */
  lastAnswer: TurnAnswer | null;
  /** The agents of other sources that it is, the surest first. */
  links: TeamAgentLink[];
}

export interface TeamAgentLink {
  ref: string;
  by: PaneMatch['by'];
}

const SUSPENDED: StatusWithEvidence = {
  status: { state: 'unknown', reason: 'suspended; `fg` in its pane resumes it' },
  report: null,
};

/** `earlier` is the same agent as the look before found it. */
export function describeAgent(
  sighting: AgentSighting,
  links: TeamAgentLink[],
  { folder, project, branch }: Checkout,
  memory: AgentMemory,
  earlier?: RunningAgent,
): RunningAgent {
  const { identity, pane, reports, transcript } = sighting;
  const [firstReport] = reports;
  const key = earlier?.key ?? fingerprint(identity);
  const program = pane?.running?.program.name ?? firstReport?.program ?? null;
  const conclusion = pane?.running?.isSuspended ? SUSPENDED : decideStatus(reports, pane?.screen ?? null);
  const lastTurn = transcript?.conversation?.turns.at(-1);
  const isBusy = conclusion.status.state === 'working' || conclusion.status.state === 'asking';
  const lastAnswer = lastTurn && !isBusy ? answerOf(lastTurn) : null;
  const status = withRequestId(sighting, withTranscript(sighting, conclusion, lastAnswer), key, memory);
  const since = sinceOf(sighting, status, earlier);
  const { unseenTurn, unread } = unseenOf(sighting, { status, report: conclusion.report }, since, key, memory);
  // Every look builds this for every agent, and spreading objects into it took a fifth of a look's own time.
  return {
    identity,
    pane,
    reports,
    folder,
    project,
    branch,
    key,
    id: idOf(sighting, program, project, key),
    program,
    pid: firstReport?.pid ?? pane?.running?.pid ?? null,
    status,
    report: conclusion.report,
    since,
    wait: status.state === 'asking' && status.request ? waitOf(sighting, status.request, key, memory) : null,
    unseenTurn,
    unread,
    transcript,
    facts: factsOf(sighting, isBusy),
    session: transcript?.session ?? (firstReport ? { id: firstReport.session, transcript: null } : null),
    lastAnswer,
    links,
  };
}

const TOPIC_CHARS = 60;
const PROMPT_CHARS = 500;

function factsOf({ transcript, reports }: AgentSighting, isBusy: boolean): RunningAgent['facts'] {
  const { conversation } = transcript ?? {};
  const topic = reports.find(({ name }) => name)?.name ?? transcript?.topic?.trim().split('\n', 1)[0];
  const prompt = conversation?.turns.findLast((turn) => turn.prompt)?.prompt;
  return {
    topic: topic ? shorten(oneLine(topic.slice(0, 4 * TOPIC_CHARS)), TOPIC_CHARS) : null,
    prompt: prompt ? shorten(prompt, PROMPT_CHARS) : null,
    step: isBusy ? (conversation?.step ?? null) : null,
    model: conversation?.model ?? null,
    tokens: conversation?.tokens ?? null,
  };
}

/** The transcript has the whole of the request or the answer of which the screen has a part. */
function withTranscript(
  { transcript }: AgentSighting,
  { status, report }: StatusWithEvidence,
  lastAnswer: TurnAnswer | null,
): Status {
  if (status.state === 'idle' && lastAnswer) return { ...status, lastWords: lastAnswer.text };
  if (status.state !== 'asking') return status;
  const isExact = report?.state === 'asking' && report.request !== null;
  const fitted = transcript?.fit?.request;
  const request = isExact ? status.request : (fitted ?? status.request);
  const folder = request?.folder ?? (fitted?.text === request?.text ? fitted?.folder : null) ?? null;
  return { ...status, request: request && { ...request, folder } };
}

/**
 * Such as `claude-shop-3fa1`, or the name in the pane's option. The ending keeps a name that a script has saved from
 * ever meaning the next agent in that project.
 */
function idOf({ pane }: AgentSighting, program: string | null, project: string, key: string): string {
  const words = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  if (pane && /^[\p{L}\p{N}_.-]+$/u.test(pane.tag)) return pane.tag;
  return [...words(program ?? pane?.command ?? 'agent'), ...words(project), key.slice(-4)].join('-');
}

/**
 * The id names one occurrence of a request, and is the same in every swarmtop. It covers the exact text, how many
 * requests the agent is known to have had before, and whatever else tells two requests that look the same apart.
 */
function withRequestId(
  { pane, reports, transcript }: AgentSighting,
  status: Status,
  key: string,
  memory: AgentMemory,
): Status {
  if (status.state !== 'asking' && status.state !== 'unknown') memory.closeRequest(key, pane?.capturedAt ?? Date.now());
  if (status.state !== 'asking' || !status.request) return status;
  const { id: channelId, type, text, summary, choices } = status.request;
  const askedAt = reports.find(({ state, pid }) => state === 'asking' && pid !== null)?.since;
  const callId = channelId ? null : transcript?.fit?.callId;
  // A small pane cuts a menu short, and a choice keeps its number. So a call needs only the page of its form.
  const content = callId
    ? [callId, text, summary]
    : [channelId ?? askedAt, type, text, choices.map(({ label }) => label)];
  const id = fingerprint([key, memory.openRequest(key), ...content]);
  return { ...status, request: { ...status.request, id: id.slice(-8) } };
}

function waitOf({ transcript }: AgentSighting, { id }: AgentRequest, key: string, memory: AgentMemory): string {
  const waiting = [...(transcript?.conversation?.openCalls ?? [])].filter(([, { hasStarted }]) => !hasStarted);
  const call = transcript?.fit?.callId ?? (waiting.length === 1 ? waiting[0]?.[0] : undefined);
  return call ? `${memory.openRequest(key)} ${call}` : (id ?? '');
}

function sinceOf({ pane, reports }: AgentSighting, status: Status, earlier: RunningAgent | undefined): number | null {
  const isSameState = earlier?.status.state === status.state && requestIdOf(earlier.status) === requestIdOf(status);
  const reported = reports.find(({ state, since }) => state === status.state && since !== null)?.since;
  if (isSameState && status.state === 'asking') return earlier.since;
  if (reported) return reported;
  if (isSameState) return earlier.since;
  if (earlier) return Date.now();
  // An agent that has stopped prints nothing, so its last output dates the stop. Nothing dates the start of work.
  return status.state === 'working' ? null : (pane?.activeAt ?? null);
}

export const requestIdOf = (status: Status): string | undefined =>
  status.state === 'asking' ? status.request?.id : undefined;

/** How long after a turn's end its last lines may still be missing from the transcript. */
const WRITE_LAG_MS = SECOND;

function unseenOf(
  sighting: AgentSighting,
  { status, report }: StatusWithEvidence,
  since: number | null,
  key: string,
  memory: AgentMemory,
): Pick<RunningAgent, 'unseenTurn' | 'unread'> {
  const { turns = [], isMidTurn } = sighting.transcript?.conversation ?? {};
  const isIdle = status.state === 'idle';
  // A transcript that has not caught up with an agent which has stopped is of no use, so the screen serves.
  const isBehind = isIdle && isMidTurn && Math.abs(Date.now() - (since ?? 0)) > WRITE_LAG_MS;
  if (turns.length === 0 || isBehind) return { unseenTurn: unseenOnScreen(sighting, status, key, memory), unread: [] };
  // A program that reports no finished turn may have been resumed, and then its last answer is from before.
  const isFresh = Math.abs((turns.at(-1)?.lastWrittenAt ?? 0) - (since ?? 0)) < 5 * WRITE_LAG_MS;
  const hasStopped = sighting.ended !== undefined || (isIdle && (status.hasFinishedTurn || isFresh || !report));
  const unread = unreadAnswers(turns, memory.seenTurn(key), hasStopped);
  const unseenTurn = unread.at(-1)?.turn ?? null;
  if (!unseenTurn || !sighting.pane?.isInView || memory.isPopupOpen()) return { unseenTurn, unread };
  memory.markSeen(key, unseenTurn);
  return { unseenTurn: null, unread: [] };
}

function unseenOnScreen(
  { pane, reports }: AgentSighting,
  status: Status,
  key: string,
  memory: AgentMemory,
): string | null {
  if (status.state === 'working' || status.state === 'asking') memory.forgetSeen(key);
  if (status.state !== 'idle' || !status.hasFinishedTurn) return null;
  const endedAt = reports.findLast(({ state, since }) => state === 'idle' && since !== null)?.since;
  const turn = fingerprint(endedAt ?? status.lastWords?.replace(/\s+/g, '').slice(-200));
  if (memory.seenTurn(key) === turn) return null;
  if (!pane?.isInView || memory.isPopupOpen()) return turn;
  memory.markSeen(key, turn);
  return null;
}
