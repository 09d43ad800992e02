import type { Driver } from '../system.ts';
import { FirstSeen } from './first-seen.ts';
import { offer } from './offers.ts';
import { BoardReader } from './read.ts';
import { undoOnBoard } from './undo.ts';

export const driver: Driver = {
  offer,
  open({ path: folder }, id, context) {
    const board = new BoardReader(folder, id, new FirstSeen(folder, context));
    return {
      scope: () => ({ folder }),
      folders: () => board.folders,
      read: (reader) => board.read(reader),
      perform: async (job) => (await import('./perform.ts')).perform(job, folder, context),
      undo: (past, files) => undoOnBoard(past, files, folder),
    };
  },
};
