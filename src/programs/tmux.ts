import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { SwarmError } from '../model/errors.ts';
import { oneLine } from '../model/text.ts';
import type { Environment, Runner } from './run.ts';

export interface Pane {
  /** Such as `%3`. A server never reuses one, but the next server starts again from `%0`. */
  id: string;
  /** `session:window.pane` */
  place: string;
  /** Empty unless someone has set it. */
  title: string;
  folder: string;
  /** The program in the foreground. */
  command: string;
  /** Its `@swarmtop-agent` option. */
  claim: string;
  /** The last output anywhere in its window, to the second. */
  activeAt: number;
  serverStartedAt: number;
}

const TIMEOUT_MS = 3000;
/** tmux refuses a call of more than 16 KB or, from 3.7, 1,000 words. */
const PANES_A_CALL = 50;
/** Titles and folders can hold any character, so fields are parted by a word that no pane knows. */
const MARK = `swarmtop${Math.random().toString(36).slice(2)}`;
const FIELDS = [
  '#{pane_id}',
  '#{pane_dead}',
  '#{session_name}:#{window_index}.#{pane_index}',
  '#{pane_title}',
  '#{host}',
  '#{pane_current_path}',
  '#{pane_current_command}',
  '#{@swarmtop-agent}',
  '#{window_activity}',
  '#{start_time}',
];

/** One server: the one that swarmtop runs in, or else the user's default one. */
export class Tmux {
  private constructor(
    private readonly socket: string,
    private readonly run: Runner,
  ) {}

  /** Starts no process, so a machine without tmux pays nothing. */
  static find(env: Environment, run: Runner): Tmux | null {
    const socket =
      env.TMUX?.replace(/,\d+,-?\d+$/, '') || `${env.TMUX_TMPDIR || '/tmp'}/tmux-${process.getuid?.()}/default`;
    try {
      const stats = statSync(socket);
      return stats.isSocket() && (env.TMUX || stats.uid === process.getuid?.()) ? new Tmux(socket, run) : null;
    } catch {
      return null;
    }
  }

  /** `null` when the server is too busy to say. */
  async panes(): Promise<Pane[] | null> {
    const { ending, stdout } = await this.call([['list-panes', '-a', '-F', `${FIELDS.join(`${MARK}f`)}${MARK}e`]]);
    if (ending === 'timeout') return null;
    const panes = new Map<string, Pane>();
    for (const row of stdout.split(`${MARK}e\n`)) {
      const [id = '', dead, place = '', title = '', host, folder = '', command = '', claim = '', active, started] =
        row.split(`${MARK}f`);
      // A window that is linked into several sessions is listed once for each.
      if (!/^%\d+$/.test(id) || dead === '1' || panes.has(id)) continue;
      const times = { activeAt: Number(active) * 1000, serverStartedAt: Number(started) * 1000 };
      panes.set(id, { id, place, title: title === host ? '' : title, folder, command, claim, ...times });
    }
    return [...panes.values()];
  }

  /** What the panes show. A pane that has just closed is left out, and so are those after it in the same call. */
  async screens(ids: readonly string[]): Promise<Map<string, string>> {
    const screens = new Map<string, string>();
    for (let start = 0; start < ids.length; start += PANES_A_CALL) {
      const batch = ids.slice(start, start + PANES_A_CALL);
      const { stdout } = await this.call(batch.flatMap((id) => [capture(id, 0), ['display-message', '-p', MARK]]));
      const shown = stdout.split(`${MARK}\n`).slice(0, -1);
      for (const [index, screen] of shown.entries()) screens.set(batch[index] ?? '', trimmed(screen));
    }
    return screens;
  }

  async tail(id: string, lines: number): Promise<string> {
    return trimmed(await this.must([capture(id, lines)]))
      .split('\n')
      .slice(-lines)
      .join('\n');
  }

  /**
   * Through a buffer, not `send-keys`: the text is then no argument for tmux to parse, and neither copy mode nor
   * `synchronize-panes` can turn it aside.
   */
  async type(id: string, line: string): Promise<void> {
    if (!(await this.paste(id, line))) {
      throw new SwarmError('refused', `The pane ${id} has ended, or its input is switched off. Nothing was sent.`);
    }
    // Agents' input boxes take an Enter that comes in the same burst as part of a paste.
    await sleep(200);
    // A program that acts on one key may have ended by now. It has its answer.
    await this.paste(id, '\r');
  }

  /** To tmux's paste buffer and the terminal's clipboard. Unlike an escape sequence, it gets out of a popup. */
  async copy(text: string): Promise<void> {
    await this.must([['load-buffer', '-w', '-']], text);
  }

  async show(id: string): Promise<void> {
    await this.must(['select-window', 'select-pane', 'switch-client'].map((command) => [command, '-t', id]));
  }

  /** Whether the pane took it. tmux 3.3 crashes on a paste into a dead pane, so the server checks as it pastes. */
  private async paste(id: string, text: string): Promise<boolean> {
    const isDeaf = `#{||:#{!=:#{pane_id},${id}},#{||:#{pane_dead},#{pane_input_off}}}`;
    const refuse = `delete-buffer -b ${MARK} ; display-message -p refused`;
    const guarded = ['if-shell', '-F', '-t', id, isDeaf, refuse, `paste-buffer -d -b ${MARK} -t ${id}`];
    return (await this.must([['load-buffer', '-b', MARK, '-'], guarded], text)).trim() !== 'refused';
  }

  private call(commands: string[][], input?: string) {
    const words = commands.flatMap((command, index) => (index === 0 ? command : [';', ...command]));
    return this.run('tmux', ['-u', '-S', this.socket, ...words], { input, timeoutMs: TIMEOUT_MS });
  }

  private async must(commands: string[][], input?: string): Promise<string> {
    const { code, ending, stdout, stderr } = await this.call(commands, input);
    if (code === 0) return stdout;
    throw new SwarmError('failed', `tmux: ${ending === 'timeout' ? 'the server does not answer' : oneLine(stderr)}.`);
  }
}

const capture = (id: string, history: number) => ['capture-pane', '-p', '-J', '-S', String(-history), '-t', id];

const trimmed = (screen: string) =>
  screen
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n')
    .trimEnd();
