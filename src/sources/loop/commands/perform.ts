import type { Outcome } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { secretsIn } from '../forge/secrets.ts';
import { isMove } from '../rules/moves.ts';
import { announcements } from './announce.ts';
import { claim } from './claim.ts';
import { confirm } from './confirm.ts';
import { deploy } from './deploy.ts';
import { discreetly } from './discreet.ts';
import { gate } from './gate.ts';
import { release } from './hold.ts';
import { merge } from './merge.ts';
import { comment, move } from './move.ts';
import { next } from './next.ts';
import { incident } from './release-report.ts';
import { review } from './review.ts';
import { scorecard } from './scorecard.ts';
import { type Call, Session } from './session.ts';
import { setup } from './setup.ts';
import { train } from './train.ts';

const COMMANDS: Record<string, (session: Session) => Promise<Outcome>> = {
  ...announcements,
  ...{ claim, 'loop-claim': claim, comment, confirm, next, review },
  ...{ gate, train, merge, deploy, incident, release, scorecard },
};

export function perform(call: Call): Promise<Outcome> {
  let session: Session | undefined;
  const secrets = () => session?.secrets ?? secretsIn(call.context.env);
  return discreetly(call.job, secrets, async (job) => {
    const { action } = job;
    if (action === 'setup') return setup({ ...call, job });
    session = new Session({ ...call, job });
    try {
      const command = COMMANDS[action];
      if (command) return await command(session);
      if (isMove(action)) return await move(session, action);
      throw new SwarmError('refused', `The team loop has no ${action}.`);
    } finally {
      await session.end();
    }
  });
}
