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
  /** Variables to set, over swarmtop's own environment. */
  env?: Environment;
}

export interface AgentLifecycle {
  /** The names of the programs that can be started. The default one is first. */
  installedPrograms(): string[];
  /** Throws if the name, the program or the prompt would keep the agent from starting. */
  check(agent: NewAgent): void;
  /** Opens its window, and gives its ref without waiting for the program. It refuses a name that is running. */
  start(agent: NewAgent): Promise<string>;
  /** The ref of the live agent that was started under this name, by any swarmtop, as of the last look. */
  refNamed(name: string): string | undefined;
  /** Ends the program. Its folder and its conversation stay. */
  stop(ref: string): Promise<void>;
  /** Takes an agent that has ended off the list, with its item. */
  forget(ref: string): Promise<void>;
}
