/** One running agent, as a look at the panes and the programs' channels found it. */
import { fingerprint } from '../../model/fingerprint.ts';
import type { TurnAnswer } from '../../model/snapshot.ts';
import type { AgentMemory } from './agent-memory.ts';
import type { Checkout } from './checkouts.ts';
import type { PaneMatch } from './match-panes.ts';
import type { AgentSighting } from './sightings.ts';
import { decideStatus, type Status, type StatusWithEvidence } from './status.ts';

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
  /** Names the turn that it has finished, if the owner has not seen that turn. */
  unseenTurn: string | null;
  /** Its conversation, where that is known. */
  session: Session | null;
  /** The answer that ended its last turn, whole. It is `null` while a later turn is under way, or with no transcript. */
  lastAnswer: TurnAnswer | null;
  /** The agents of other sources that it is, the surest first. */
  links: TeamAgentLink[];
}

export interface Session {
  /** The program's own id, by which it resumes the conversation. */
  id: string;
  /** The transcript's path. */
  transcript: string | null;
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
  const { identity, pane, reports } = sighting;
  const [firstReport] = reports;
  const key = earlier?.key ?? fingerprint(identity);
  const program = pane?.running?.program.name ?? firstReport?.program ?? null;
  const conclusion = pane?.running?.isSuspended ? SUSPENDED : decideStatus(reports, pane?.screen ?? null);
  const status = withRequestId(sighting, conclusion.status, key, memory);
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
    since: sinceOf(sighting, status, earlier),
    unseenTurn: unseenTurnOf(sighting, status, key, memory),
    session: firstReport ? { id: firstReport.session, transcript: null } : null,
    lastAnswer: null,
    links,
  };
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
function withRequestId({ pane, reports }: AgentSighting, status: Status, key: string, memory: AgentMemory): Status {
  if (status.state !== 'asking' && status.state !== 'unknown') memory.closeRequest(key, pane?.capturedAt ?? Date.now());
  if (status.state !== 'asking' || !status.request) return status;
  const { id: channelId, type, text, choices } = status.request;
  const askedAt = reports.find(({ state, pid }) => state === 'asking' && pid !== null)?.since;
  const occurrence = channelId ?? askedAt;
  const id = fingerprint([key, memory.openRequest(key), occurrence, type, text, choices.map(({ label }) => label)]);
  return { ...status, request: { ...status.request, id: id.slice(-8) } };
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

function unseenTurnOf(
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
  if (!pane?.isInView) return turn;
  memory.markSeen(key, turn);
  return null;
}
