import { spawnSync } from 'node:child_process';
import type { Scratch } from '../../support/scratch.ts';
import { executableOf } from './programs.ts';

/** Stops the daemon that Codex started in the scratch HOME. */
export function stopCodexDaemon(scratch: Scratch) {
  spawnSync(executableOf('codex'), ['app-server', 'daemon', 'stop'], { env: scratch.env });
}
