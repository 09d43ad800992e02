import { defineHandler } from '../../handler.ts';
import { LOG_PAGE_INPUT, readLogPage } from '../../shared/log-page.ts';
import type { MediatorSource } from '../source.ts';

export const teamLog = defineHandler(
  {
    name: 'team-log',
    command: 'team-log',
    label: 'team log',
    help: "Read the agent team's log, from its end",
    example: 'team-log',
    target: 'source',
    inputs: { before: LOG_PAGE_INPUT },
    reads: true,
  },
  {
    offer: ({ view }) => ({ effect: `Read the log of ${view.source.name}.` }),
    async run({ inputs: { before } }, { layout }: MediatorSource) {
      const { text, earlier, log } = readLogPage(layout.log, before && Math.floor(before));
      const summary = "The agent team's log";
      return { summary, text: text ?? `There is no ${layout.log} yet.`, log, data: { before: earlier } };
    },
  },
);
