import { join, resolve } from 'node:path';
import { readBytes } from '../files/read-bytes.ts';
import { stageFile } from '../files/write-file.ts';
import { causeOf, SwarmError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { print, printJson } from './print.ts';
import type { Flags } from './session.ts';
import { SKILL } from './skill-text.ts';

export function showSkill(flags: Flags, folder?: string): void {
  const result = folder === undefined ? { text: SKILL } : install(flags, join(resolve(folder), 'swarmtop', 'SKILL.md'));
  if (flags.json) printJson(result);
  else print('text' in result ? result.text : result.summary);
}

function install({ dryRun, readOnly, yes }: Flags, path: string): { summary: string; path: string } {
  try {
    const present = readBytes(path, LIMITS.smallFileBytes)?.toString();
    if (present === SKILL) return { summary: `${path} is already current`, path };
    if (dryRun) return { summary: `Dry run, nothing was written: would write ${path}`, path };
    if (readOnly) throw new SwarmError('refused', 'swarmtop was started with --read-only. Nothing was written.');
    if (present !== undefined && !yes) {
      throw new SwarmError('usage', `${path} has other text, perhaps your own. Add --yes to replace it.`);
    }
    stageFile(path, Buffer.from(SKILL)).publish();
    return { summary: `Wrote ${path}`, path };
  } catch (error) {
    throw error instanceof SwarmError ? error : new SwarmError('failed', `${path}: ${causeOf(error)}.`);
  }
}
