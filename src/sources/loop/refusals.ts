import { SwarmError } from '../../model/errors.ts';

export const refused = (message: string): SwarmError => new SwarmError('refused', message);

export { throwIfRefused } from '../../model/plan.ts';
