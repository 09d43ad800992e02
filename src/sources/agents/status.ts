/** Works out what an agent is doing from all that was heard of it. The program's own word comes before its screen. */
import type { AgentRequest } from '../../model/agent-request.ts';
import type { ScreenReading } from './pane.ts';
import type { ProgramReport } from './sending/channel.ts';

export type Report = ProgramReport & { channel: string };

export type Status =
  /** `request` is `null` when the program says that it waits, and nothing says for what. */
  | { state: 'asking'; request: AgentRequest | null }
  | { state: 'idle'; hasFinishedTurn: boolean; lastWords: string | null }
  | { state: 'failed' | 'limited'; reason: string }
  | { state: 'unknown'; reason?: string }
  | { state: 'working' | 'gone' };

export interface StatusWithEvidence {
  status: Status;
  /** The report that was believed, or `null` where the screen was. */
  report: Report | null;
}

/** `heard` is in the order in which they are believed. */
export function decideStatus(heard: readonly Report[], screen: ScreenReading | null): StatusWithEvidence {
  const dialog = screen?.state === 'asking' ? screen.request : null;
  const reports = screen ? heard.filter((report) => report.isStillShown?.(dialog) ?? true) : heard;
  const exact = reports.find((report) => report.state === 'asking' && report.request !== null);
  const report = exact ?? reports[0];
  // A program that waits out a limit calls itself busy for as long as that takes.
  if (!exact && screen?.state === 'working' && screen.limit?.isLong && report?.state !== 'idle')
    return { status: { state: 'limited', reason: screen.limit.reason }, report: null };
  if (!report || (!exact && screen && screenKnowsMore(report, screen)))
    return { status: statusOn(screen), report: null };
  return { status: statusIn(report, screen), report };
}

/**
 * A record that says "waiting" does not say for what. And the programs call themselves idle after an API error, at
 * a usage limit and at some of their menus.
 */
function screenKnowsMore(report: Report, { state }: ScreenReading): boolean {
  if (state === 'asking') return report.state !== 'working';
  return report.state === 'idle' && (state === 'failed' || state === 'limited');
}

function statusIn(report: Report, screen: ScreenReading | null): Status {
  if (report.state === 'asking') return { state: 'asking', request: report.request };
  if (report.state === 'working') return { state: 'working' };
  if (report.state !== 'idle') return { state: report.state, reason: report.reason };
  const lastWords = report.lastWords ?? (screen?.state === 'idle' ? screen.lastWords : null);
  return { state: 'idle', hasFinishedTurn: report.hasFinishedTurn, lastWords };
}

function statusOn(screen: ScreenReading | null): Status {
  switch (screen?.state) {
    case 'asking':
      return { state: 'asking', request: screen.request };
    case 'idle':
      return { state: 'idle', hasFinishedTurn: screen.lastWords !== null, lastWords: screen.lastWords };
    case 'failed':
    case 'limited':
      return { state: screen.state, reason: screen.reason };
    default:
      return { state: screen?.state ?? 'unknown' };
  }
}
