import { refuse } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { EMPTY_BOARD } from '../formats/edit-board.ts';
import { boardPathAmong } from '../rules.ts';
import type { BoardSource } from '../source.ts';
import { archive } from './archive.ts';
import { clear, done, passOn } from './close.ts';
import { history, list, show } from './inspect.ts';
import { add, reply } from './post.ts';

const init = defineHandler(
  {
    name: 'bbs-init',
    command: 'bbs init',
    label: 'new board',
    help: 'Create an empty board in this project',
    example: 'bbs init',
    target: 'folder',
    inputs: {},
  },
  {
    offer: ({ view }) => refuse(`${view.source.name} has a board already`),
    run: (job, { folder }: BoardSource) =>
      job.commit((files) => {
        const path = boardPathAmong(folder, files.list(folder));
        if (files.text(path)?.trim()) return { summary: `${path} exists already, and was left as it is`, edits: [] };
        return { summary: `Created ${path}`, edits: [{ op: 'write', path, text: EMPTY_BOARD }], data: { path } };
      }),
  },
);

export const HANDLERS = [reply, done, passOn, add, list, show, history, clear, archive, init];
