/** Reading one tmux pane and typing into it. */
import { SwarmError } from '../../model/errors.ts';
import { OUTPUT_SEPARATOR, type TmuxServer } from './tmux-server.ts';

export interface PaneContent {
  /** The visible screen, with wrapped lines joined and no trailing spaces. */
  screen: string;
  /** The same screen with its colour sequences, which tell a dim placeholder from typed text. */
  styled: string;
  title: string;
}

export interface PaneAccess {
  /** `history` is how many lines of scrollback to include above the screen. */
  read(history?: number): Promise<PaneContent>;
  /**
   * Writes the bytes as if they were typed: `\r` is Enter, `\x1b` is Escape and `\x1b[B` is Down. It refuses while
   * the pane `isInUse`.
   */
  type(bytes: string): Promise<void>;
  /** Whether someone has just pressed a key in the pane, at an attached terminal. */
  isInUse(): Promise<boolean>;
}

export const IN_USE = 'someone has just typed in its pane';
/** How long a program may take to show what a person's key did. */
const QUIET_SECONDS = 2;

/** A format that is true while a pane is in use. tmux dates keys for each session, and to the second. */
function inUseFormat(): string {
  const now = Math.floor(Date.now() / 1000);
  const hasKeyboard = '#{&&:#{session_attached},#{&&:#{window_active},#{pane_active}}}';
  // A key that seems to lie far ahead was pressed before the clock was set back.
  const isRecent = `#{&&:#{>=:#{session_activity},${now - QUIET_SECONDS}},#{<=:#{session_activity},${now + 60}}}`;
  return `#{&&:${hasKeyboard},${isRecent}}`;
}

/** Thrown by `read` when the pane, or its whole server, is no longer there. */
export class PaneClosed extends SwarmError {
  constructor(id: string) {
    super('refused', `The pane ${id} has closed.`);
  }
}

/** Thrown by `type`, which has then written nothing. */
export class PaneInUse extends SwarmError {
  constructor() {
    super('refused', `The agent gets no keys now, because ${IN_USE}. Nothing was sent; look again.`);
  }
}

export class TmuxPane implements PaneAccess {
  private pasteFlags?: string;

  constructor(
    private readonly server: TmuxServer,
    readonly id: string,
  ) {}

  async read(history = 0): Promise<PaneContent> {
    const { ending, code, stdout } = await this.server.call([
      captureCommand(this.id, history),
      ['display-message', '-p', '-t', this.id, `${OUTPUT_SEPARATOR}#{pane_title}`],
    ]);
    if (ending !== 'exited' || code === null) throw new SwarmError('failed', 'tmux: the server does not answer.');
    if (code !== 0) throw new PaneClosed(this.id);
    const [styled = '', title = ''] = stdout.split(OUTPUT_SEPARATOR);
    return paneContent(styled, title.trim());
  }

  async isInUse(): Promise<boolean> {
    const commands = [['display-message', '-p', '-t', this.id, inUseFormat()]];
    // This comes before the first key, so asking here keeps a process out of the gap between a look and that key.
    const said = await this.server.must(this.pasteFlags ? commands : [...commands, ['list-commands']]);
    this.pasteFlags ??= pasteFlagsFor(said);
    return said.startsWith('1');
  }

  /**
   * The text goes through a buffer, not `send-keys`. It is then no argument for tmux to parse, and neither copy mode
   * nor `synchronize-panes` can turn it aside. The server checks the pane as it pastes, so that no key of the owner's
   * comes between the two, and because tmux 3.3 crashes on a paste into a dead pane.
   */
  async type(text: string): Promise<void> {
    const { id } = this;
    this.pasteFlags ??= pasteFlagsFor(await this.server.must([['list-commands']]));
    const isOff = `#{||:#{!=:#{pane_id},${id}},#{||:#{pane_dead},#{pane_input_off}}}`;
    const buffer = `${OUTPUT_SEPARATOR}${id.slice(1)}`;
    const refuse = `delete-buffer -b ${buffer} ; display-message -p -t ${id} 'refused #{?${isOff},off,used}'`;
    const paste = `paste-buffer ${this.pasteFlags} -b ${buffer} -t ${id}`;
    const guarded = ['if-shell', '-F', '-t', id, `#{||:${isOff},${inUseFormat()}}`, refuse, paste];
    const said = (await this.server.must([['load-buffer', '-b', buffer, '-'], guarded], text)).trim();
    if (said === 'refused used') throw new PaneInUse();
    if (said.startsWith('refused')) {
      throw new SwarmError('refused', `The pane ${id} has ended, or its input is switched off. Nothing was sent.`);
    }
  }
}

/**
 * From 3.7, tmux escapes the control characters of a paste unless it is given `-S`, which earlier versions refuse. The
 * server's own list of commands decides, because a version may be `next-3.7` or `openbsd-7.9`.
 */
const pasteFlagsFor = (commands: string) => (/^paste-buffer .*?\[-[a-z]*S/m.test(commands) ? '-d -r -S' : '-d -r');

export const captureCommand = (id: string, history: number): string[] => [
  'capture-pane',
  '-p',
  '-e',
  '-J',
  '-S',
  String(-history),
  '-t',
  id,
];

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the colours and links that `capture-pane -e` adds
const STYLES = /\x1b\[[\d;:]*m|\x1b\]8;[^\x1b]*\x1b\\|[\x0e\x0f]/g;

/** `styled` is the output of `captureCommand`. */
export function paneContent(styled: string, title: string): PaneContent {
  const lines = styled.replace(STYLES, '').split('\n');
  return {
    screen: lines
      .map((line) => line.trimEnd())
      .join('\n')
      .trimEnd(),
    styled,
    title,
  };
}
