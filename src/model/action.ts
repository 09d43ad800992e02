import type { Refusal } from './plan.ts';
import type { Agent, InboxItem, Message, Subject, Task, View } from './snapshot.ts';
import type { SourceKind } from './vocabulary.ts';

/** One value that an action takes: a flag or argument on the command line, a field of the dashboard's prompt. */
export interface Input {
  /** In kebab case, as the flag is spelt. */
  name: string;
  help: string;
  /** `long` is text that may have several lines; `choice` is picked from `choices` or from the offer's. */
  type: 'text' | 'long' | 'choice' | 'flag' | 'list' | 'number';
  positional?: true;
  /** What a flag may be followed by on the command line, as in `--worktree [branch]`. */
  valueName?: string;
  required?: true;
  /** The prompt asks for required inputs and for these. */
  ask?: true;
  /** The only values allowed. */
  choices?: readonly string[];
}

export type Inputs = Record<string, string | number | boolean | string[] | undefined>;

/** Declared once. The footer, help, palette, command line and the docs' tables all derive from it. */
export interface Action {
  name: string;
  /** The words after `swarmtop`. */
  command: string;
  /** A word or two for the footer. */
  label: string;
  help: string;
  /** The words after `swarmtop`, with arguments. */
  example: string;
  key?: string;
  /** The systems that have it. */
  kinds: readonly SourceKind[];
  /** What it acts on. `subject` is any row at all, and `folder` is for an action that creates its source. */
  target: 'task' | 'message' | 'agent' | 'item' | 'subject' | 'source' | 'folder';
  /** With no target named, it acts on the source. */
  targetOptional?: true;
  inputs: readonly Input[];
  /** It changes nothing: allowed under `--read-only`, and the dashboard shows its text in a pager. */
  reads?: true;
  /** Hard to take back: it needs `y`, or `--yes`. */
  confirm?: true;
  /**
   * Who may run it. `owner` refuses agents, and `leader` all agents but the source's leader. `person` also refuses
   * an agent that acts for the owner with `--as user`: it is for answering a request, speaking to an agent, starting one
   * and giving a verdict. `agent` keeps the action out of the dashboard.
   */
  who?: 'owner' | 'person' | 'leader' | 'agent';
  /** It only moves the owner's own terminal, so `--read-only` allows it and it never runs on another machine. */
  movesOwner?: true;
  /** Where the agent that has to act on the decision is idle in a known pane, the decision is typed to it. */
  isTypedToAgent?: true;
  /** It goes on after a kill, so a change that the kill cut short is finished before its offer is made. */
  recoversFirst?: true;
  /** Its command takes several REFs. A system whose tasks are changed together is given all its tasks at once. */
  takesSeveral?: true;
  /** It runs once for all marked tasks, not once for each. */
  together?: true;
  /** What it does to an agent's request. One that `allows` is never recommended, nor the default of a list. */
  settles?: 'allows' | 'denies' | 'answers';
  /** The tab of the dashboard's detail that shows its text. */
  tab?: 'diff' | 'turns' | 'output' | 'history';
  /** It judges finished work, so its prompt opens below that work's diff. */
  judgesWork?: true;
  /** Its prompt shows a dry run's diff. This input gets the value of the same name in that dry run's `data`. */
  previewInput?: string;
  /** It sends the comments that the owner has gathered on the lines of a diff. */
  sendsComments?: true;
  /** The input that names who gets the task. The footer shows its first choice, as in `swap to tester`. */
  recipient?: string;
  /** Its label where it has a special use for an inbox item, and whether Enter is then enough in place of `y`. */
  onItem?(item: InboxItem): { label: string; takesEnter?: true } | undefined;
}

/** The owner or an agent. It is decided once, where the command or the dashboard starts. */
export interface Actor {
  name: string;
  isOwner: boolean;
  /** Named with `--as`, or present at a terminal; not merely the default of a script. */
  isCertain: boolean;
  /** The environment variable which shows that an agent started this command, whatever name it acts under. */
  agentVariable?: string;
  /** Any further ones that are set, which an owner who has inherited them must unset too. */
  otherVariables?: string[];
  /** That agent's name, where it acts for the owner with `--as user`. */
  through?: string;
}

/** What is under the cursor, or named on the command line. An inbox item brings its subject along. */
export interface Selection {
  view: View;
  /** The very row that is selected or named. The fields below hold it again, with what it leads to. */
  subject?: Subject;
  item?: InboxItem;
  task?: Task;
  message?: Message;
  agent?: Agent;
  /** The marked tasks of this source, for an action that takes them together. */
  marked?: Task[];
  /** The values given so far, when a command asks what it is about to confirm. */
  inputs?: Inputs;
}

export interface Choice {
  value: string;
  note: string;
}

/**
 * The plain values that a prompt shows, and that the decision therefore rests on. They must be the same on both ends of a
 * link and at a later time, so they hold ids and never refs, and no ages. They hold nothing that the prompt does not show,
 * or agents that work side by side would refuse each other's commands.
 */
export type Basis = readonly unknown[];

/** What an action would do to a selection. */
export interface Proposal {
  /** One or two sentences that name the target and the effect. */
  effect: string;
  /** The action is refused if the offer, made again from fresh data, has another basis. */
  basis: Basis;
  /** Long text, such as a whole command, all of which must be shown before the prompt is accepted. It is part of the basis. */
  mustSee?: string;
  /** With these inputs the action is hard to take back, so it needs `y`, or `--yes`. */
  confirm?: true;
  /** Starting values. */
  preset?: Inputs;
  /** For `choice` inputs, best first. */
  choices?: Record<string, Choice[]>;
  /** Inputs that this source has no use for, which the prompt leaves out. */
  omit?: readonly string[];
}

/** Whether an action applies to a selection, and what it would do. The plan has the last word. */
export type Offer = Proposal | Refusal;

/** The offer of an action that writes nothing, and so needs no basis. */
export type ReadingOffer = Omit<Proposal, 'basis'> | Refusal;

/** A row of one source. `key` is its ref without the source's id, which differs between the two ends of a link. */
export interface Row {
  is: Subject['is'];
  key: string;
}

/** An action to carry out. Plain data, so that it can cross an SSH link. */
export interface ActionRequest {
  action: string;
  /** A source's id; `null` where only one fits. */
  source: string | null;
  /** A reference, as `matchRef` takes it. */
  target: string | null;
  inputs: Inputs;
  actor: Actor;
  /** The row that the key was pressed on, such as the inbox item that leads to the target. */
  row?: Row;
  /** The ids of the marked tasks, for an action that takes them together. */
  marked?: string[];
  /** The fingerprint of the basis that was seen. Without it, the basis is that of the offer when the action begins. */
  basis?: string;
  /** How it was confirmed beforehand, if it was. */
  confirmed?: 'flag' | 'terminal';
  dryRun?: boolean;
}

export interface Delivery {
  told: boolean;
  /** `coder was told`, or why not. */
  note: string;
}

export interface Outcome {
  /** One line, in the past tense. */
  summary: string;
  /** What `--json` prints, in place of the standard result. */
  json?: unknown;
  /** Fields to add to the standard result. With `taken: false`, an agent did not take what it was sent, and a command exits 1. */
  data?: Record<string, unknown> & { taken?: boolean };
  /** What a reading action prints. */
  text?: string;
  /** The text is Markdown, which the dashboard renders. */
  markdown?: true;
  /** The text is a log, read from its end. `earlier` are the inputs that fetch the page before this one. */
  log?: { earlier: Inputs | null };
  /** What a dry run would have changed. */
  diff?: string;
  /** Whether the agent heard. It may settle long after the change was made. */
  delivery?: Promise<Delivery>;
  /** The line to give an agent that was not told. */
  line?: string;
  /** The change's id in the audit trail, if it can be undone. */
  undoable?: string;
  warnings?: string[];
  /** The result has gone through `Channel.printResult` already. */
  printed?: true;
}

/** The front end's side of a running action. */
export interface ActionChannel {
  signal: AbortSignal;
  /** Raw output of a program, as it comes. */
  output(chunk: string): void;
  /** One line of an action that goes on for hours. A command prints it, and the dashboard stays free for other keys. */
  event?(line: string): void;
  /** The step under way, in a few words. */
  progress(step: string): void;
  /** Prints the result now, and rejects if it could not be printed. A waiting command has heard only after that. */
  printResult?(outcome: Outcome): Promise<void>;
  /** Asks a person; absent when there is none. */
  ask?: (question: string) => Promise<boolean>;
}
