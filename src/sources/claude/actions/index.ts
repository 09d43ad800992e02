/** The one action on Claude Code's teams, which lists them. */
import { oneLine, plural } from '../../../model/text.ts';
import { ago } from '../../../model/time.ts';
import { defineHandler } from '../../handler.ts';
import type { ClaudeSource } from '../source.ts';

const teams = defineHandler(
  {
    name: 'claude-teams',
    command: 'teams',
    label: 'teams',
    help: "List Claude Code's teams, with those that have gone quiet",
    example: 'teams',
    target: 'source',
    inputs: {},
    reads: true,
  },
  {
    offer: () => ({ effect: 'List every team, with those that have gone quiet.' }),
    async run(_, source: ClaudeSource) {
      const all = source.listTeams().sort((a, b) => (b.changedAt ?? '').localeCompare(a.changedAt ?? ''));
      const lines = all.map(({ name, live, changedAt }) => {
        const when = changedAt ? `changed ${ago(changedAt, source.context.now())}` : 'no files';
        return `${live ? 'live' : 'dead'}  ${oneLine(name)}  (${when})`;
      });
      return { summary: `Listed ${plural(all.length, 'team')}`, text: lines.join('\n'), json: all };
    },
  },
);

export const HANDLERS = [teams];
