/** Listing a tmux server's panes and capturing many screens, with as few processes as possible. */
import { oneLine } from '../model/text.ts';
import { captureCommand } from './tmux-pane.ts';
import { OUTPUT_SEPARATOR, type TmuxServer } from './tmux-server.ts';

export interface ListedPane {
  /** Such as `%3`. A server never reuses one, but every server starts from `%0`. */
  id: string;
  /** `session:window.pane` */
  position: string;
  /** Empty unless someone has set it. */
  title: string;
  folder: string;
  /** The name of the program in the foreground. */
  command: string;
  /** The process that tmux started in it. */
  pid: number;
  terminal: string;
  /** Its `@swarmtop-agent` option. */
  tag: string;
  /** The last output anywhere in its window, to the second. */
  activeAt: number;
  serverStartedAt: number;
  serverPid: number;
  /** Whether its server has no other pane. */
  isOnlyPane: boolean;
  /** Whether an attached client shows it. */
  isInView: boolean;
}

type PaneList = { is: 'listed'; panes: ListedPane[] } | { is: 'dead' } | { is: 'failed'; cause: string };

const FORMATS = {
  id: '#{pane_id}',
  dead: '#{pane_dead}',
  position: '#{session_name}:#{window_index}.#{pane_index}',
  title: '#{?#{==:#{pane_title},#{host}},,#{pane_title}}',
  folder: '#{pane_current_path}',
  command: '#{pane_current_command}',
  pid: '#{pane_pid}',
  terminal: '#{pane_tty}',
  tag: '#{@swarmtop-agent}',
  activeAt: '#{window_activity}',
  serverStartedAt: '#{start_time}',
  serverPid: '#{pid}',
  inView: '#{&&:#{window_active_clients},#{?window_zoomed_flag,#{pane_active},1}}',
};
const FIELD_NAMES = Object.keys(FORMATS);
const FIELD_END = `${OUTPUT_SEPARATOR}f`;
const ROW_END = `${OUTPUT_SEPARATOR}e`;
const LIST = ['list-panes', '-a', '-F', Object.values(FORMATS).join(FIELD_END) + ROW_END];

/** tmux exits with 1 for every failure, so only its words tell a server that has ended from one that did not answer. */
const NO_SERVER = /^(no server running|no sessions|no current (target|session)|error connecting .*\(No such file)/;

export async function listPanes(server: TmuxServer): Promise<PaneList> {
  const { code, ending, stdout, stderr } = await server.call([LIST]);
  if (ending === 'missing' || NO_SERVER.test(stderr)) return { is: 'dead' };
  if (ending === 'timeout') return { is: 'failed', cause: 'it does not answer' };
  if (code !== 0) return { is: 'failed', cause: oneLine(stderr) || 'tmux failed without a message' };
  const rows = stdout.split(`${ROW_END}\n`).slice(0, -1);
  const panes = rows.flatMap((row) => parseRow(row, rows.length === 1) ?? []);
  // A window that is linked into several sessions is listed once for each.
  return { is: 'listed', panes: [...new Map(panes.map((pane) => [pane.id, pane])).values()] };
}

function parseRow(row: string, isOnlyPane: boolean): ListedPane | null {
  const values = row.split(FIELD_END);
  const field = (name: keyof typeof FORMATS) => values[FIELD_NAMES.indexOf(name)] ?? '';
  if (!/^%\d+$/.test(field('id')) || field('dead') === '1') return null;
  return {
    id: field('id'),
    position: field('position'),
    title: field('title'),
    folder: field('folder'),
    command: field('command'),
    pid: Number(field('pid')),
    terminal: field('terminal'),
    tag: field('tag'),
    activeAt: Number(field('activeAt')) * 1000,
    serverStartedAt: Number(field('serverStartedAt')) * 1000,
    serverPid: Number(field('serverPid')),
    isOnlyPane,
    isInView: field('inView') === '1',
  };
}

/** tmux refuses a call of more than 16 KB or, from 3.7, 1,000 words. */
const PANES_A_CALL = 50;

/** Each pane's screen with its colours. A pane that has just closed is left out, with those after it in its call. */
export async function captureScreens(server: TmuxServer, ids: readonly string[]): Promise<Map<string, string>> {
  const screens = new Map<string, string>();
  for (let start = 0; start < ids.length; start += PANES_A_CALL) {
    const batch = ids.slice(start, start + PANES_A_CALL);
    const { stdout } = await server.call(
      batch.flatMap((id) => [captureCommand(id, 0), ['display-message', '-p', OUTPUT_SEPARATOR]]),
    );
    const captured = stdout.split(`${OUTPUT_SEPARATOR}\n`).slice(0, -1);
    for (const [index, screen] of captured.entries()) screens.set(batch[index] ?? '', screen);
  }
  return screens;
}
