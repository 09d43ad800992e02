import { loadActions } from '../../swarm/index.ts';

/** Every action, with the calls that describe one. The dashboard needs them for its first frame. */
export const { ACTIONS, actionNamed, aimAt, compareBasis, labelOf, offer } = await loadActions();
