/** The owner's hint at the end of a task's body. */
import { escapeControls, lineEndOf } from '../../../model/text.ts';
import { localTime } from '../../../model/time.ts';
import { withLines } from './edit-fields.ts';

const HEADING = '## Hint from the owner';

/** Appends a hint. Each line is quoted, so that none can start a heading or a block of fields. */
export function withHint(text: string, hint: string, now: number): string {
  const quoted = `> ${escapeControls(hint.trim()).replaceAll('\n', `${lineEndOf(text)}> `)}`;
  return withLines(text, '', `${HEADING} (${localTime(now)})`, quoted);
}

/** What `withHint` has just added to `text`. */
export const lastHint = (text: string): string => text.slice(text.lastIndexOf(lineEndOf(text) + HEADING));
