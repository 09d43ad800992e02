import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { errnoOf } from '../model/errors.ts';
import { oneLine, shorten } from '../model/text.ts';
import type { Environment } from './run.ts';

export interface SshSession {
  output: Readable;
  write(text: string): void;
  close(): void;
}

/** Options for ssh. It must never ask for a password under a dashboard, and it must notice a dead connection. */
const OPTIONS = [
  'BatchMode=yes',
  'ConnectTimeout=10',
  'ServerAliveInterval=5',
  'ServerAliveCountMax=3',
  'ClearAllForwardings=yes',
  'RemoteCommand=none',
];

const NOT_FOUND = 127;
const SSH_FAILED = 255;
/** ssh exits with 255 for every failure of its own, so only its words tell a refused login from a dead network. */
const LOGIN_REFUSED = /Permission denied \(|Too many authentication failures|Host key verification failed/;

export interface SshEnding {
  cause: string;
  /** A refused login is not tried again, because OpenSSH's server locks out an address that keeps trying. */
  isLoginRefused: boolean;
}

/** Runs `command` in the host's shell with the user's own `ssh`. It does not keep this process alive. */
export function openSsh(
  env: Environment,
  host: string,
  command: string,
  ended: (ending: SshEnding) => void,
): SshSession {
  const args = ['-T', '-x', ...OPTIONS.flatMap((option) => ['-o', option]), '--', host, command];
  // ssh is detached so that Ctrl-C does not kill it. Ctrl-C cancels the action, and the link must carry that message.
  const child = spawn('ssh', args, { env, detached: true });
  const close = () => void child.kill();
  let stderr = '';
  let over = false;
  const end = (cause: string) => {
    if (over) return;
    over = true;
    process.off('exit', close);
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy();
    ended({ cause, isLoginRefused: child.exitCode === SSH_FAILED && LOGIN_REFUSED.test(stderr) });
  };
  const causeOf = (code: number | null) => {
    const last = shorten(oneLine(stderr.trim().split('\n').at(-1) ?? ''), 200).replace(/\.$/, '');
    if (code === NOT_FOUND) return `its shell cannot find swarmtop${last && ` (${last})`}`;
    return last || 'the connection closed';
  };
  process.on('exit', close);
  child.stdin.on('error', () => {});
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    stderr = (stderr + chunk).slice(-4096);
  });
  child.on('error', (error) => end(errnoOf(error) === 'ENOENT' ? 'ssh is not installed here' : error.message));
  // A ControlPersist master keeps the pipes open after the session has gone.
  child.on('exit', (code) => setTimeout(() => end(causeOf(code)), 500).unref());
  child.on('close', (code) => end(causeOf(code)));
  child.unref();
  for (const stream of [child.stdin, child.stdout, child.stderr]) (stream as Socket).unref();
  return { output: child.stdout, write: (text) => void child.stdin.write(text), close };
}
