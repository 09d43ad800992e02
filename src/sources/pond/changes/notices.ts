import { tryStat } from '../../../files/try-stat.ts';
import type { Delivery } from '../../../model/action.ts';
import type { Change } from '../../../model/plan.ts';
import { type OpenClawFailure, type OpenClawInstance, wakeAgent } from '../../../programs/openclaw.ts';
import type { Context } from '../../system.ts';

/** Each call is a Node process of some hundred megabytes. */
const AT_ONCE = 3;
/** After one of these failures no more notices are tried, as each would fail in the same way, and as slowly. */
const GENERAL: readonly OpenClawFailure['cause'][] = ['missing', 'down', 'starting', 'timeout'];

/** Sends a change's notices. A failure undoes nothing, and the change counts as told only if every recipient was. */
export async function sendNotices(
  { data, tell }: Change,
  instance: OpenClawInstance,
  context: Context,
): Promise<Delivery> {
  if (!context.settings.openclaw.notices || context.env.SWARMTOP_NO_NOTICES) {
    return { told: false, note: 'notices are switched off' };
  }
  // OpenClaw would fall back on its default port, where another instance's gateway may listen.
  if (!instance.isCurrent && !tryStat(instance.config)) {
    return { told: false, note: 'this root has no openclaw.json to say where its gateway is' };
  }
  const recipients = Array.isArray(data?.recipients) ? data.recipients.map(String) : [];
  const failures = new Map<string, OpenClawFailure>();
  const queue = recipients.values();
  const send = async () => {
    for (const agent of queue) {
      const general = [...failures.values()].find(({ cause }) => GENERAL.includes(cause));
      const result = general ?? (await wakeAgent(context, agent, tell?.line ?? '', { instance }));
      if (!result.ok) failures.set(agent, result);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, send));

  const told = recipients.filter((agent) => !failures.has(agent));
  const heard = told.length > 0 ? [`${told.join(', ')} got a notice`] : [];
  const causes = [...new Set([...failures.values()].map(({ message }) => message))].map((cause) => {
    const missed = recipients.filter((agent) => failures.get(agent)?.message === cause);
    return `no notice reached ${missed.join(', ')}: ${cause}`;
  });
  return { told: failures.size === 0, note: [...heard, ...causes].join('; ') };
}
