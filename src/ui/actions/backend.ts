import type { ActionChannel, Actor } from '../../model/action.ts';
import { perform, performBatch, type Swarm, undo } from '../../swarm/index.ts';
import type { Backend } from '../ui.ts';

/** A channel for a reading action whose progress nobody watches. */
export const quietChannel = (signal = new AbortController().signal): ActionChannel => ({
  signal,
  output() {},
  progress() {},
});

export const backendOf = (swarm: Swarm, actor: Actor, dryRun: boolean): Backend => ({
  perform: (request, channel) => perform(swarm, { ...request, actor }, channel),
  performBatch: (requests, channel) =>
    performBatch(
      swarm,
      requests.map((request) => ({ ...request, actor })),
      channel,
    ),
  undo: (target, channel) => undo(swarm, { actor, confirmed: 'terminal', target, dryRun }, channel),
});
