import { join } from 'node:path';
import { type Edit, refuse } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { list } from '../../inputs.ts';
import { LOG_FILE, QUEUE_FILE } from '../file-names.ts';
import { newQueue } from '../formats/queue-edit.ts';
import type { ChatSource } from '../source.ts';

export const init = defineHandler(
  {
    name: 'chat-init',
    command: 'chat init',
    label: 'new chat',
    help: 'Start a chat in this folder',
    example: 'chat init nova atlas iris',
    target: 'folder',
    inputs: { names: list('the members, in turn order', { positional: true }) },
  },
  {
    offer: ({ view }) => refuse(`${view.source.name} is a chat already`),
    run: ({ commit, inputs: { names } }, { folder }: ChatSource) =>
      commit((files) => {
        const text = newQueue(names);
        if (typeof text !== 'string') return text;
        const present = files.list(folder);
        if (present.includes(QUEUE_FILE))
          return refuse(`${join(folder, QUEUE_FILE)} exists already. Nothing was written.`);
        const edits: Edit[] = [{ op: 'write', path: join(folder, QUEUE_FILE), text }];
        if (!present.includes(LOG_FILE))
          edits.push({ op: 'write', path: join(folder, LOG_FILE), text: '# Collective chat\n' });
        const final = 'the members may have begun; delete its two files to end the chat';
        return {
          summary: `Started a chat in ${folder}; ${names[0]} speaks first`,
          edits,
          final,
          data: { order: names },
        };
      }),
  },
);
