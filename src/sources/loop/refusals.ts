import { SwarmError } from '../../model/errors.ts';
import { isRefusal, type Refusal } from '../../model/plan.ts';

export const refused = (message: string): SwarmError => new SwarmError('refused', message);

/** Throws a rule's refusal, and passes anything else on. */
export function throwIfRefused<T extends object | null>(result: T | Refusal): T {
  if (result && isRefusal(result)) throw new SwarmError(result.code, result.refusal);
  return result as T;
}
