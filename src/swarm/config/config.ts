import { join, resolve } from 'node:path';
import { findNodeAtLocation } from 'jsonc-parser';
import { decode } from '../../files/encoding.ts';
import { parseJson, parseJsonTree } from '../../files/json.ts';
import { readBytes } from '../../files/read-bytes.ts';
import { causeOf, ParseError } from '../../model/errors.ts';
import { LIMITS } from '../../model/limits.ts';
import { newProblem } from '../../model/records.ts';
import { DEFAULT_SETTINGS, type Settings } from '../../model/settings.ts';
import type { Problem } from '../../model/snapshot.ts';
import { lineAt } from '../../model/text.ts';
import type { Environment } from '../../programs/run.ts';
import { xdgFolder } from '../context.ts';

export type KeyPath = readonly (string | number)[];

const configPath = (env: Environment): string =>
  env.SWARMTOP_CONFIG
    ? resolve(env.SWARMTOP_CONFIG)
    : join(xdgFolder(env, 'XDG_CONFIG_HOME', '.config'), 'config.json');

function readConfig(env: Environment): string | null {
  const bytes = readBytes(configPath(env), LIMITS.smallFileBytes);
  return bytes && decode(bytes).text;
}

/**
 * Reads the config. A wrong key gets its default and the rest still apply, so one typo cannot switch paid notices back
 * on.
 */
export async function loadSettings(env: Environment): Promise<{ settings: Settings; problems: Problem[] }> {
  try {
    const text = readConfig(env);
    if (text === null && env.SWARMTOP_CONFIG) throw new Error('SWARMTOP_CONFIG names a file that does not exist');
    if (!text?.trim()) return { settings: DEFAULT_SETTINGS, problems: [] };
    const { settings, faults } = (await import('./check-config.ts')).checkConfig(parseJson(text));
    return { settings, problems: faults.slice(0, 20).map(({ key, message }) => configProblem(env, key, message)) };
  } catch (error) {
    const line = error instanceof ParseError ? error.line : null;
    const remedy = 'The defaults are used until it is repaired.';
    const problem = newProblem(null, {
      path: configPath(env),
      line,
      severity: 'error',
      message: causeOf(error),
      remedy,
    });
    return { settings: DEFAULT_SETTINGS, problems: [problem] };
  }
}

/** A problem with one key of the config, at that key's line. */
export function configProblem(env: Environment, key: KeyPath, message: string): Problem {
  const name = key
    .map((part) => (typeof part === 'number' ? `[${part}]` : `.${part}`))
    .join('')
    .slice(1);
  return newProblem(null, {
    path: configPath(env),
    line: lineOfKey(env, key),
    severity: 'error',
    message: `${name || 'the config'}: ${message}`,
    remedy: 'The default is used until it is corrected.',
  });
}

function lineOfKey(env: Environment, key: KeyPath): number | null {
  try {
    const text = readConfig(env) ?? '';
    const node = findNodeAtLocation(parseJsonTree(text), [...key]);
    return node ? lineAt(text, (node.parent?.type === 'property' ? node.parent : node).offset) : null;
  } catch {
    return null;
  }
}
