/** A channel is a way to hear from an agent program itself, which is believed before its screen. */
import type { AgentRequest, Answer, DeliveryReceipt } from '../../../model/agent-request.ts';

export type ReportedState =
  /** `request` is `null` where the channel knows only that the agent waits. */
  | { state: 'asking'; request: AgentRequest | null }
  | { state: 'working' }
  /** `hasFinishedTurn` is false for an agent that has had no prompt yet. */
  | { state: 'idle'; hasFinishedTurn: boolean; lastWords: string | null }
  | { state: 'failed' | 'limited'; reason: string };

/** What one channel says of one live agent. */
export type ProgramReport = ReportedState & {
  /** Such as `claude`. */
  program: string;
  /** The program's own id for the session or thread. */
  session: string;
  /** The agent's process. Without it, a report is matched to a pane by its folder and its request. */
  pid: number | null;
  folder: string;
  /** The name that the user gave the session. */
  name: string | null;
  /** When this state began, in milliseconds. */
  since: number | null;
  /** A file that the program removes when it exits cleanly. */
  liveFile?: string;
  /** Where this was read and what it said, in one line for `agent explain`. */
  evidence: string;
  /** For a request that may have been answered in the pane unnoticed: whether the pane's dialog is surely this one. */
  isStillShown?(dialog: AgentRequest | null): boolean;
  /** Answers this very request, once. It throws a refusal if the request has gone or changed. */
  answer?(answer: Answer): Promise<DeliveryReceipt>;
  /** Gives an idle agent its next prompt, without its pane. */
  prompt?(text: string): Promise<DeliveryReceipt>;
};

export interface ProgramChannel {
  /** Such as `Claude Code's session record`. */
  name: string;
  /**
   * The live agents that it knows now. A dashboard calls this every second, so it must be cheap. It never rejects.
   * Where two channels report one process, the one that `openChannels` lists first is believed.
   */
  look(): Promise<ProgramReport[]>;
  /** A dashboard or `watch` looks at once when a file changes in one of these, which need not exist yet. */
  folders?: readonly string[];
  /** For a dashboard or `watch`: calls `changed` when a look would find something new. Returns what stops it. */
  start?(changed: () => void): () => void;
}
