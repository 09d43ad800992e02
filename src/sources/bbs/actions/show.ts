import { defineHandler } from '../../handler.ts';
import { describeMessage } from '../describe.ts';

export const show = defineHandler(
  {
    name: 'bbs-show',
    command: 'bbs show',
    label: 'read message',
    help: 'Show one message with its detail file',
    example: 'bbs show m-20261201-02',
    target: 'message',
    reads: true,
    inputs: {},
  },
  {
    offer: ({ message }) => ({ effect: `Show ${message.id} with its detail file.` }),
    run: async ({ selection: { message } }) => ({
      summary: message.id,
      text: describeMessage(message, true),
      json: message,
    }),
  },
);
