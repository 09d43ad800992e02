import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { eventually, type Scratch } from '../../support/scratch.ts';
import { executableOf } from './programs.ts';

/**
 * Runs Codex's daemon for the scratch HOME until the test ends, and returns what stops it sooner. Left to itself,
 * Codex would copy its 400 MB package into HOME to run the same server, with an updater that outlives it.
 */
export async function startCodexDaemon(scratch: Scratch, env: Record<string, string>): Promise<() => Promise<void>> {
  const daemon = spawn(executableOf('codex'), ['app-server', '--listen', 'unix://'], {
    cwd: scratch.home,
    env: { ...scratch.env, ...env },
    stdio: 'ignore',
    detached: true,
  });
  const ended = once(daemon, 'exit');
  const stop = async () => {
    // The npm package's launcher runs the binary as its child, so the whole process group is ended.
    if (daemon.pid && daemon.exitCode === null && daemon.signalCode === null) process.kill(-daemon.pid, 'SIGKILL');
    await ended;
  };
  onTestFinished(stop);
  await eventually(() => existsSync(join(scratch.home, '.codex/app-server-control/app-server-control.sock'))).toBe(
    true,
  );
  return stop;
}
