/** The board as a plan reads it under the lock, and writes it back. */
import type { FreshFiles } from '../../../files/fresh.ts';
import { SwarmError } from '../../../model/errors.ts';
import { type Edit, type Refusal, refuse } from '../../../model/plan.ts';
import { type Board, type BoardMessage, parseBoard } from '../formats/board.ts';
import { boardPathAmong } from '../rules.ts';

export interface FreshBoard extends Board {
  folder: string;
  path: string;
  /** The names in the folder. */
  names: string[];
}

export function freshBoard(files: FreshFiles, folder: string): FreshBoard {
  const names = files.list(folder);
  const path = boardPathAmong(folder, names);
  const board = files.parse(path, parseBoard);
  if (!board) throw new SwarmError('failed', `${path} does not exist. Create it with \`swarmtop bbs init\`.`);
  return { ...board, folder, path, names };
}

export const writeBoard = ({ path }: FreshBoard, text: string): Edit => ({ op: 'write', path, text });

/** Deleting a message must not take along another that was written inside it by mistake. */
export function nestedMessageRefusal({ path }: FreshBoard, { id, nestedMessageLine }: BoardMessage): Refusal | null {
  const cause = `this reads like another message inside ${id}, and would be deleted with it`;
  const remedy = 'Start it with "- id:" at the margin, or reword it.';
  return nestedMessageLine === null
    ? null
    : refuse(`${path}:${nestedMessageLine}: ${cause}. Nothing was written. ${remedy}`);
}
