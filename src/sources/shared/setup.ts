import type { Inputs } from '../../model/action.ts';

/** What `swarmtop init` was told, by flags or at its prompts. */
export interface SetupInputs {
  /** The names given with `--agents`. */
  agents: string[];
  /** The other flags. They are the inputs of the system's action that has a `folder` target. */
  flags: Inputs;
}

/** How `swarmtop init` starts one system in a project. */
export interface SystemSetup {
  /** Such as `an agent team`. */
  name: string;
  /** What it is for, in a line of the menu. */
  purpose: string;
  /** It is offered only in a clone that has a remote. */
  needsRemote?: true;
  /** Asked at a terminal when `--agents` was not given. */
  agentsQuestion?: string;
  /** Says what is missing or wrong in the inputs, before anything is written. */
  check?(inputs: SetupInputs, isFound: boolean): string | null;
  /** `isFound` says whether the project has the system already. */
  plan(project: string, inputs: SetupInputs, isFound: boolean): SetupPlan;
  /** How to add an agent by hand, for a system to which `init` adds none once it exists. */
  toAddAgent?: string;
  /** What to do afterwards, a line for each step. `agents` are the names that the system has. */
  next(agents: readonly string[]): string[];
}

/**
 * Either files, by their paths, or one of the system's actions that creates its source. `files` are created if they are
 * missing, and each of `amend` is given a file's text, if it has one, and returns the new text.
 */
type SetupPlan =
  | { is: 'files'; files: Record<string, string>; amend?: Record<string, (text: string | null) => string> }
  | { is: 'action'; name: string; inputs: Inputs };
