/** Keeps tokens out of what a command says and records, also when an input or a configured command holds one. */
import type { Outcome } from '../../../model/action.ts';
import type { Job } from '../../system.ts';
import { redact } from '../forge/secrets.ts';

/** `secrets` is asked each time, as the token from `gh` is known only once the forge has been reached. */
export async function discreetly(job: Job, secrets: () => string[], work: (job: Job) => Promise<Outcome>) {
  const hide = (text: string) => redact(text, secrets());
  const hideIn = <T>(value: T): T =>
    JSON.parse(JSON.stringify(value, (_key, each) => (typeof each === 'string' ? hide(each) : each)));
  try {
    const { delivery, ...outcome } = await work({
      ...job,
      // Early, so that no token survives by being cut short.
      inputs: hideIn(job.inputs),
      progress: (step) => job.progress(hide(step)),
      record: (summary, subject) => job.record(hide(summary), subject),
    });
    return { ...hideIn(outcome), delivery };
  } catch (error) {
    if (error instanceof Error) error.message = hide(error.message);
    throw error;
  }
}
