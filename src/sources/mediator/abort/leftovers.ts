/** What an aborted run leaves behind, and the commands that would clear it away. swarmtop never runs them. */

import { type Dirent, readdirSync } from 'node:fs';
import { isMissing } from '../../../files/read-bytes.ts';
import { causeOf } from '../../../model/errors.ts';
import type { Isolation, ProjectKind } from '../formats/team-config.ts';

export interface AbortLeftovers {
  /** What this run made. */
  places: string[];
  /** What is there too, and is the owner's, an earlier run's or of unknown origin. It gets no command. */
  others: string[];
  /** Each command is a list of words, which the report quotes for the shell. */
  commands: string[][];
  notes: string[];
  rollbackHint: string;
  /** Set if the workspaces could not be listed. Having no command then does not mean that nothing is left. */
  isUnknown?: true;
}

export interface Workspaces extends AbortLeftovers {
  kind: ProjectKind;
  isolation: Isolation;
}

/** A folder's entries by name. A folder that cannot be read adds to `notes`. */
export function entriesOf(folder: string, notes: string[]): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    if (!isMissing(error)) notes.push(`${folder}: ${causeOf(error)}.`);
    return [];
  }
}
