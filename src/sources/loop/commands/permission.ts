/** Whether the one who runs a merge or a deploy may. */
import { isRefusal } from '../../../model/plan.ts';
import { authorise, sharedLogins, type Wish } from '../rules/authority.ts';
import { coordinationIssue, type Loop } from '../rules/board.ts';
import { asOwner } from '../rules/task-plans.ts';
import { comment, type Write } from '../rules/writes.ts';
import { refused, type Session } from './session.ts';

/** Where a team uses an owner's login, authorship proves nothing, and only a person at a terminal does. */
export async function checkSharedLogin(session: Session, loop: Loop, wish: Wish): Promise<void> {
  const own = wish.team ? await session.ownerLogin(loop) : null;
  const login = own ?? sharedLogins(loop)[0];
  if (!login || session.job.confirmedAtTerminal || session.job.dryRun) return;
  throw refused(
    `A team posts from the owner's login (${login}), so an "Owner:" comment proves nothing. The ${wish.step} must be confirmed at a terminal, without --yes.`,
  );
}

export const isOwnerInPerson = async (session: Session, loop: Loop, wish: Wish): Promise<boolean> =>
  wish.team === null && (await session.ownerLogin(loop)) !== null;

/** What must be posted first: nothing if it is allowed already, or the decision that the owner has just confirmed. */
export async function permit(session: Session, loop: Loop, wish: Wish, decision: string): Promise<Write[]> {
  await checkSharedLogin(session, loop, wish);
  const authority = authorise(loop, wish);
  if (!isRefusal(authority)) return [];
  if (!(await isOwnerInPerson(session, loop, wish))) throw refused(authority.refusal);
  session.requireCertainty();
  const [first] = wish.pulls;
  const place = coordinationIssue(loop.board) ?? (first ? { number: first } : session.coordination(loop));
  return [comment(place, asOwner(decision))];
}
