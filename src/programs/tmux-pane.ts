/** Reading one tmux pane and typing into it. */
import { SwarmError } from '../model/errors.ts';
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
  /** Writes the bytes as if they were typed: `\r` is Enter, `\x1b` is Escape and `\x1b[B` is Down. */
  type(bytes: string): Promise<void>;
}

/** Thrown by `read` when the pane, or its whole server, is no longer there. */
export class PaneClosed extends SwarmError {
  constructor(id: string) {
    super('refused', `The pane ${id} has closed.`);
  }
}

export class TmuxPane implements PaneAccess {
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

  /** Moves the user's tmux client to this pane. */
  async show(): Promise<void> {
    await this.server.must(
      ['select-window', 'select-pane', 'switch-client'].map((command) => [command, '-t', this.id]),
    );
  }

  /**
   * The text goes through a buffer, not `send-keys`. It is then no argument for tmux to parse, and neither copy mode
   * nor `synchronize-panes` can turn it aside. tmux 3.3 crashes on a paste into a dead pane, so the server checks
   * the pane as it pastes.
   */
  async type(text: string): Promise<void> {
    const { id } = this;
    const takesNoInput = `#{||:#{!=:#{pane_id},${id}},#{||:#{pane_dead},#{pane_input_off}}}`;
    const buffer = `${OUTPUT_SEPARATOR}${id.slice(1)}`;
    const refuse = `delete-buffer -b ${buffer} ; display-message -p refused`;
    const guarded = ['if-shell', '-F', '-t', id, takesNoInput, refuse, `paste-buffer -d -r -b ${buffer} -t ${id}`];
    const said = await this.server.must([['load-buffer', '-b', buffer, '-'], guarded], text);
    if (said.trim() === 'refused') {
      throw new SwarmError('refused', `The pane ${id} has ended, or its input is switched off. Nothing was sent.`);
    }
  }
}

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
