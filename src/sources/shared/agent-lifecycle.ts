/** Starting and stopping agents, as the source of running agents offers it to the others. */
import type { Environment } from '../../programs/run.ts';

export interface NewAgent {
  /** It names the tmux window, and is the agent's id. */
  name: string;
  /** Its pane's `@swarmtop-agent`, where that is more than the name, as in `mediator:scheduler`. */
  tag?: string;
  program: string;
  folder: string;
  prompt?: string;
  /** The id of the conversation to go on with, or `true` for the latest one in the folder. */
  resume?: string | true;
  /** The options that it had before it ended. They take the place of the same options in the config. */
  options?: readonly string[];
  /** Variables to set, over swarmtop's own environment. */
  env?: Environment;
}

/** How far an agent has come. One that is `stopped` was ended by the owner, and one that is `gone` by anything else. */
export interface AgentProgress {
  state: 'working' | 'asking' | 'idle' | 'failed' | 'limited' | 'unknown' | 'gone' | 'stopped';
  /** The words that ended its last turn, unless it has begun another. */
  answer: string | null;
  /** Why it has failed or ended. */
  reason: string | null;
}

/** Only this counts towards a time-out. An agent that waits for the owner or for a usage limit does not. */
export const isAtWork = (agent: AgentProgress | undefined): boolean =>
  agent?.state === 'working' || agent?.state === 'unknown';

export interface AgentLifecycle {
  /** Opens its window, and gives its ref. It refuses a name that is running. */
  start(agent: NewAgent): Promise<string>;
  /** The agent that was started under this name, by any swarmtop, as of the last look. */
  progressOf(name: string): AgentProgress | undefined;
  /** Looks at the agents now, since the last look may be seconds old. */
  look(): Promise<void>;
  /** Ends its program if that still runs, and takes it off the list. Its folder and its conversation stay. */
  remove(name: string): Promise<void>;
}
