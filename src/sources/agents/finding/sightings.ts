/** Puts panes and the programs' own reports together, so that an agent that is seen in several ways is one agent. */
import type { EndedAgent } from '../records/record-file.ts';
import type { Report } from '../status.ts';
import type { Conversation } from '../transcripts/conversation.ts';
import type { Fit } from '../transcripts/fit-call.ts';
import type { Pane } from './pane-scanner.ts';

export interface Session {
  /** The program's own id, by which it resumes the conversation. */
  id: string;
  /** The transcript's path. */
  transcript: string | null;
}

/** What a look learnt from an agent's transcript. */
export interface TranscriptReading {
  session: Session | null;
  /** `null` if no transcript could be read. It is the reader's own, and moves on as the transcript grows. */
  conversation: Conversation | null;
  topic: string | null;
  /** The call that the dialog on screen is about. It is `null` while there is no dialog. */
  fit: Fit | null;
  /** Whatever limits what is known, in sentences for `agent explain`. */
  limits: string[];
}

/** Everything that was seen of one agent. It has a pane or a report, unless it has ended. */
export interface AgentSighting {
  /** Names the agent for as long as its process runs. */
  identity: string;
  pane: Pane | null;
  reports: Report[];
  /** What was recorded of it, once its process has ended. */
  ended?: EndedAgent;
  /** Missing for a program whose transcripts are not known. */
  transcript?: TranscriptReading;
}

export function gatherSightings(panes: readonly Pane[], reports: readonly Report[]): AgentSighting[] {
  const inPanes = panes.map(
    (pane): AgentSighting => ({ identity: `${pane.key} ${pane.running?.pid ?? pane.pid}`, pane, reports: [] }),
  );
  const elsewhere = new Map<string, AgentSighting>();
  for (const report of reports) {
    const seen =
      report.pid === null
        ? byFolder(report, inPanes, reports)
        : (byProcess(report.pid, inPanes) ?? byAttachment(report, inPanes, reports));
    if (seen === 'doubtful') continue;
    const identity = `${report.program} ${report.pid ?? report.session}`;
    if (!seen && !elsewhere.has(identity)) elsewhere.set(identity, { identity, pane: null, reports: [] });
    (seen ?? elsewhere.get(identity))?.reports.push(report);
  }
  return [...inPanes, ...elsewhere.values()];
}

/** A program that an agent runs in the background is an agent of its own, and does not have the pane. */
export const hasPane = (pid: number | null, { processes }: Pane): boolean =>
  processes.some((found) => found.pid === pid && (found.isForeground || found.isStopped));

const byProcess = (pid: number, sightings: readonly AgentSighting[]) =>
  sightings.find(({ pane }) => pane && hasPane(pid, pane));

/** The pane that was attached to a session in the background, by words that fit no other session. */
function byAttachment(report: Report, sightings: readonly AgentSighting[], all: readonly Report[]) {
  return sightings.find(({ pane }) => {
    const words = pane?.running?.program.name === report.program && pane.running.invocation.attachesTo?.toLowerCase();
    if (!words) return false;
    const fitting = all.filter(({ session, name }) => session.startsWith(words) || name?.toLowerCase().includes(words));
    return fitting.length > 0 && fitting.every(({ pid }) => pid === report.pid);
  });
}

/**
 * A daemon names a thread's folder and not its pane. The thread is taken for a pane's only where each is the only one
 * of the program in that folder in that state. Otherwise the pane's own screen is used, which is never another's.
 */
function byFolder(
  report: Report,
  sightings: readonly AgentSighting[],
  all: readonly Report[],
): AgentSighting | 'doubtful' | undefined {
  const { program, folder, state } = report;
  const nearby = sightings.filter(({ pane }) => pane?.running?.program.name === program && pane.folder === folder);
  // A daemon keeps a thread loaded for a while after its terminal has closed.
  if (nearby.length === 0) return state === 'asking' || state === 'working' ? undefined : 'doubtful';
  const [agreeing, ...others] = nearby.filter(({ pane }) => pane?.screen?.state === state);
  const peers = all.filter((other) => other.program === program && other.folder === folder && other.state === state);
  return agreeing && others.length === 0 && peers.length === 1 && showsRequest(agreeing, report)
    ? agreeing
    : 'doubtful';
}

/** A screen does not say whether an edit creates or deletes its file. */
const squeezed = (summary: string) => summary.replace(/^(Create|Delete) /, 'Edit ').replace(/\s+/g, '');

/** Whether the pane's screen shows the very request that the report has. */
function showsRequest({ pane }: AgentSighting, report: Report): boolean {
  if (report.state !== 'asking' || pane?.screen?.state !== 'asking') return true;
  const { request } = report;
  const shown = pane.screen.request;
  return request?.type === shown.type && squeezed(request.summary) === squeezed(shown.summary);
}
