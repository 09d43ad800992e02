/** The user's tmux servers. swarmtop only runs short commands on them: it attaches no client and sets no option. */
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { errnoOf, SwarmError } from '../../model/errors.ts';
import { oneLine } from '../../model/text.ts';
import type { RunResult } from '../child-process.ts';
import type { Environment, Runner, RunOptions } from '../run.ts';

const TIMEOUT_MS = 3000;

/** Titles, folders and screens can hold any character, so tmux's output is split at a word that no pane knows. */
export const OUTPUT_SEPARATOR = `swarmtop${Math.random().toString(36).slice(2)}`;

export class TmuxServer {
  constructor(
    readonly socket: string,
    private readonly run: Runner,
  ) {}

  /** The name that `tmux -L` takes. */
  get name(): string {
    return basename(this.socket);
  }

  /** Runs the commands in one tmux process. A command that fails stops those after it. */
  call(commands: readonly string[][], options?: Pick<RunOptions, 'input' | 'isFrequent'>): Promise<RunResult> {
    const words = commands.flatMap((command, index) => (index === 0 ? command : [';', ...command]));
    return this.run('tmux', ['-u', '-S', this.socket, ...words], { ...options, timeoutMs: TIMEOUT_MS });
  }

  /** Like `call`, but gives the output and throws on failure. */
  async must(commands: readonly string[][], input?: string): Promise<string> {
    const { code, ending, stdout, stderr } = await this.call(commands, { input });
    if (code === 0) return stdout;
    throw new SwarmError('failed', `tmux: ${ending === 'timeout' ? 'the server does not answer' : oneLine(stderr)}.`);
  }
}

/**
 * Connects to a socket and hangs up, which costs no process. A server that has ended leaves its socket behind, and
 * gives `false`. One that is stopped gives nothing until it runs again, and nor would it to a tmux command.
 */
export async function isListening(socket: string): Promise<boolean> {
  const { connect } = await import('node:net');
  return new Promise((resolve) => {
    const connection = connect(socket, () => connection.end());
    connection.on('error', (error) => resolve(!['ECONNREFUSED', 'ENOENT'].includes(errnoOf(error) ?? '')));
    connection
      .on('close', () => resolve(true))
      .resume()
      .unref();
  });
}

/** The socket of the server that swarmtop itself runs in. */
export function ownSocket(env: Environment): string | null {
  const path = env.TMUX?.replace(/,\d+,-?\d+$/, '');
  return path ? (socketAt(path)?.path ?? null) : null;
}

export interface TmuxSocket {
  path: string;
  /** Changes when a new server takes the same path. */
  identity: string;
}

/** The server that swarmtop runs in, and the user's own sockets in their socket folder. It starts no process. */
export function findSockets(env: Environment): TmuxSocket[] {
  const uid = process.getuid?.();
  const folder = join(env.TMUX_TMPDIR || '/tmp', `tmux-${uid}`);
  const own = ownSocket(env);
  const inFolder = namesIn(folder).flatMap((name) => socketAt(join(folder, name)) ?? []);
  const sockets = [...((own && [socketAt(own)]) || []), ...inFolder.filter((socket) => socket.uid === uid)];
  return [...new Map(sockets.flatMap((socket) => (socket ? [[socket.path, socket]] : []))).values()];
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    // Having run out of descriptors or memory does not mean that the servers have gone.
    if (['EMFILE', 'ENFILE', 'ENOMEM'].includes(errnoOf(error) ?? '')) throw error;
    return [];
  }
}

function socketAt(path: string): (TmuxSocket & { uid: number }) | null {
  try {
    const stats = statSync(path);
    if (!stats.isSocket()) return null;
    return { path: realpathSync.native(path), identity: `${stats.ino} ${stats.mtimeMs}`, uid: stats.uid };
  } catch {
    return null;
  }
}
