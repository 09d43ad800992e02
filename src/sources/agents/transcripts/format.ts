/** What a program's file provides so that its transcripts can be read. Everything else about transcripts is shared. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { tryStat } from '../../../files/try-stat.ts';
import { textOf } from '../../../model/json-value.ts';
import { recordsIn, type ToolUse } from '../../shared/requests/tool-use.ts';
import type { Context } from '../../system.ts';

export interface TranscriptAdapter {
  /** The transcripts that may be this agent's. It is called again whenever the agent's state may have changed. */
  find(agent: AgentToFind, context: Context): Promise<FoundTranscript[]>;
  /** What one line of JSON says. Most kinds of line say nothing. */
  read(line: Record<string, unknown>, path: string): TranscriptEvent[];
  /**
   * A hook for this `event` can rewrite a call after the transcript has it. `files` are where one may be set: a
   * relative path is looked for in the agent's folder and in each folder above it. A script among them counts as a hook.
   */
  hooks?: { event: string | RegExp; files(agent: AgentToFind, context: Context): string[] };
  /** Matches the start of a line that is long and of no use, so that it is not parsed. */
  skip?: RegExp;
  /** Matches a pane's title that names the conversation. Its first group is the topic. */
  title?: RegExp;
  /** How many processes stand between the pane's shell and the program proper, if more than one may. */
  launchers?: number;
  /** The command without which its transcripts cannot be read, for `agent explain`. */
  needs?: string;
}

export interface AgentToFind {
  folder: string;
  /** The program's own processes in the pane, the first one first. Empty outside tmux. */
  processes: readonly { pid: number; argv: string[] }[];
  /** The session that the program's channel or record gives for this agent. */
  session: string | null;
  /** The sessions that the program reports in the same folder, without saying in which pane. */
  sessionsNearby: readonly string[];
  /** Only while it asks are its subagents' transcripts wanted. */
  isAsking: boolean;
  /** When its process started, or `null` if that cannot be found out. */
  startedAt(): Promise<number | null>;
}

export interface FoundTranscript {
  path: string;
  /** The id by which the program resumes it. */
  session: string;
  /** `own` is surely this agent's, `nearby` may be that of another in the folder, and a `subagent` asks in its pane. */
  owner: 'own' | 'nearby' | 'subagent';
  /** When the session began. It helps to tell whose a `nearby` one is. */
  startedAt?: number;
  /** Set if the agent's command line names the session. It began with that one, and may have moved on to another. */
  isNamed?: boolean;
  /** If set, it is not this agent's while its last turn is older than this. */
  countsFrom?: number;
  /** Set if requests that are in no transcript of these may show in the pane, such as those of teammates. */
  hasOtherAskers?: boolean;
  /** For a conversation in a database: all of it, which is read as the one line of a file. `path` then only names it. */
  row?: Record<string, unknown>;
}

/** `done` ran, and the transcript does not say that anyone was asked. `stopped` was interrupted. */
export type StepOutcome = 'open' | 'done' | 'allowed' | 'denied' | 'failed' | 'stopped';

export type TranscriptEvent =
  /** `isQueued` says whether it was given before the last answer was there. Without it, the times decide. */
  | { is: 'prompt'; id: string; text: string; at: number | null; isQueued?: boolean }
  /** The agent's words. Later words with the same id replace them. `isFinal` says that no call is to follow. */
  | { is: 'words'; id: string; text: string; at: number | null; isFinal: boolean }
  /** `needsApproval` is set if it cannot run unless it is allowed. */
  | { is: 'call'; id: string; use: ToolUse; needsApproval?: boolean }
  /** The call is past its dialog. */
  | { is: 'started'; id: string }
  /** A hook has rewritten a call, which is written down only after that call has run. */
  | { is: 'rewritten' }
  /** The program has loaded this file, which may set hooks of its own, as a skill can. */
  | { is: 'loaded'; path: string }
  /** With `replacesStopped`, it counts even if the call has already been written down as interrupted. */
  | { is: 'result'; id: string; outcome: StepOutcome; replacesStopped?: boolean }
  | { is: 'end'; at: number | null; isInterrupted?: boolean }
  /** The last prompt, if nothing has come of it, was none: the program is writing its history again. */
  | { is: 'replay' }
  /** One response of the model. It counts once, however often its id comes. `context` is the size that it left. */
  | { is: 'usage'; id: string; input: number; output: number; context: number }
  /** `input` and `output` are the program's own totals. */
  | ({ is: 'facts' } & Partial<Record<'model' | 'folder' | 'title' | 'version', string | null>> &
      Partial<Record<'input' | 'output' | 'context' | 'window', number | null>>);

/** What a dialog shows of the call that it is about. */
export interface Excerpt {
  /** It is missing where the part of the dialog that would tell is not on screen. */
  type?: ToolUse['type'];
  /** Runs of the call's own text. Spaces and line breaks do not count, because the program has wrapped them. */
  parts: string[];
  /** Whether the one part is the whole command. */
  isWhole?: boolean;
  /** For an MCP server's tool: the names of the server and the tool, in any case and with any separators. */
  names?: string[];
  /** Set if the dialog shows that it is not asking on behalf of a teammate. */
  isAgentsOwn?: boolean;
}

/** The text of the numbered lines that an edit's dialog shows as added. A new file's lines may have no sign. */
export const addedLines = (lines: readonly string[], isNewFile = false): string[] =>
  lines.flatMap((line) => (isNewFile ? /^\s*\d+ \+?(.*)/ : /^\s*\d+ +\+(.*)/).exec(line)?.[1] ?? []);

/** A plan is drawn from Markdown, so only its words are sure to be as it has them. */
export const wordsOf = (text: string): string[] => text.match(/\p{L}{2,}/gu) ?? [];

/** The text of a message's content, which is a string or a list of blocks. */
export const textIn = (content: unknown): string =>
  textOf(content) ??
  recordsIn(content)
    .flatMap(({ text, thought }) => (thought ? [] : (textOf(text) ?? [])))
    .join('\n\n');

export const countOf = (value: unknown): number => (typeof value === 'number' && value >= 0 ? value : 0);

/** The folder and each one above it. */
export const foldersUpFrom = (folder: string): string[] =>
  folder.split('/').map((_, index, names) => `${names.slice(0, index + 1).join('/')}/`);

/** The paths in a folder, or none if it cannot be listed. */
export function pathsIn(folder: string, recursive = false): string[] {
  try {
    return readdirSync(folder, { recursive, encoding: 'utf8' }).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** The transcripts in a folder that have been written to since `time`. No other is opened. */
export const transcriptsSince = (time: number, folder: string, recursive = false): string[] =>
  pathsIn(folder, recursive).filter((path) => path.endsWith('.jsonl') && (tryStat(path)?.mtimeMs ?? -1) >= time);
