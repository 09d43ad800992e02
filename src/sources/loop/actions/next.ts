import { ACTING_TEAM, loopCommand, loopHandler } from './define.ts';

export const next = loopHandler(
  {
    ...loopCommand('next', 'Say what a team should do next', '--team a'),
    target: 'source',
    inputs: { team: ACTING_TEAM },
    reads: true,
    who: 'agent',
  },
  { run: async (session) => (await import('../commands/next.ts')).next(session) },
);
