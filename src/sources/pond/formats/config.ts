/** `openclaw.json` holds secrets: it is only read, and no message here quotes a value from it. */
import { dirname, resolve } from 'node:path';
import JSON5 from 'json5';
import type { Reader } from '../../../files/reader.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { ParseError } from '../../../model/errors.ts';
import { isRecord } from '../../../model/json-value.ts';
import { LIMITS } from '../../../model/limits.ts';

export interface Config {
  /** The file that holds each fault in an `$include`, and what it is. */
  faults: { path: string; message: string }[];
  /** Whether every file was read as it is now. If not, `value` lacks a file or holds its last good version. */
  isWhole: boolean;
  files: string[];
  value: Record<string, unknown>;
}

const WANTED = ['agents', 'tools', '$include'];
const MOST = { nesting: 10, includes: 500, fileBytes: 2 * 1024 * 1024 };

function parseConfig(text: string): unknown {
  if (text.trim() === '') throw new ParseError(null, 'the file is empty', 'Restore it, or write {} for no settings.');
  try {
    return JSON.parse(text);
  } catch {}
  try {
    // The JSON5 parser prints a warning about these two characters, which would land on the dashboard.
    return JSON5.parse(text.replace(/[\u2028\u2029]/g, ' '));
  } catch (error) {
    const { lineNumber = null, columnNumber = 1 } = error as { lineNumber?: number; columnNumber?: number };
    const isCut = String(error).includes('end of input');
    const message = isCut ? 'the file ends in the middle of its JSON5' : `not valid JSON5 at column ${columnNumber}`;
    throw new ParseError(lineNumber, message, 'Repair it by hand; `openclaw config validate` helps.');
  }
}

/** The sections that concern a team, with their includes resolved as OpenClaw resolves them. */
export function readConfig(path: string, reader: Reader, includeRoots: readonly string[]): Config {
  const config: Config = { faults: [], isWhole: true, files: [], value: {} };
  const allowed = [dirname(path), ...includeRoots].map((root) => resolve(root).replace(/\/?$/, '/'));
  const fault = (file: string, message: string) => {
    if (config.faults.length < 5) config.faults.push({ path: file, message });
    config.isWhole = false;
    return {};
  };

  const load = (file: string, chain: string[], depth: number): unknown => {
    config.files.push(file);
    const loaded = reader.file(file, parseConfig, MOST.fileBytes);
    if (loaded?.outdated || (!loaded && tryStat(file))) config.isWhole = false;
    return loaded ? expand(loaded.value, [file, ...chain], depth) : {};
  };

  const include = (name: unknown, chain: string[], depth: number): unknown => {
    const [from = path] = chain;
    if (typeof name !== 'string' || name.includes('\0')) return fault(from, 'an $include is not the name of a file');
    const file = resolve(dirname(from), name);
    if (!allowed.some((root) => file.startsWith(root))) return fault(from, "an $include leaves the config's folder");
    if (chain.includes(file)) return fault(from, 'its $include leads back to itself');
    if (chain.length > MOST.nesting) return fault(from, `includes are nested more than ${MOST.nesting} deep`);
    if (config.files.length > MOST.includes) return fault(path, `it includes more than ${MOST.includes} files`);
    if (!tryStat(file)) fault(file, `it does not exist, but ${from} includes it`);
    return load(file, chain, depth);
  };

  const expand = (value: unknown, chain: string[], depth: number): unknown => {
    if (depth > LIMITS.jsonDepth) return fault(chain[0] ?? path, `it is nested more than ${LIMITS.jsonDepth} deep`);
    if (Array.isArray(value)) return value.map((item) => expand(item, chain, depth + 1));
    if (!isRecord(value)) return value;
    const members = Object.entries(value).filter(([key]) => key !== '$include' && (depth > 0 || WANTED.includes(key)));
    const own = Object.fromEntries(members.map(([key, member]) => [key, expand(member, chain, depth + 1)]));
    if (value.$include === undefined) return own;
    const included = [value.$include].flat().map((name) => include(name, chain, depth));
    return [...included, ...(members.length > 0 ? [own] : [])].reduce(merge, {});
  };

  const value = load(path, [], 0);
  config.value = isRecord(value) ? value : fault(path, 'it does not hold a JSON5 object');
  return config;
}

function merge(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later];
  if (!isRecord(earlier) || !isRecord(later)) return later;
  const merged = new Map(Object.entries(earlier));
  for (const [key, value] of Object.entries(later)) merged.set(key, merge(merged.get(key), value));
  return Object.fromEntries(merged);
}

export function settingAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}
