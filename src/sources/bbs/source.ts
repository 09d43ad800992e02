import { OWNER_NAMES } from '../shared/owner-names.ts';
import type { Context, Source, SourceLocation } from '../system.ts';
import { undoOnBoard } from './changes/undo.ts';
import { BoardReader, FirstSeen } from './read.ts';

export interface BoardSource extends Source {
  /** The folder that holds the board. */
  folder: string;
  context: Context;
}

export function open({ path: folder }: SourceLocation, id: string, context: Context): BoardSource {
  const board = new BoardReader(folder, id, new FirstSeen(folder, context), OWNER_NAMES.of(context.settings));
  return {
    folder,
    context,
    scope: () => ({ folder }),
    folders: () => board.folders,
    read: (reader) => board.read(reader),
    undo: (past, files) => undoOnBoard(past, files, folder),
  };
}
