import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ActionRequest } from '../model/action.ts';
import { SwarmError } from '../model/errors.ts';
import type { Settings } from '../model/settings.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { createRunner, type RunOptions } from '../programs/run.ts';
import { boardRolesScript, chatMembersScript, pondWorkersScript, type RunAs } from './agents.ts';
import { GIT_SETTINGS, seedRepositories } from './repositories.ts';
import { startRunningAgents } from './running-agents.ts';
import { seedDemoFiles } from './seed.ts';
import { ScriptedWorkers } from './workers.ts';

interface Demo {
  folder: string;
  /** What the dashboard and the agents share, so that the demo neither shows nor changes anything of the user's. */
  env: Record<string, string>;
  /** The user's theme and keys apply. These replace the settings that would reach their real agents or their phone. */
  overrides(settings: Settings): object;
  workers: ScriptedWorkers;
  /** Starts the team's run, as the owner would. */
  request: Omit<ActionRequest, 'actor'>;
}

const BEAT_MS = 2500;

/** Lays a swarm out, and sets its agents to work through the same commands that real ones use. */
export function startDemo(keep?: string): Demo {
  if (keep !== undefined) {
    mkdirSync(keep, { recursive: true });
    if (readdirSync(keep).length > 0) throw new SwarmError('usage', `${keep} is not empty. Give --keep a new folder.`);
  }
  const scratch = mkdtempSync(join(realpathSync(tmpdir()), 'swarmtop-demo-'));
  const agents = new Set<number>();
  const workers = new ScriptedWorkers();
  process.on('exit', () => {
    // Asked politely, an agent that waits would tidy up after itself, and so make its folder again.
    for (const pid of agents) kill(pid);
    // The workers' worktrees are beside the project, and so outside a folder that is kept.
    for (const each of [...workers.folders, scratch]) rmSync(each, { recursive: true, force: true, maxRetries: 5 });
  });
  const folder = keep === undefined ? join(scratch, 'shop') : realpathSync(keep);
  const { openclaw, config } = seedDemoFiles(folder, scratch, Date.now());
  seedRepositories(folder);
  const env = {
    XDG_STATE_HOME: join(scratch, 'state'),
    CLAUDE_CONFIG_DIR: join(scratch, 'claude'),
    CODEX_HOME: join(scratch, 'codex'),
    ...GIT_SETTINGS,
  };

  const run = createRunner({ ...process.env, ...env, SWARMTOP_CONFIG: config, TMUX: undefined, TMUX_TMPDIR: scratch });
  const swarmtop = async (args: string[], options: Pick<RunOptions, 'env' | 'input'> = {}) => {
    let started = 0;
    const onStart = (pid: number) => {
      started = pid;
      agents.add(pid);
    };
    const words = [process.argv[1] ?? 'swarmtop', ...args];
    const result = await run(process.execPath, words, { ...options, timeoutMs: Number.POSITIVE_INFINITY, onStart });
    agents.delete(started);
    return result;
  };
  void play(async (as, ...args) => {
    const { code, stdout } = await swarmtop(['--dir', folder, '--as', as, '--json', ...args]);
    return code === 0 ? JSON.parse(stdout) : null;
  });
  startRunningAgents({
    folder,
    claudeHome: env.CLAUDE_CONFIG_DIR,
    stateFolder: join(env.XDG_STATE_HOME, 'swarmtop'),
    swarmtop: async (args, options) => (await swarmtop(args, options)).stdout,
  });
  const overrides = (settings: Settings) => ({
    openclaw: { ...settings.openclaw, command: openclaw },
    chat: {},
    start: { ...settings.start, prepare: null },
    tmux: { ...settings.tmux, enabled: false },
    alerts: { ...settings.alerts, command: null },
  });
  const request = { action: 'run', source: null, target: null, inputs: { parallel: 2 }, confirmed: 'flag' } as const;
  return { folder, env, overrides, workers, request };
}

function kill(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {}
}

async function play(runAs: RunAs): Promise<never> {
  const agents = [pondWorkersScript(runAs), boardRolesScript(runAs), chatMembersScript(runAs)];
  for (let beat = 0; ; beat++) {
    const snapshot = (await runAs('demo', 'status')) as Snapshot | null;
    if (snapshot) for (const act of agents) await act(snapshot, beat);
    await sleep(BEAT_MS);
  }
}
