import type { Outcome } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { isMove } from '../rules/moves.ts';
import { announcements } from './announce.ts';
import { claim } from './claim.ts';
import { deploy, incident } from './deploy.ts';
import { gate } from './gate.ts';
import { release } from './hold.ts';
import { merge } from './merge.ts';
import { comment, move, next } from './move.ts';
import { review } from './review.ts';
import { scorecard } from './scorecard.ts';
import { type Call, Session } from './session.ts';
import { setup } from './setup.ts';
import { train } from './train.ts';

const COMMANDS: Record<string, (session: Session) => Promise<Outcome>> = {
  ...announcements,
  ...{ claim, 'loop-claim': claim, comment, next, review },
  ...{ gate, train, merge, deploy, incident, release, scorecard },
};

export async function perform(call: Call): Promise<Outcome> {
  const { action } = call.job;
  if (action === 'setup') return setup(call);
  const session = new Session(call);
  try {
    const command = COMMANDS[action];
    if (command) return await command(session);
    if (isMove(action)) return await move(session, action);
    throw new SwarmError('refused', `The team loop has no ${action}.`);
  } finally {
    await session.end();
  }
}
