import { configSchemaWith } from '../../model/config-schema.ts';
import { isRecord } from '../../model/json-value.ts';
import { DEFAULT_SETTINGS, type Settings } from '../../model/settings.ts';
import { SYSTEMS } from '../../sources/registry.ts';
import type { KeyPath } from './config.ts';

interface Fault {
  key: KeyPath;
  message: string;
}

const SYSTEM_SETTINGS = SYSTEMS.flatMap(({ settings = [] }) => settings);

export const configSchema = configSchemaWith(SYSTEM_SETTINGS);

/** Every key's default, with the systems' own. */
export const ALL_DEFAULTS: Record<string, unknown> = { ...DEFAULT_SETTINGS };
for (const { key, standard } of SYSTEM_SETTINGS) {
  const [name, inner] = key;
  ALL_DEFAULTS[name] = inner ? Object.assign({}, ALL_DEFAULTS[name], { [inner]: standard }) : standard;
}

/** The settings that `config` gives, with the default in place of whatever is wrong. */
export function checkConfig(config: unknown): { settings: Settings; faults: Fault[] } {
  const faults = (configSchema.safeParse(config).error?.issues ?? []).flatMap((issue): Fault[] => {
    const key = issue.path as (string | number)[];
    if (issue.code !== 'unrecognized_keys') return [{ key, message: issue.message }];
    if (key.length > 1) return issue.keys.map((name) => ({ key: [...key, name], message: 'no such key' }));
    const known = Object.keys(key[0] === undefined ? ALL_DEFAULTS : Object(ALL_DEFAULTS[key[0]]));
    return issue.keys.map((name) => ({ key: [...key, name], message: `no such key; there are ${known.join(', ')}` }));
  });
  // A fault inside a list's entry takes the whole entry out.
  const upToEntry = (key: KeyPath) => key.slice(0, key.findIndex((part) => typeof part === 'number') + 1 || undefined);
  const wrong = new Set(faults.map(({ key }) => JSON.stringify(upToEntry(key))));
  const merge = (standard: unknown, given: unknown, key: KeyPath): unknown => {
    const isRight = (part: string | number) => !wrong.has(JSON.stringify([...key, part]));
    if (Array.isArray(given)) {
      const entries = given.filter((_, index) => isRight(index));
      // If every entry is wrong the default is used, because an empty list would mean "none".
      return entries.length === 0 && given.length > 0 ? standard : entries;
    }
    if (!isRecord(given) || !isRecord(standard)) return given;
    const right = Object.entries(given).filter(([name]) => isRight(name) && !['$schema', '__proto__'].includes(name));
    const merged = right.map(([name, value]) => [name, merge(standard[name], value, [...key, name])]);
    // A wrong entry of a map that has no default for it is left out.
    return { ...standard, ...Object.fromEntries(merged.filter(([, value]) => value !== undefined)) };
  };
  return { settings: isRecord(config) ? (merge(ALL_DEFAULTS, config, []) as Settings) : DEFAULT_SETTINGS, faults };
}
