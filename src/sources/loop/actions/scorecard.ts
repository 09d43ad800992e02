import { number, optional, text } from '../../inputs.ts';
import { loopCommand, loopHandler } from './define.ts';

export const scorecard = loopHandler(
  {
    ...loopCommand('scorecard', "Show the loop's figures beside the previous window's", '--days 7'),
    key: 'C',
    target: 'source',
    inputs: {
      days: optional(number('the length of the window (default: 7)')),
      since: optional(text('its first day, in UTC')),
      until: optional(text('its last day, in UTC (default: now)')),
    },
    reads: true,
  },
  {
    offer: () => ({ effect: 'Show the last seven days beside the seven before.' }),
    run: async (session, inputs) => (await import('../commands/scorecard.ts')).scorecard(session, inputs),
  },
);
