/** The owner's commands on the whole loop. */
import { listInput, type Outcome, textInput } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import type { Item } from '../forge/forge.ts';
import { inBatches } from '../forge/shared-routes.ts';
import { isOpen, type Loop, pullNumbered } from '../rules/board.ts';
import * as plans from '../rules/owner-plans.ts';
import { ownerChangeRequest } from '../rules/reviews.ts';
import type { ForgePlan } from '../rules/writes.ts';
import { recordBranchRule } from './branch-protection.ts';
import { obey, refused, type Session } from './session.ts';

type Planner = (session: Session, loop: Loop, issue: Item) => ForgePlan | Promise<ForgePlan>;

const announcing =
  (planner: Planner) =>
  async (session: Session): Promise<Outcome> => {
    session.requireCertainty();
    const loop = await session.look({ kind: 'verify', pulls: [] });
    await session.requireOwner(loop);
    return session.apply(await planner(session, loop, session.coordination(loop)));
  };

const reasonOf = ({ job }: Session) => textInput(job.inputs, 'reason');
const pause = announcing((session, loop, issue) => plans.pause(loop, issue, reasonOf(session)));

/** A merged pull request may still wait for its deploy; anything else that is closed has nothing left to do. */
async function unfinished(session: Session, input: string): Promise<Item[]> {
  const items = await inBatches(session.numbers(input), (number) => session.item(number));
  const closed = items.find((item) => !isOpen(item) && !item.mergedAt);
  if (closed) throw refused(`#${closed.number} is closed.`);
  return items;
}

/** A grant covers the heads as they are when it is posted, so they must be the ones that its prompt showed. */
function requireHeadsAsShown({ job }: Session, { board }: Loop): void {
  for (const [, number, head = ''] of (textInput(job.inputs, 'heads') ?? '').matchAll(/(\d+)@(\w+)/g)) {
    if (pullNumbered(board, Number(number))?.head.startsWith(head) === false)
      throw refused(`The head of #${number} moved while you were deciding. Nothing was posted; look again.`);
  }
}

export const announcements = {
  pause,
  abort: pause,
  freeze: announcing((session, loop, issue) => plans.freeze(loop, issue, reasonOf(session))),
  unfreeze: announcing((_session, loop, issue) => plans.unfreeze(loop, issue)),
  revoke: announcing((session, _loop, issue) => plans.revoke(issue, session.numbers('prs'))),

  restart: announcing(async (session, loop, issue) => {
    const named = listInput(session.job.inputs, 'items').join(' ').trim();
    const isAll = session.job.inputs.all === true;
    if (isAll === (named !== ''))
      throw new SwarmError('usage', 'Name the items that resume, or end the pause with --all.');
    return plans.restart(loop, issue, isAll || named === 'all' ? [] : await unfinished(session, 'items'));
  }),

  grant: announcing(async (session, loop, issue) => {
    const text = (name: string) => textInput(session.job.inputs, name);
    const items = await unfinished(session, 'prs');
    const stray = items.find(({ isPull }) => !isPull);
    if (stray || items.length === 0)
      throw new SwarmError('usage', `A grant names pull requests${stray ? `, and #${stray.number} is an issue` : ''}.`);
    const pulls = items.map(({ number }) => number);
    const team = session.teamCalled(text('team') ?? '');
    const plan = obey(
      plans.grant(loop, issue, { team, pulls, actions: text('actions') ?? 'merge', until: text('until') ?? '' }),
    );
    const now = await session.look({ kind: 'act', pulls });
    requireHeadsAsShown(session, now);
    const warnings = pulls.flatMap((pull) => ownerChangeRequest(now, pull) ?? []);
    return { ...plan, writes: [...(await recordBranchRule(session, loop, issue)), ...plan.writes], warnings };
  }),
};
