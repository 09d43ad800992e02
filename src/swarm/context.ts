import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { Settings } from '../model/settings.ts';
import type { Environment, Runner } from '../programs/run.ts';
import type { Context } from '../sources/system.ts';

export const homeOf = (env: Environment): string => env.HOME || homedir();

export const expandHome = (path: string, home: string): string => path.replace(/^~(?=\/|$)/, () => home);

/** The XDG specification has a relative path ignored. */
export function xdgFolder(env: Environment, variable: string, fallback: string): string {
  const base = env[variable];
  return join(base && isAbsolute(base) ? base : join(homeOf(env), fallback), 'swarmtop');
}

export function createContext(env: Environment, cwd: string, settings: Settings, readOnly = false): Context {
  const stateFolder = xdgFolder(env, 'XDG_STATE_HOME', '.local/state');
  // `node:child_process` brings the network modules along, and most commands start no program.
  const run: Runner = async (...call) => (await import('../programs/run.ts')).createRunner(env)(...call);
  return { env, cwd, home: homeOf(env), stateFolder, settings, readOnly, now: Date.now, run };
}
