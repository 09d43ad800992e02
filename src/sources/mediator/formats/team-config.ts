/** The block under `## team-config` in the project's README. */
import { lineAt, shorten } from '../../../model/text.ts';
import { statusWord } from '../../../model/vocabulary.ts';
import { MODES, type Mode } from '../vocabulary.ts';
import { withLines } from './edit-fields.ts';
import { type Field, parseFields } from './fields.ts';
import type { FileWarning } from './task-file.ts';
import { mapOf, textOf } from './values.ts';

const KINDS = ['development', 'content', 'research', 'office'] as const;
export type ProjectKind = (typeof KINDS)[number];

const ISOLATIONS = ['git-worktree', 'directory-fork', 'none'] as const;
export type Isolation = (typeof ISOLATIONS)[number];

export interface TeamConfig {
  kind: ProjectKind | null;
  isolation: Isolation | null;
  defaultMode: Mode | null;
  maxAttempts: number;
  /** The command that the work of `swarmtop run` must pass. The plugin does not know this field. */
  gate: string | null;
  warnings: FileWarning[];
}

export const NO_CONFIG: TeamConfig = {
  kind: null,
  isolation: null,
  defaultMode: null,
  maxAttempts: 3,
  gate: null,
  warnings: [],
};

export function parseTeamConfig(text: string): TeamConfig {
  const heading = /^#{1,6} {0,4}team[-_ ]config\b.*\r?\n/im.exec(text);
  if (!heading) return NO_CONFIG;
  const after = heading.index + heading[0].length;
  const opening = /^(?:(```|~~~).*\r?\n|## )/m.exec(text.slice(after));
  const from = opening?.[1] ? after + opening.index + opening[0].length : after;
  const length = text.slice(from).search(opening?.[1] ? /^(?:```|~~~)/m : /^## /m);
  const block = parseFields(text, from, length === -1 ? text.length : from + length, lineAt(text, from)).byKey;
  const fields = block.has('team_config') ? mapOf(block.get('team_config')) : block;

  const warnings: FileWarning[] = [];
  const oneOf = <T extends string>(key: string, words: readonly T[]): T | null => {
    const written = textOf(fields.get(key));
    const word = words.find((each) => statusWord(each) === statusWord(written)) ?? null;
    if (written && !word) {
      const message = `the ${key} "${shorten(written, 60)}" is unknown`;
      warnings.push({ line: fields.get(key)?.line ?? null, message, remedy: `Use one of ${words.join(', ')}.` });
    }
    return word;
  };
  const limit = mapOf(fields.get('retry')).get('max_attempts') ?? fields.get('retry_max_attempts');
  const isCount = /^[1-9]\d{0,5}$/.test(textOf(limit));
  if (limit && !isCount) warnings.push({ line: limit.line, message: 'max_attempts is not a count', remedy: null });
  const maxAttempts = isCount ? Number(textOf(limit)) : NO_CONFIG.maxAttempts;
  return {
    kind: oneOf('kind', KINDS),
    isolation: oneOf('isolation', ISOLATIONS),
    defaultMode: oneOf('mode_default', MODES),
    maxAttempts,
    gate: gateOf(fields.get('gate')),
    warnings,
  };
}

/** Lines stay apart, for the run to refuse. Joined with spaces, a second command would become arguments of the first. */
function gateOf(field: Field | undefined): string | null {
  const lines = field?.below.map((line) => line.trim()) ?? [];
  const isScript = field !== undefined && /^\s*(\||$)/.test(field.rest) && lines.length > 1;
  return isScript ? lines.join('\n') : textOf(field) || null;
}

/** Adds the block, without which the agent-team plugin does not start, to a README that has none. */
export function withTeamConfig(readme: string, isInGit: boolean): string {
  if (parseTeamConfig(`${readme}\n`) !== NO_CONFIG) return readme;
  // A development team works in git worktrees, and a content team in copies of the folder.
  const fields = [
    `kind: ${isInGit ? 'development' : 'content'}`,
    'mode_default: observer',
    'apply_policy: require-review',
  ];
  const retry = ['retry:', `  max_attempts: ${NO_CONFIG.maxAttempts}`];
  return withLines(readme, ...(readme === '' ? [] : ['']), '## team-config', '', '```yaml', ...fields, ...retry, '```');
}
