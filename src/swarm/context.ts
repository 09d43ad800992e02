import { userInfo } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { setUpGitAnswers } from '../files/git-answers.ts';
import { SwarmError } from '../model/errors.ts';
import type { Settings } from '../model/settings.ts';
import type { Environment, Runner } from '../programs/run.ts';
import type { Context } from '../sources/system.ts';

/** With HOME empty or not set, the account's own home folder. Node's `homedir` would give an empty HOME back. */
export const homeOf = (env: Environment): string => env.HOME || accountHome();

function accountHome(): string {
  try {
    const { homedir } = userInfo();
    if (isAbsolute(homedir)) return homedir;
  } catch {
    // A container can run as a user that has no account.
  }
  throw new SwarmError('failed', 'HOME is empty or not set, and this user has no home folder. Set HOME to a folder.');
}

/** The XDG specification has a relative path ignored. */
export function xdgFolder(env: Environment, variable: string, fallback: string): string {
  const base = env[variable];
  return join(base && isAbsolute(base) ? base : join(homeOf(env), fallback), 'swarmtop');
}

export function createContext(env: Environment, cwd: string, settings: Settings, readOnly = false): Context {
  const stateFolder = xdgFolder(env, 'XDG_STATE_HOME', '.local/state');
  setUpGitAnswers(env, stateFolder, readOnly);
  // `node:child_process` brings the network modules along, and most commands start no program.
  const run: Runner = async (...call) => (await import('../programs/run.ts')).createRunner(env)(...call);
  return { env, cwd, home: homeOf(env), stateFolder, settings, readOnly, now: Date.now, run };
}
