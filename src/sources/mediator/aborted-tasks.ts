import { join } from 'node:path';
import type { Reader } from '../../files/reader.ts';
import { parseReportedStatuses } from './formats/abort-report.ts';
import type { Log } from './formats/log-file.ts';
import { isAbortReport, type Layout } from './layout.ts';

/** By task: the status that the last abort left it in, unless the log has had something on it since. */
export function readAbortedTasks(layout: Layout, reader: Reader, { abort }: Log): ReadonlyMap<string, string> {
  // An undo of the abort removes its report.
  const report =
    abort && isAbortReport(abort.report) && reader.file(join(layout.team, abort.report), parseReportedStatuses);
  if (!report) return new Map();
  return abort.changed.size === 0 ? report.value : new Map([...report.value].filter(([id]) => !abort.changed.has(id)));
}
