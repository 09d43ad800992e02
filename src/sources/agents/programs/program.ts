/** What swarmtop knows about one agent program. */
import type { Context, ProgramFacts } from '../../system.ts';
import type { InputBox } from '../pane.ts';
import type { Dialog } from '../screen/dialog.ts';
import type { Screen } from '../screen/screen.ts';
import type { TranscriptFormat, TurnEnd } from '../screen/transcript.ts';
import type { ProgramChannel } from '../sending/channel.ts';
import type { TranscriptAdapter } from '../transcripts/format.ts';

export interface PromptBox {
  state: Exclude<InputBox, 'absent'>;
  /** Whether Enter would run its text as a shell command. Such a box never counts as empty. */
  isShell: boolean;
  /** Set while its text would not go to the agent itself. It is a clause, such as `addresses a subagent`. */
  elsewhere?: string;
  /** The word that Enter would put in, while the box lists completions for a command. */
  completion?: string;
  /** What has been typed into it. */
  text: string;
  /** The conversation above it. */
  above: readonly string[];
  /** The program's own lines around it, which say whether it is working. */
  status: readonly string[];
  /** How the last turn ended, for a program whose layout has no `transcript` because only colours tell. */
  end?: TurnEnd;
}

/** The adapter for a program whose screens are known. */
export interface ScreenLayout {
  findDialog(screen: Screen): Dialog | null;
  findPromptBox(screen: Screen): PromptBox | null;
  transcript?: TranscriptFormat;
  /** Matches a line of the box's `status` while the program works. */
  working: RegExp;
  /** Matches such a line while it retries a request. Its groups are `reason`, `wait` such as `2m 5s`, and `attempt`. */
  retrying?: RegExp;
  /** Matches the end of the conversation once the program has turned down a command. Its group `name` has the slash. */
  unknownCommand?: RegExp;
  /** Matches such a line once the key that ends a turn must be pressed a second time. */
  interruptAgain?: RegExp;
  /** Set if it clears its screen and draws it again many times a second, so that a capture may catch it half drawn. */
  flickers?: boolean;
  workingTitle?: RegExp;
  askingTitle?: RegExp;
  /**
   * The key that submits a prompt while the program works. Unlike Enter, it picks nothing if a menu opens just then.
   * With `null`, the program takes a prompt only while it is idle.
   */
  queueKey?: string | null;
}

/** Regular expressions from the config, tried on a pane's last lines. */
export interface StatePatterns {
  asking?: string[];
  working?: string[];
  limited?: string[];
  failed?: string[];
  /** Matches only while the input box is there and empty. */
  idle?: string[];
}

/** An entry of the config's `tmux.programs`. */
export interface ProgramSettings extends StatePatterns {
  name: string;
  commands?: string[];
  choose?: 'digit' | 'arrows';
}

/** The arguments that follow the program's command. */
export interface Launch {
  /** Gives a first prompt. The prompt is in the last argument, and is never read as a flag or a subcommand. */
  prompt(text: string): string[];
  /** Gives a new conversation its id, if the program takes one. */
  newSession?(id: string): string[];
  resume(id: string): string[];
  /** The options that choose its model or limit what it may do, as `optionsAmong` takes them. A resumed agent keeps these. */
  keeps?: readonly string[];
  /** Goes on with the latest conversation of the folder, for a program that takes no id at its start. */
  resumeLatest?: string[];
  /** Matches the screen once a resumed conversation is loaded, for a program that takes a prompt before that. */
  resumed?: RegExp;
}

/** What a program's arguments say about this run of it. */
export interface Invocation {
  /** It does something else, such as listing the agents or logging in. */
  isNoAgent?: boolean;
  /** It takes one prompt, shows no input box, and ends. */
  isOneShot?: boolean;
  /** The folder that it was told to work in, which may be relative to its own. */
  folder?: string;
  /** It shows a session that runs in the background. This is the start of that session's id, or a part of its name. */
  attachesTo?: string;
  /** Those of its options that `Launch.keeps` names, with their values. */
  kept?: string[];
}

export interface AgentProgram {
  name: string;
  about?: ProgramFacts;
  /** The names of its executable or script, without a folder or an extension. */
  commands: readonly string[];
  /** Matches the path of an executable or script that is installed under another name. */
  path?: RegExp;
  readArguments?(args: readonly string[]): Invocation;
  /** How a numbered choice is picked: its digit acts at once, or the arrow keys and Enter do. If this is unset, its menus get no keys. */
  choose?: 'digit' | 'arrows';
  /** How long a dialog or a text field that has just opened may ignore keys or give way to another screen. */
  settleMs?: number;
  /** How long it may take to show what a key did, if that is longer than most programs take. */
  patienceMs?: number;
  /** Without this, the program can only be started with no prompt. */
  launch?: Launch;
  /** The bytes that submit a prompt, where the user's settings may name another key than Enter. `null` if none can be typed. */
  submitKey?(context: Context): string | null;
  /** The bytes that end a turn, if they are not Escape. */
  interruptKey?: string;
  /** How to find and read the file in which it writes down its conversation. */
  transcript?: TranscriptAdapter;
  /** Ways to hear from the program itself, the most exact first. One whose program is absent costs a look at a path or two. */
  channels?(context: Context): ProgramChannel[];
  /** Why a command that runs now, in this program's shell, cannot believe `TMUX_PANE`. It is a sentence, or `null`. */
  whyPaneIsUnknown?(context: Context): Promise<string | null>;
  screens: ({ from: 'layout' } & ScreenLayout) | ({ from: 'patterns' } & StatePatterns);
}
