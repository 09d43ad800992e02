/** Whether the one who runs a merge or a deploy may. */

import { SwarmError } from '../../../model/errors.ts';
import { type DenialCause, judgeRelease, type ReleaseRequest } from '../rules/authority/verdict.ts';
import { coordinationIssue, isOwnerLogin, type Loop } from '../rules/board.ts';
import { asOwner } from '../rules/comments.ts';
import { sharedLogins } from '../rules/states.ts';
import { comment, type ForgeWrite } from '../rules/writes.ts';
import type { LoopSession } from './session.ts';

/** Where a team uses an owner's login, authorship proves nothing, and only a person at a terminal does. */
async function checkSharedLogin(session: LoopSession, loop: Loop, { team, step }: ReleaseRequest): Promise<void> {
  const own = team ? await session.tokenLogin() : null;
  const login = own && isOwnerLogin(loop, own) ? own : sharedLogins(loop)[0];
  if (!login || session.job.confirmedAtTerminal || session.job.dryRun) return;
  throw new SwarmError(
    'refused',
    `A team posts from the owner's login (${login}), so an "Owner:" comment proves nothing. The ${step} must be confirmed at a terminal, without --yes.`,
  );
}

export const isOwnerInPerson = async (session: LoopSession, loop: Loop): Promise<boolean> =>
  session.actingTeam() === null && (await session.ownerLogin(loop)) !== null;

/** A freeze, a pause and a request for changes stop the owner too, who must end them first with their own commands. */
const BINDS_THE_OWNER: readonly DenialCause[] = ['stopped', 'changes-requested'];

/** What must be posted first: nothing if it is allowed already, or the decision that the owner has just confirmed. */
export async function requirePermission(session: LoopSession, loop: Loop, request: ReleaseRequest, decision: string) {
  await checkSharedLogin(session, loop, request);
  const verdict = judgeRelease(loop, request);
  if (verdict.allowed) {
    // Only the owner may pass a later head or failed checks, and a script with the owner's token is not yet the owner.
    if (!judgeRelease(loop, { ...request, isByOwner: false }).allowed) {
      session.requirePerson();
      session.requireExplicitOwner('This goes beyond what a team may do.');
    }
    return [];
  }
  if (!request.isByOwner || BINDS_THE_OWNER.includes(verdict.cause)) throw new SwarmError('refused', verdict.reason);
  session.requirePerson();
  session.requireExplicitOwner();
  const [first] = request.pulls;
  const place = coordinationIssue(loop.board) ?? (first ? { number: first } : session.coordination(loop));
  return [comment(place, asOwner(decision))] satisfies ForgeWrite[];
}

/** The comments that allow it now. Throws the reason if none do. */
export function requireAuthority(loop: Loop, request: ReleaseRequest) {
  const verdict = judgeRelease(loop, request);
  if (!verdict.allowed) throw new SwarmError('refused', verdict.reason);
  return verdict.decisions;
}
