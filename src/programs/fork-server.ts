/**
 * Starts short commands from a small process that stays. Node starts a program by forking itself, which costs a large
 * process about as much as a whole tmux command does, and holds up its keys meanwhile.
 */
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { SECOND } from '../model/time.ts';
import { type RunResult, signalGroup, track } from './child-process.ts';

/** The output is split at a word that no program knows. */
const MARK = `swarmtop${Math.random().toString(36).slice(2)}`;
const END = `${MARK}.`;
const IDLE_MS = 10 * SECOND;

/** A line is one command, with tabs between its words. The shell only splits it, and expands and evaluates none of it. */
const SCRIPT = `set -f; IFS='\t'
while read -r words; do
  hash -r
  errors=$($words 2>&1 >&3 </dev/null)
  printf %s ${MARK} $? ${MARK} "$errors" ${END}
done 3>&1`;

const idle = new Set<ForkServer>();

/**
 * Gives `null`, having run nothing, if a word would not survive being sent in a line or no shell can be started.
 * Commands that run at the same time each get a server, so that one which hangs holds up no other.
 */
export function runInForkServer(
  words: readonly string[],
  env: NodeJS.ProcessEnv,
  timeoutMs: number,
): Promise<RunResult> | null {
  if (!words.every((word) => /^[^\t\n]+$/.test(word))) return null;
  const envKey = JSON.stringify(env);
  const waiting = [...idle].find((each) => each.envKey === envKey);
  if (waiting) return waiting.run(words, timeoutMs);
  const shell = spawn('/bin/sh', ['-c', SCRIPT], { env, detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
  shell.on('error', () => {});
  return shell.pid === undefined ? null : new ForkServer(shell, shell.pid, envKey).run(words, timeoutMs);
}

/** It ends when it has been idle for a while, or when swarmtop ends and so closes its input. */
class ForkServer {
  private output = '';
  private finish?: (result: RunResult) => void;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly shell: ChildProcessByStdio<Writable, Readable, null>,
    private readonly pid: number,
    readonly envKey: string,
  ) {
    const { stdin, stdout } = shell;
    shell.on('exit', () => this.end('exited'));
    stdin.on('error', () => {});
    stdout.setEncoding('utf8').on('data', (chunk: string) => this.take(chunk));
    for (const handle of [shell, stdin as Socket, stdout as Socket]) handle.unref();
  }

  run(words: readonly string[], timeoutMs: number): Promise<RunResult> {
    idle.delete(this);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.end('timeout'), timeoutMs);
    this.shell.stdin.write(`${words.join('\t')}\n`);
    return new Promise<RunResult>((resolve) => {
      this.finish = resolve;
    }).finally(track(this.pid));
  }

  private take(chunk: string): void {
    this.output += chunk;
    if (!this.output.endsWith(END)) return;
    const [stdout = '', code, stderr = ''] = this.output.split(MARK);
    this.output = '';
    idle.add(this);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.end('exited'), IDLE_MS).unref();
    this.finish?.({ ending: 'exited', code: Number(code), stdout, stderr });
  }

  private end(ending: RunResult['ending']): void {
    const { exitCode, signalCode, stdout } = this.shell;
    idle.delete(this);
    clearTimeout(this.timer);
    stdout.destroy();
    if (exitCode === null && signalCode === null) signalGroup(this.pid, 'SIGKILL');
    this.finish?.({ ending, code: null, stdout: '', stderr: '' });
  }
}
