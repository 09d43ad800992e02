import { readRange, withRegularFile } from '../../files/read-bytes.ts';
import { newProblem } from '../../model/records.ts';
import type { Problem } from '../../model/snapshot.ts';
import { settingAt } from './formats/config.ts';

const NEEDED = [
  { key: 'tools.fs.workspaceOnly', value: false, loss: 'reach the team files' },
  { key: 'tools.sessions.visibility', value: 'all', loss: 'reach each other' },
];

/** The settings without which agents cannot work as a team. */
export function toolProblems(source: string, path: string, config: unknown): Problem[] {
  return NEEDED.flatMap(({ key, value, loss }) => {
    const actual = settingAt(config, ...key.split('.'));
    if (actual === value) return [];
    const effect = actual === undefined ? `may be unable to ${loss}` : `cannot ${loss}`;
    const message = `${key} is not set to ${JSON.stringify(value)}, so agents ${effect}`;
    return newProblem(source, { path, severity: 'warning', message, remedy: `openclaw config set ${key} ${value}` });
  });
}

/** Warns of a byte-order mark, which Pond refuses. Decoded text no longer has the mark, so the bytes are read. */
export function encodingProblems(source: string, paths: readonly string[]): Problem[] {
  const message = 'Pond itself would refuse this file: it has a byte-order mark, or is not UTF-8';
  const remedy = 'Save it as UTF-8 with no byte-order mark.';
  return paths.filter(hasMark).map((path) => newProblem(source, { path, severity: 'warning', message, remedy }));
}

function hasMark(path: string): boolean {
  try {
    return withRegularFile(path, (fd) => readRange(fd, 0, 2).some((byte) => byte === 0 || byte > 0x7f)) ?? false;
  } catch {
    return false;
  }
}
