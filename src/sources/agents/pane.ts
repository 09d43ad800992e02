/** What the screen reader and the key presser know of a tmux pane. */
import type { AgentRequest } from '../../model/agent-request.ts';

export type { PaneAccess, PaneContent } from '../../programs/tmux/tmux-pane.ts';

/** `typed` means that the box holds text, which may be the owner's. `absent` means that no box was found. */
export type InputBox = 'empty' | 'typed' | 'absent';

type ScreenState =
  | { state: 'asking'; request: AgentRequest }
  /** `limit` is set while it waits out a rate limit by itself. */
  | { state: 'working'; input: InputBox; limit?: { reason: string; isLong: boolean } }
  /** `lastWords` is `null` until the agent has finished a turn. */
  | { state: 'idle'; input: InputBox; lastWords: string | null }
  | { state: 'failed' | 'limited'; input: InputBox; reason: string }
  | { state: 'unknown' };

export type ScreenReading = ScreenState & {
  /** The name of the rule that matched, for `agent explain`. */
  rule: string;
  /** The lines of the screen, or the title, that it matched. */
  evidence: string;
};
