import type { Actor, Channel } from '../../model/action.ts';
import type { Swarm } from '../../swarm/swarm.ts';
import type { Backend } from '../ui.ts';

/** A channel for a reading action whose progress nobody watches. */
export const quietChannel = (signal = new AbortController().signal): Channel => ({
  signal,
  output() {},
  progress() {},
});

/** The code that acts is loaded at the first action, so that the first frame does not wait for it. */
export function backendOf(swarm: Swarm, actor: Actor, dryRun: boolean): Backend {
  return {
    async perform(request, channel) {
      const { perform } = await import('../../swarm/act/perform.ts');
      return perform(swarm, { ...request, actor }, channel);
    },
    async undo(target, channel) {
      const { undo } = await import('../../swarm/act/undo.ts');
      return undo(swarm, { actor, confirmed: 'terminal', target, dryRun }, channel);
    },
  };
}
