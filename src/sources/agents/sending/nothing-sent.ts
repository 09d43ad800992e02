import { SwarmError } from '../../../model/errors.ts';

/** The error for giving up before any key or message has gone to the agent. `reason` is a whole sentence. */
export const nothingSent = (reason: string, code: SwarmError['code'] = 'refused'): SwarmError =>
  new SwarmError(code, `${reason} Nothing was sent.`);
