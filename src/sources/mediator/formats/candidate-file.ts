/** `candidate.md`: a finished result, as YAML under a time stamp. */
import { plural } from '../../../model/text.ts';
import { parseWrittenTime, type WrittenTime } from '../../../model/time-zones.ts';
import { statusWord } from '../../../model/vocabulary.ts';
import { parseFields } from './fields.ts';
import { listOf, mapOf, textOf } from './values.ts';

export interface Candidate {
  stamp: WrittenTime | null;
  quality: string;
  failures: string[];
  conflicts: string[];
  errors: string[];
  /** Each worktree that goes when the result is accepted, with the files that git ignores there. */
  deleted: string[];
  rollbackHint: string;
  markdown: string;
}

const STAMP = /\d{4}[-/]\d\d?[-/]\d\d?[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?(?:Z|UTC)|[+-]\d\d:?\d\d)?/;

export function parseCandidate(written: string): Candidate {
  const text = written.replaceAll('\r\n', '\n');
  const top = parseFields(text).byKey;
  const fields = top.has('quality') ? top : mapOf(top.get('candidate'));
  return {
    stamp: parseWrittenTime(STAMP.exec(text.slice(0, 400))?.[0]),
    quality: statusWord(textOf(fields.get('quality'))).replaceAll('_', '-') || 'unknown',
    failures: listOf(fields.get('task_failures'), true),
    conflicts: listOf(fields.get('conflicts'), true),
    errors: listOf(fields.get('integration_errors'), true),
    deleted: listOf(fields.get('deleted_on_accept'), true),
    rollbackHint: textOf(fields.get('rollback_hint'), true),
    markdown: text.includes('```') ? text : `\`\`\`yaml\n${text.trim()}\n\`\`\``,
  };
}

/** `failed, 1 failed task, 2 conflicts`. */
export function describeQuality({ quality, failures, conflicts, errors }: Candidate): string {
  const counts = { 'failed task': failures, conflict: conflicts, 'integration error': errors };
  const faults = Object.entries(counts).flatMap(([noun, { length }]) => (length > 0 ? plural(length, noun) : []));
  return [quality, ...faults].join(', ');
}
