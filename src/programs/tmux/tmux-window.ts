/** Opening a tmux window for a program, and closing it again. */
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SwarmError } from '../../model/errors.ts';
import { oneLine } from '../../model/text.ts';
import { SECOND } from '../../model/time.ts';
import type { Environment, Runner } from '../run.ts';
import { ownSocket, TmuxServer } from './tmux-server.ts';

/** The session that takes new windows when swarmtop itself runs outside tmux. */
const SESSION = 'agents';
/** A session that nobody has attached to is 80 by 24, which cuts most of what a program asks. */
const SIZE = ['-x', '160', '-y', '48'];
/** A new server first runs the user's config, with its plugins. */
const TIMEOUT_MS = 30 * SECOND;
/** The pane option that tells swarmtop's windows from those that the user made. */
const OPENED = '@swarmtop-opened';

export interface NewWindow {
  name: string;
  /** The pane's `@swarmtop-agent`. */
  tag: string;
  folder: string;
  /** Two words or more, which tmux then runs without a shell. tmux takes about 16 KB in all. */
  command: readonly string[];
}

export interface OpenedPane {
  server: TmuxServer;
  id: string;
  pid: number;
}

/** tmux ends a command at a word that ends in a semicolon. */
const asWord = (text: string) => text.replace(/;$/, '\\;');
/** tmux expands formats in a window's name and folder, and `#(…)` runs a shell. */
const asFormat = (text: string) => asWord(text.replaceAll('#', '##'));

/**
 * Opens the window in the session that swarmtop runs in, or else in the session `agents` of the default server, which
 * it starts if need be, with `serverEnv` over its own environment. The window takes no focus.
 */
export async function openWindow(
  { env, home, run }: { env: Environment; home: string; run: Runner },
  window: NewWindow,
  serverEnv: Environment,
): Promise<OpenedPane> {
  const own = ownSocket(env);
  const socket = own ?? join(env.TMUX_TMPDIR || '/tmp', `tmux-${process.getuid?.()}`, 'default');
  mkdirSync(dirname(socket), { recursive: true, mode: 0o700 });
  const server = new TmuxServer(socket, (command, args, options) =>
    run(command, args, { ...options, cwd: home, env: serverEnv, timeoutMs: TIMEOUT_MS }),
  );
  const here = own && env.TMUX_PANE && (await server.call([['display', '-p', '-t', env.TMUX_PANE, '#{session_id}']]));
  const session = (here && /^\$\d+/.exec(here.stdout)?.[0]) || `=${SESSION}`;

  // A window that takes no focus cannot be addressed in the call that makes it, except by a name that no other has.
  const draft = randomUUID();
  const target = ['-t', `${session}:=${draft}`];
  const spawn = ['-d', '-P', '-F', '#{pane_id} #{pane_pid}', '-n', draft, '-c', asFormat(window.folder), '--'];
  const addWindow = [
    ['new-window', '-t', `${session}:`, ...spawn, ...window.command.map(asWord)],
    ['set-option', '-p', ...target, '@swarmtop-agent', asWord(window.tag)],
    ['set-option', '-p', ...target, OPENED, '1'],
    // A program that fails leaves its last words on screen.
    ['set-option', '-p', ...target, 'remain-on-exit', 'failed'],
    ['rename-window', ...target, '--', asFormat(window.name)],
  ];
  // The session's first window is a shell. A server that ended with its only agent could not be told from one that died.
  const addSession = [['new-session', '-d', '-s', SESSION, ...SIZE], ...addWindow];

  let said = '';
  // Another swarmtop may make the session first, and a server that has just lost its last window takes no more.
  for (const commands of session.startsWith('$') ? [addWindow] : [addWindow, addSession, addWindow, addSession]) {
    const { ending, stdout, stderr } = await server.call(commands);
    const [, id, pid] = /^(%\d+) (\d+)$/m.exec(stdout) ?? [];
    if (id) return { server: new TmuxServer(socket, run), id, pid: Number(pid) };
    if (ending === 'missing') throw new SwarmError('failed', 'tmux is not installed, and agents run in its windows.');
    if (ending !== 'exited') throw new SwarmError('failed', `tmux: the server at ${socket} does not answer.`);
    said = oneLine(stderr);
  }
  throw new SwarmError('failed', `tmux could not open a window: ${said}.`);
}

/** What a pane shows if its program has failed. `null` while it runs, and after a clean end. */
export async function lastWordsIfFailed({ server, id }: OpenedPane): Promise<string | null> {
  const { stdout } = await server.call([
    ['display-message', '-p', '-t', id, '#{pane_dead}'],
    ['capture-pane', '-p', '-J', '-S', '-20', '-t', id],
  ]);
  return stdout.startsWith('1\n') ? oneLine(stdout.slice(2)).slice(-400) : null;
}

/** Closes a pane that `openWindow` made. One that the user made stays. */
export async function closeOpenedPane(server: TmuxServer, id: string): Promise<void> {
  const isOurs = `#{&&:#{==:#{pane_id},${id}},#{${OPENED}}}`;
  await server.call([['if-shell', '-F', '-t', id, isOurs, `kill-pane -t ${id}`]]);
}

/** Closes the panes in which a program that was started under this name has failed, except for the newest. */
export async function closeFailedPanes(server: TmuxServer, name: string, newest: string): Promise<void> {
  const { stdout } = await server.call([['list-panes', '-a', '-F', '#{pane_id} #{pane_dead} #{@swarmtop-agent}']]);
  for (const line of stdout.split('\n')) {
    const [id = '', ...rest] = line.split(' ');
    if (id !== newest && rest.join(' ') === `1 ${name}`) await closeOpenedPane(server, id);
  }
}
