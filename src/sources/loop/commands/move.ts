/** The commands on one item that need only its labels and comments. */
import { type Outcome, textInput } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import type { Item } from '../forge/forge.ts';
import { commentsOn, type Loop } from '../rules/board.ts';
import { reportsIn } from '../rules/comments.ts';
import { type Move, obstacleTo } from '../rules/moves.ts';
import { stateOf } from '../rules/states.ts';
import * as plans from '../rules/task-plans.ts';
import type { ForgePlan } from '../rules/writes.ts';
import { claim } from './claim.ts';
import { review } from './review.ts';
import { obey, refused, type Session } from './session.ts';

const OWNERS_MOVES: readonly Move[] = ['promote', 'retry', 'swap', 'skip', 'decide'];

export async function move(session: Session, action: Move): Promise<Outcome> {
  const loop = await session.look();
  const item = await session.item(Number(session.job.target));
  const obstacle = obstacleTo(action, item.number, item.isPull, stateOf(loop.config, item));
  if (obstacle) throw refused(obstacle);
  const plan = obey(planFor(session, action, loop, item));
  if (!OWNERS_MOVES.includes(action)) return session.apply({ ...plan, subject: item.number });
  await session.requireOwner(loop);
  return session.apply({ ...plan, subject: item.number, warnings: plans.suspensionsBy(loop, plan.writes) });
}

function planFor(session: Session, action: Move, loop: Loop, item: Item): ForgePlan {
  const text = (name: string) => textInput(session.job.inputs, name);
  switch (action) {
    case 'promote': {
      const route = text('team')?.trim();
      return plans.promote(
        loop,
        item,
        !route ? null : /^(team:)?any$/i.test(route) ? 'any' : session.teamCalled(route),
      );
    }
    case 'complete':
      return plans.complete(loop, item, session.actingTeam());
    case 'fail':
      return plans.fail(loop, item, session.actingTeam(), text('reason') ?? '');
    case 'retry':
      return plans.retry(loop, item, text('note'));
    case 'swap':
      return plans.swap(loop, item, session.teamCalled(text('agent') ?? ''));
    case 'skip':
      return plans.skip(loop, item, text('note'));
    case 'unblock':
      return plans.unblock(loop, item, session.actingTeam());
    case 'decide': {
      const question = reportsIn(commentsOn(loop.board, item.number), 'needs-owner').at(-1);
      if (text('asked') && text('asked') !== String(question?.id)) {
        throw refused(
          `The question on #${item.number} changed while you were deciding. Nothing was posted; look again.`,
        );
      }
      return plans.decide(item, text('text') ?? '');
    }
    default:
      throw new SwarmError('failed', `${action} has a command of its own.`);
  }
}

export async function comment(session: Session): Promise<Outcome> {
  const { inputs, target } = session.job;
  const team = session.requireTeam();
  const [status = '', text = '', options, recommendation, deadline] = [
    'status',
    'text',
    'options',
    'recommendation',
    'deadline',
  ].map((name) => textInput(inputs, name));
  // These two comments decide something, so they go through its checks.
  if (status === 'claimed') return claim(session, text);
  if (status === 'review-approved') return review(session, text);
  const loop = await session.look();
  const item = await session.item(Number(target));
  const plan = obey(plans.teamComment(loop, item, team, { status, text, options, recommendation, deadline }));
  return session.apply({ ...plan, subject: item.number });
}
