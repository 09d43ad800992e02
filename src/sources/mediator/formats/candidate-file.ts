/** `candidate.md`: a finished result, as YAML under a time stamp. */
import { parseTime } from '../../../model/time.ts';
import { statusWord } from '../../../model/vocabulary.ts';
import { parseFields } from './fields.ts';
import type { Log } from './log-file.ts';
import { listOf, mapOf, textOf } from './values.ts';

export interface Candidate {
  stampedAt: number | null;
  quality: string;
  failures: string[];
  conflicts: string[];
  errors: string[];
  rollbackHint: string;
  markdown: string;
}

const STAMP = /\d{4}[-/]\d\d?[-/]\d\d?[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?(?:Z|UTC)|[+-]\d\d:?\d\d)?/;

export function parseCandidate(written: string): Candidate {
  const text = written.replaceAll('\r\n', '\n');
  const top = parseFields(text).byKey;
  const fields = top.has('quality') ? top : mapOf(top.get('candidate'));
  return {
    stampedAt: parseTime(STAMP.exec(text.slice(0, 400))?.[0]),
    quality: statusWord(textOf(fields.get('quality'))).replaceAll('_', '-') || 'unknown',
    failures: listOf(fields.get('task_failures'), true),
    conflicts: listOf(fields.get('conflicts'), true),
    errors: listOf(fields.get('integration_errors'), true),
    rollbackHint: textOf(fields.get('rollback_hint'), true),
    markdown: text.includes('```') ? text : `\`\`\`yaml\n${text.trim()}\n\`\`\``,
  };
}

/** The file stays after the owner's verdict, so only the log can tell. Its times stop at the minute. */
export function isSettled(madeAt: number, log: Log, logIsNewer: boolean): boolean {
  if (log.verdict) return log.verdict.at === null ? logIsNewer : log.verdict.at > madeAt - 60_000;
  // With a whole page of log written since, the result belongs to an earlier run.
  return log.cutAt !== null && log.cutAt > madeAt && logIsNewer;
}
