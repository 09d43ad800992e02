/** What a system must provide. Adding one takes a folder beside this file and a line in `registry.ts`. */
import type { FreshFiles } from '../files/fresh.ts';
import type { JournalEntry } from '../files/journal-entries.ts';
import type { LockScope } from '../files/lock.ts';
import type { Reader } from '../files/reader.ts';
import type { WriteStep } from '../files/steps.ts';
import type { Action, ActionChannel, Actor, Delivery, Inputs, Offer, Outcome, Selection } from '../model/action.ts';
import type { DeliveryReceipt } from '../model/agent-request.ts';
import type { AgentNotice, Change, Plan } from '../model/plan.ts';
import type { Setting, Settings } from '../model/settings.ts';
import type { Problem, SourceInfo, Task, View } from '../model/snapshot.ts';
import type { SourceKind } from '../model/vocabulary.ts';
import type { Environment, Runner } from '../programs/run.ts';
import type { AgentLifecycle } from './shared/agent-lifecycle.ts';
import type { SystemSetup } from './shared/setup.ts';

/** The environment, settings, clock and process runner. Sources take them from here, so that tests can supply their own. */
export interface Context {
  env: Environment;
  cwd: string;
  home: string;
  /** swarmtop's own folder under the XDG state folder. */
  stateFolder: string;
  settings: Settings;
  /** Set by `--read-only`. */
  readOnly: boolean;
  /** Set by `--dry-run`, under which nothing is done in the background either. */
  dryRun?: boolean;
  /** The real paths of the `--dir` folders, to which the user's own sources narrow themselves. */
  scope?: readonly string[];
  /** The agent programs that can be started here, the default one first. */
  installedPrograms?(): string[];
  /** Stands in for tmux and the agent programs, in the demo. */
  agents?: AgentLifecycle;
  now(): number;
  run: Runner;
}

/** Where a source is. Its kind and path identify it, also in the journal. */
export interface SourceLocation {
  kind: SourceKind;
  path: string;
  name: string;
}

export const locationKey = ({ kind, path }: SourceLocation): string => `${kind} ${path}`;

/** One way in which agents work together, such as the BBS. Every command loads this part, so it must stay light. */
export interface System<Opened extends Source = Source> extends Findable {
  kind: SourceKind;
  /** Loads the code that reads the system. */
  load(): Promise<Driver<Opened>>;
  /** Loads its actions, which the status line does without. */
  loadHandlers(): Promise<readonly Handler<Opened>[]>;
  /** Each of the following is an ability, which a system may lack. */
  folder?: ProjectFolder;
  list?: ListedInPane;
  commands?: OwnCommands;
  agents?: SeesAgents;
  init?: Installable;
  /** Its own keys of the config file. */
  settings?: readonly Setting[];
}

/** Where a system's sources are. */
export interface Findable {
  /** The sources that live in this very folder. It is called every few seconds, so it checks names and reads no file. */
  find(folder: string, context: Context): SourceLocation[];
  /** The sources that belong to the user rather than to a project. */
  findAtHome?(context: Context): SourceLocation[];
  /**
   * The location of a system that needs no set-up. It is opened with or without `--dir`, narrows itself to
   * `context.scope`, and is left out of the snapshot while it has nothing to show.
   */
  alwaysAt?(context: Context): SourceLocation;
  /** The source that an action with a `folder` target would create. */
  locationIn?(folder: string): SourceLocation;
}

/** It keeps its files in a project. A repository has one such source, and the copies in other worktrees are not used. */
export interface ProjectFolder {
  /** Whether `find` is given the project's own folder, or also each folder directly below it. */
  isIn: 'project' | 'subfolder';
  /** Folders of its own, which are never searched for other projects. */
  skip?: readonly string[];
  /** Locations with the same identity are one source, as when two worktrees link to one folder. */
  identityOf?(location: SourceLocation): string;
}

/** One of the dashboard's panes lists what it holds. */
export interface ListedInPane {
  pane: 'tasks' | 'messages' | 'chat';
  /** What the empty pane says: the file that it looks for, and the command that makes one. */
  foundBy: string;
  whenEmpty: string;
  /** With `one file`, none of its tasks or messages can be found while that file is unreadable. */
  keptIn?: 'one file';
  /** With `records`, its files say when each task last changed. Otherwise that time is the file's, which any writer moves. */
  timesFrom?: 'records';
  /** With `together`, its handlers make one change of all marked tasks, as `planEachTask` does. Otherwise each has its own. */
  changed?: 'together';
}

/** It has commands of its own. */
export interface OwnCommands {
  /** Their first word, such as `bbs`, with that word's help. */
  name: string;
  help: string;
  /** What all of its ids look like. A command that names anything else does not wait for its `fetch`. */
  idPattern?: RegExp;
  /** Its own word for a shared action, by the action's name, such as `pause` for `abort`. */
  words?: Record<string, string>;
}

/** It sees the running agent programs, so its handlers also serve the agents and requests that other sources list. */
export interface SeesAgents {
  /** Loads the programs that it knows, with their screens and records. */
  loadPrograms(): Promise<readonly { name: string; about?: ProgramFacts }[]>;
}

/** What is known of a built-in agent program beside its screens. */
export interface ProgramFacts {
  /** Its maker's name for it. */
  title: string;
  /** Its npm package, and the release of it that the tests install and run. */
  package: string;
  proved: string;
  /** The variables that it sets for the commands that it runs. */
  variables: readonly string[];
  /** Where it looks for a project's skills, if not in `.agents/skills`. */
  skills?: string;
}

/** `swarmtop init` teaches it to agents, and may set it up. */
export interface Installable {
  /** Loads its Markdown sections of the skill, with the roles and the files that the skill's description names for it. */
  loadSkill(): Promise<{ roles: string; covers: string; text: string }>;
  loadSetup?(): Promise<SystemSetup>;
}

/** A handler as the swarm calls it, with inputs that have not been checked yet. */
export interface Handler<Opened extends Source = Source> {
  action: Omit<Action, 'kinds'>;
  /** Throws a usage error for inputs that `run` would not take. */
  checkInputs(inputs: Inputs): void;
  offer(selection: Selection): Offer;
  run(job: Job, selection: Selection, source: Opened): Promise<Outcome>;
  unlistedTasks?(view: View): Task[];
}

export interface Driver<Opened extends Source = Source> {
  open(location: SourceLocation, id: string, context: Context): Opened;
}

/** What a source reports. The swarm adds the reader's problems, counts what each item blocks, and ranks the inbox. */
export type SourceReading = Partial<Omit<View, 'source'>> & {
  source?: Partial<Omit<SourceInfo, 'id' | 'kind' | 'path' | 'host'>>;
};

/** One system at one location, such as the BBS of one project. */
export interface Source {
  /** Where its lock lives; `null` for a source that writes no files through `Job.commit`. */
  scope(): LockScope | null;
  /** The folders to watch for changes, also those that do not exist yet. It is called after every reading. */
  folders(): string[];
  /** It is called after any change, and as time passes. Bad input gives a problem, and never throws. */
  read(reader: Reader, now: number): SourceReading;
  /** Lets go of whatever it keeps from one reading to the next. */
  forget?(): void;
  /** Takes a change back. Without it, the files that the change replaced are merged line by line. */
  undo?(past: PastChange, files: FreshFiles, view: View): Plan | null;
  /** Brings what is not in files up to date, before a command that runs once. It never rejects. */
  fetch?(): Promise<void>;
  /** Starts background work for a dashboard or `watch`, and returns what stops it. */
  start?(live: BackgroundAccess): () => void;
  /** The slower checks that only `doctor` makes. */
  diagnose?(): Promise<Problem[]>;
  /** Set on the one source that sees the agents' running programs. */
  observer?: AgentObserver;
}

/** What the observer is told about the rest of the swarm. */
export interface ObservedSwarm {
  /** Every source of this machine, as its files give it. */
  views(): readonly View[];
  /** The sources of the project that a folder is in, whether or not they are open. */
  sourcesAround(folder: string): readonly SourceLocation[];
  /** Called whenever a look finds something new, also a look that the observer makes by itself. */
  changed(): void;
}

/** Sees what the agents of every source are really doing, and can type to them. */
export interface AgentObserver {
  /** Looks at the running programs once. */
  look(swarm: ObservedSwarm): Promise<void>;
  /** A source's view with its agents' true states and their requests. It is the same object until either changes. */
  overlay(view: View): View;
  /** The folders that the running agents work in. */
  workFolders(): string[];
  installedPrograms(): string[];
  /** Loads what starts and stops agents. */
  lifecycle(): Promise<AgentLifecycle>;
  /** Gives the agent a prompt if it is idle and `claim`, which is called under the agent's lock, says yes. */
  promptIfIdle(ref: string, notice: AgentNotice, claim: () => boolean): Promise<DeliveryReceipt | null>;
}

export type PastChange = JournalEntry & { steps: WriteStep[] };

/** What a source's background work can ask of the swarm. */
export interface BackgroundAccess {
  /** Set in a command such as `run`, where nobody sees the source, so that what is only for show can be left out. */
  isUnseen?: true;
  /** Asks for a new reading. */
  changed(): void;
  view(): View;
  /** Has the swarm look at the running agents. It never rejects. */
  lookAtAgents(): Promise<void>;
  /** Acts for the owner; refused under `--read-only`. */
  perform(action: string, inputs: Inputs): Promise<Outcome>;
}

declare const isChecked: unique symbol;

/**
 * The proof that `Job.checkBasis` has passed, with the selection as the fresh view has it. Code that writes to a forge or a
 * pane takes one as an argument, so that no handler can reach it without the check.
 */
export type Checked = Selection & { readonly [isChecked]: true };

export interface Untold {
  note: string;
  /** An open dashboard or `watch` then types the line once the agent is idle. */
  typeWhenIdle?: true;
}

/** What an action has that goes on for hours, such as a team's run. */
export interface Supervision {
  agents: AgentLifecycle;
  /** The source as it is now. It is read again only after a change. */
  view(): View;
  /** Like `Job.commit`, but under the action's own name, since the owner did not make each of these changes. */
  commit(plan: (files: FreshFiles, view: View) => Plan): Promise<{ change: Change }>;
  stop(): void;
}

/** One action on one source. Who may act, the required inputs and the confirmation have been checked. */
export interface Job extends ActionChannel {
  action: string;
  /** The id of the task, message or agent acted on. */
  target: string | null;
  inputs: Inputs;
  actor: Actor;
  dryRun: boolean;
  /** A person confirmed it at a terminal, as opposed to passing `--yes`. */
  confirmedAtTerminal: boolean;
  /** Reads the source again now. */
  view(): View;
  /**
   * Makes the offer again from fresh data, and throws a refusal unless its basis is the one that was seen. `commit` does this
   * by itself. Anything else that writes calls it under its own lock. Without `view` it reads the source again, and lays
   * the running agents over it as they were last seen.
   */
  checkBasis(view?: View): Checked;
  /**
   * Checks the basis and plans under the lock, from fresh files and a fresh view, then writes; a refusal is thrown. A dry run gives
   * the diff. The plan may run more than once. If the change has a `tell`, `deliver` tries to tell the agent,
   * and an owner's decision that nobody heard becomes a follow-up.
   */
  commit(
    plan: (files: FreshFiles, view: View) => Plan,
    deliver?: (change: Change) => Promise<Delivery>,
  ): Promise<Outcome & { change: Change }>;
  /** Writes a quiet change under the lock, such as a waiter's receipt. It reads only the files that the plan asks for. */
  commitQuietly(plan: (files: FreshFiles) => Plan): Promise<Change>;
  /** Keeps the source and the running agents current until it is stopped, and calls `changed` whenever they may differ. */
  supervise(changed: () => void): Promise<Supervision>;
  /** Lets go of all that has been read, before a long wait. Whatever is needed later is read again. */
  forget(): void;
  /** Puts a change that was not made through `commit`, such as one on a forge, in the audit trail. */
  record(summary: string, subject?: string): void;
  /**
   * Keeps a line as a follow-up while it is typed, so that the inbox offers it if this process dies. Call the result with
   * why the agent has not got the line, or with `null` to forget it.
   */
  keepWhileTyping(notice: AgentNotice, summary: string): (untold: Untold | null) => void;
  /** The changes that swarmtop has made to this source, oldest first. */
  journal(): JournalEntry[];
  /** Ends the follow-up for this subject or `AgentNotice.kind`, because the agent that runs this command now has the decision. */
  endFollowUp(about: string): void;
}
