/** Listing a tmux server's panes and capturing many screens, with as few processes as possible. */
import { oneLine } from '../../model/text.ts';
import { SECOND } from '../../model/time.ts';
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
  /** Its `@swarmtop-program` option, which names an agent program that it reaches through a relay such as ssh. */
  relayedProgram: string;
  /** The last output anywhere in its window, to the second. */
  activeAt: number;
  serverStartedAt: number;
  serverPid: number;
  /** Whether its server has no other pane. */
  isOnlyPane: boolean;
  /** Whether the owner is there: it has the keyboard of a focused terminal, at which a key was just pressed. */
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
  relayedProgram: '#{@swarmtop-program}',
  activeAt: '#{window_activity}',
  serverStartedAt: '#{start_time}',
  serverPid: '#{pid}',
};
const FIELD_NAMES = Object.keys(FORMATS);
const FIELD_END = `${OUTPUT_SEPARATOR}f`;
const ROW_END = `${OUTPUT_SEPARATOR}e`;
const LIST = ['list-panes', '-a', '-F', Object.values(FORMATS).join(FIELD_END) + ROW_END];
const LIST_CLIENTS = [
  'list-clients',
  '-F',
  '#{client_activity} #{pane_id} #{session_id} ,#{client_flags}, #{client_name}',
];
const PRESENT_MS = 10 * SECOND;

/** A terminal that is attached to a server. */
export interface TmuxClient {
  name: string;
  /** The pane that has its keyboard, and that pane's session, such as `$1`. */
  pane: string;
  session: string;
  /** Its last key, to the second. */
  activeAt: number;
  /** A terminal that does not report its focus always has it. */
  isFocused: boolean;
}

/** A client in control mode is a program, whose commands say nothing of where the owner is. */
const parseClients = (listed: string): TmuxClient[] =>
  [...listed.matchAll(/^(\d+) (%\d+) (\$\d+) (\S+) (.+)$/gm)].flatMap(
    ([, seconds, pane = '', session = '', flags = '', name = '']) =>
      flags.includes(',control-mode,')
        ? []
        : { name, pane, session, activeAt: Number(seconds) * SECOND, isFocused: flags.includes(',focused,') },
  );

export const listClients = async (server: TmuxServer): Promise<TmuxClient[]> =>
  parseClients(await server.must([LIST_CLIENTS]));

/** tmux exits with 1 for every failure, so only its words tell a server that has ended from one that did not answer. */
const NO_SERVER = /^(no server running|no sessions|no current (target|session)|error connecting .*\(No such file)/;

export async function listPanes(server: TmuxServer): Promise<PaneList> {
  const { code, ending, stdout, stderr } = await server.call([LIST, LIST_CLIENTS], { isFrequent: true });
  if (NO_SERVER.test(stderr)) return { is: 'dead' };
  if (ending === 'missing') return { is: 'failed', cause: 'tmux is not on the PATH' };
  if (ending === 'timeout') return { is: 'failed', cause: 'it does not answer' };
  if (code !== 0) return { is: 'failed', cause: oneLine(stderr) || 'tmux failed without a message' };
  const rows = stdout.split(`${ROW_END}\n`);
  const attended = parseClients(rows.pop() ?? '').flatMap(({ pane, isFocused, activeAt }) =>
    isFocused && Math.abs(Date.now() - activeAt) < PRESENT_MS ? pane : [],
  );
  const panes = rows.flatMap((row) => parseRow(row, rows.length === 1, attended) ?? []);
  // A window that is linked into several sessions is listed once for each.
  return { is: 'listed', panes: [...new Map(panes.map((pane) => [pane.id, pane])).values()] };
}

function parseRow(row: string, isOnlyPane: boolean, attended: readonly string[]): ListedPane | null {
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
    relayedProgram: field('relayedProgram'),
    activeAt: Number(field('activeAt')) * 1000,
    serverStartedAt: Number(field('serverStartedAt')) * 1000,
    serverPid: Number(field('serverPid')),
    isOnlyPane,
    isInView: attended.includes(field('id')),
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
      { isFrequent: true },
    );
    const captured = stdout.split(`${OUTPUT_SEPARATOR}\n`).slice(0, -1);
    for (const [index, screen] of captured.entries()) screens.set(batch[index] ?? '', screen);
  }
  return screens;
}
