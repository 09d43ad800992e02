import { configSchema } from '../../model/config-schema.ts';
import { isRecord } from '../../model/json-value.ts';
import { DEFAULT_SETTINGS, type Settings } from '../../model/settings.ts';
import type { KeyPath } from './config.ts';

interface Fault {
  key: KeyPath;
  message: string;
}

/** The settings that `config` gives, with the default in place of whatever is wrong. */
export function checkConfig(config: unknown): { settings: Settings; faults: Fault[] } {
  const faults = (configSchema.safeParse(config).error?.issues ?? []).flatMap((issue): Fault[] => {
    const key = issue.path as (string | number)[];
    if (issue.code !== 'unrecognized_keys') return [{ key, message: issue.message }];
    if (key.length > 1) return issue.keys.map((name) => ({ key: [...key, name], message: 'no such key' }));
    const known = Object.keys(key.length === 0 ? DEFAULT_SETTINGS : DEFAULT_SETTINGS[key[0] as keyof Settings]);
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
    return { ...standard, ...Object.fromEntries(merged) };
  };
  return { settings: isRecord(config) ? (merge(DEFAULT_SETTINGS, config, []) as Settings) : DEFAULT_SETTINGS, faults };
}
