import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SwarmError } from '../model/errors.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { createRunner } from '../programs/run.ts';
import { type Cast, chatMembers, pondWorkers, roles, scheduler } from './agents.ts';
import { seed } from './seed.ts';

export interface Demo {
  folder: string;
  /** What the dashboard and the agents share, so that the demo leaves no trace in the user's own state. */
  env: Record<string, string>;
  /** Stands in for `openclaw`: the demo must never wake the user's real agents. */
  openclaw: string;
}

const BEAT_MS = 2500;

/** Lays a swarm out, and sets its agents to work through the same commands that real ones use. */
export function startDemo(keep?: string): Demo {
  if (keep !== undefined) {
    mkdirSync(keep, { recursive: true });
    if (readdirSync(keep).length > 0) throw new SwarmError('usage', `${keep} is not empty. Give --keep a new folder.`);
  }
  const scratch = mkdtempSync(join(tmpdir(), 'swarmtop-demo-'));
  const agents = new Set<number>();
  process.on('exit', () => {
    // Asked politely, an agent that waits would tidy up after itself, and so make its folder again.
    for (const pid of agents) kill(pid);
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  });
  const folder = keep === undefined ? join(scratch, 'shop') : resolve(keep);
  const { openclaw, config } = seed(folder, scratch, Date.now());
  const env = { XDG_STATE_HOME: join(scratch, 'state') };

  const run = createRunner({ ...process.env, ...env, SWARMTOP_CONFIG: config, TMUX: undefined, TMUX_TMPDIR: scratch });
  const cast: Cast = async (as, ...args) => {
    const words = [process.argv[1] ?? 'swarmtop', '--dir', folder, '--as', as, '--json', ...args];
    let started = 0;
    const onStart = (pid: number) => {
      started = pid;
      agents.add(pid);
    };
    const { code, stdout } = await run(process.execPath, words, { timeoutMs: Number.POSITIVE_INFINITY, onStart });
    agents.delete(started);
    return code === 0 ? JSON.parse(stdout) : null;
  };
  void play(cast);
  return { folder, env, openclaw };
}

function kill(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {}
}

async function play(cast: Cast): Promise<never> {
  const agents = [scheduler(cast), pondWorkers(cast), roles(cast), chatMembers(cast)];
  for (let beat = 0; ; beat++) {
    const snapshot = (await cast('demo', 'status')) as Snapshot | null;
    if (snapshot) for (const act of agents) await act(snapshot, beat);
    await sleep(BEAT_MS);
  }
}
