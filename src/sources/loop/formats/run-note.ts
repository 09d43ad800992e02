/** What the train, merge or deploy that runs in a clone has taken. */
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { FreshFiles } from '../../../files/fresh.ts';
import { parseJson } from '../../../files/json.ts';
import { isRunning } from '../../../programs/recorded-process.ts';

const WORKTREE = /^swarmtop-train-[0-9a-f]{12}$/;

const noteSchema = z.object({
  version: z.literal(1),
  pid: z.number(),
  host: z.string(),
  pulls: z.array(z.int()),
  /** Checked by its name, as it will be deleted. */
  worktree: z.nullable(z.string().check(z.refine((path) => WORKTREE.test(basename(path))))),
});
export type RunNote = z.infer<typeof noteSchema>;

/** This folder is inside `.git` and not private, so that every worktree and every user of the clone finds it. */
export const stateFolderIn = (commonDir: string): string => join(commonDir, 'swarmtop');

export const notePath = (stateFolder: string): string => join(stateFolder, 'run.json');
export const readNote = (stateFolder: string): RunNote | undefined =>
  noteSchema.safeParse(new FreshFiles().parse(notePath(stateFolder), parseJson)).data;

export const isAlive = ({ pid, host }: RunNote): boolean => host !== hostname() || isRunning(pid);

/** The pull requests that a run in this clone labelled before it died. */
export function abandonedPullsIn(stateFolder: string): number[] {
  const note = readNote(stateFolder);
  return note && !isAlive(note) ? note.pulls : [];
}
