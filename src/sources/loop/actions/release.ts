import { refuse } from '../../../model/plan.ts';
import { formatNumbers, openWith } from '../rules/board.ts';
import { unlabel } from '../rules/writes.ts';
import { loopCommand, loopHandler } from './define.ts';

/** For a hold whose run died in another clone, where swarmtop cannot tell that it did. */
export const release = loopHandler(
  {
    ...loopCommand('release', 'Remove the hold of a train that died on another machine', '--yes'),
    label: 'release hold',
    target: 'source',
    inputs: {},
    confirm: true,
    who: 'owner',
  },
  {
    offer({ held }, { inputs }) {
      if (held.length === 0 && !inputs) return refuse('No train holds anything.');
      return {
        effect: `Take the train's label off ${formatNumbers(held) || 'every pull request'}. Do this only if that train has died.`,
        basis: held,
      };
    },
    run: async (session) =>
      (await import('../commands/clone-lock.ts')).withCloneLock(session, async () => {
        const loop = await session.readBoard({ kind: 'verify', pulls: [] });
        await session.requireOwner(loop);
        const held = openWith(loop.board, loop.config.labels.train);
        if (held.length === 0) return { summary: 'No train holds anything now' };
        const writes = held.flatMap((item) => unlabel(item, loop.config.labels.train));
        return session.apply({ summary: `Released the hold on ${formatNumbers(held)}`, writes });
      }),
  },
);
