/** Where OpenClaw's instances are, and what their files are called. */

import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { expandHome } from '../../model/text.ts';
import type { OpenClawInstance } from '../../programs/openclaw.ts';
import type { Context, SourceLocation } from '../system.ts';

export const TASKS_ENDING = '_tasks.json';
const CONFIG = 'openclaw.json';

/** A leading dot marks an editor's or a file server's copy. */
export const isTaskFile = (name: string): boolean => name.endsWith(TASKS_ENDING) && !name.startsWith('.');

/** The id that Pond knows a root by; `null` for a root under another name. */
export function instanceId(root: string): string | null {
  const match = /^\.openclaw(?:-(.+))?$/.exec(basename(root));
  return match && (match[1] ?? 'default');
}

function namesIn(folder: string): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder) : [];
  } catch {
    return [];
  }
}

const holdsTasks = (root: string) => namesIn(join(root, 'team')).some(isTaskFile);
const locationOf = (root: string): SourceLocation => ({
  kind: 'pond',
  path: root,
  name: instanceId(root) ?? basename(root),
});

export function rootAt(folder: string): SourceLocation[] {
  return existsSync(join(folder, CONFIG)) || holdsTasks(folder) ? [locationOf(folder)] : [];
}

export function rootsAtHome(context: Context): SourceLocation[] {
  const { home, usual, root, config } = selected(context);
  const named = namesIn(home).flatMap((name) => (instanceId(name) === null ? [] : join(home, name)));
  // Variables that point at one of several profiles choose among them; any others move the root.
  const others = named.filter((other) => other !== root && (other !== usual || named.includes(root)));
  const own = existsSync(config) && existsSync(root) ? [locationOf(root)] : rootAt(root);
  return [...own, ...others.flatMap(rootAt)];
}

export function instanceAt(root: string, context: Context): OpenClawInstance {
  const current = selected(context);
  const isCurrent = existsSync(current.root) && realpathSync.native(current.root) === root;
  const state = isCurrent && current.state !== current.root ? current.state : root;
  return { root, state, config: isCurrent ? current.config : join(root, CONFIG), home: current.home, isCurrent };
}

/** The instance that `openclaw` itself would use in this environment. */
function selected({ env, cwd, home: userHome }: Context) {
  const variable = (name: string) => {
    const value = env[`OPENCLAW_${name}`]?.trim();
    return value && value !== 'undefined' && value !== 'null' ? value : null;
  };
  const pathIn = (name: string, tilde: string) => {
    const path = expandHome(variable(name) ?? '', tilde);
    return path ? resolve(cwd, path) : null;
  };
  const home = pathIn('HOME', userHome) ?? userHome;
  const profile = variable('PROFILE') ?? '';
  const usual = join(home, /^(?!default$)[\w-]+$/i.test(profile) ? `.openclaw-${profile}` : '.openclaw');
  const config = pathIn('CONFIG_PATH', home);
  // A config that is kept elsewhere leaves the root where the tasks are, and never moves OpenClaw's state.
  const besideConfig = config && (holdsTasks(dirname(config)) || !holdsTasks(usual)) ? dirname(config) : null;
  const moved = pathIn('STATE_DIR', home);
  const root = moved ?? besideConfig ?? usual;
  return { home, usual, root, state: moved ?? usual, config: config ?? join(root, CONFIG) };
}
