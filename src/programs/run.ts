import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { errnoOf, messageOf } from '../model/errors.ts';
import { type RunResult, signalGroup, track } from './child-process.ts';
import { runInForkServer } from './fork-server.ts';

export type Environment = Record<string, string | undefined>;

export interface RunOptions {
  cwd?: string;
  env?: Environment;
  input?: string;
  /** How long the program may run. It has no default. Use `Infinity` only together with a `signal`. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** Called with each chunk of standard output and standard error as it arrives. */
  onOutput?: (chunk: string) => void;
  /** Called with the program's process id, which is also the id of its process group. */
  onStart?: (pid: number) => void;
  /** For a short command that only reads, is run again and again, and takes no option but `timeoutMs`. It is then cheaper to start. */
  isFrequent?: boolean;
}

/** Runs a program with an argument array, of which no shell interprets a word. It does not reject. */
export type Runner = (command: string, args: readonly string[], options: RunOptions) => Promise<RunResult>;

const KEPT_CHARS = 16 * 1024 * 1024;
const GRACE_MS = 2000;

export function createRunner(baseEnv: Environment): Runner {
  return async (command, args, options) => {
    const nothing = { code: null, stdout: '', stderr: '' };
    if (options.signal?.aborted) return { ...nothing, ending: 'cancelled' };
    if ([command, ...args].some((word) => word.includes('\0'))) {
      return { ...nothing, ending: 'exited', stderr: 'an argument holds a zero byte' };
    }
    const served = options.isFrequent && (await runInForkServer([command, ...args], baseEnv, options.timeoutMs));
    // A shell has these codes for any program that could not be started. Starting it directly gives the cause.
    if (served && served.code !== 126 && served.code !== 127) return served;
    const child = spawn(command, args, { cwd: options.cwd, env: { ...baseEnv, ...options.env }, detached: true });
    if (child.pid !== undefined) return supervise(child, child.pid, options);
    const [error] = await once(child, 'error');
    return { ...nothing, ending: errnoOf(error) === 'ENOENT' ? 'missing' : 'exited', stderr: messageOf(error) };
  };
}

/** Gathers a started program's output, and stops its process group on a time-out or a cancellation. */
function supervise(child: ChildProcessWithoutNullStreams, pid: number, options: RunOptions): Promise<RunResult> {
  const { input, timeoutMs, signal, onOutput, onStart } = options;
  const result: RunResult = { ending: 'exited', code: null, stdout: '', stderr: '' };
  const timers: NodeJS.Timeout[] = [];
  const untrack = track(pid);
  const stop = (ending: RunResult['ending']) => {
    result.ending = ending;
    signalGroup(pid, 'SIGTERM');
    timers.push(setTimeout(() => signalGroup(pid, 'SIGKILL'), GRACE_MS));
  };
  const cancel = () => stop('cancelled');
  onStart?.(pid);
  if (Number.isFinite(timeoutMs)) timers.push(setTimeout(() => stop('timeout'), timeoutMs));
  signal?.addEventListener('abort', cancel, { once: true });
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (chunk: string) => {
      result[name] += chunk;
      if (result[name].length > 2 * KEPT_CHARS) result[name] = result[name].slice(-KEPT_CHARS);
      onOutput?.(chunk);
    });
  }
  child.stdin.on('error', () => {}).end(input);
  return new Promise((resolve) => {
    const finish = () => {
      for (const timer of timers) clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
      if (result.ending !== 'exited') signalGroup(pid, 'SIGKILL');
      untrack();
      child.stdout.destroy();
      child.stderr.destroy();
      resolve(result);
    };
    child.on('exit', (code) => {
      if (result.ending === 'exited') result.code = code;
      // A server that the program left running keeps the pipes open for ever.
      timers.push(setTimeout(finish, GRACE_MS));
    });
    child.on('close', finish);
  });
}
