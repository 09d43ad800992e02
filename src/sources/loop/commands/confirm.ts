/** Posts the exact decision that an inbox item offered. */
import type { Outcome } from '../../../model/action.ts';
import { refused } from '../refusals.ts';
import { clarificationsOf } from '../rules/authority/clarifications.ts';
import { decisionSentence } from '../rules/authority/decisions.ts';
import { coordinationIssue } from '../rules/board.ts';
import { asOwner } from '../rules/task-plans.ts';
import { comment } from '../rules/writes.ts';
import { confirmationOf } from '../view/evidence.ts';
import { recordBranchRule } from './branch-protection.ts';
import type { Session } from './session.ts';

export async function confirm(session: Session, id?: string, shown?: string): Promise<Outcome> {
  session.requireExplicitOwner();
  const loop = await session.readBoard({ kind: 'show' });
  await session.requireOwner(loop);
  const found = clarificationsOf(loop).find((each) => each.id === id);
  if (!found || confirmationOf(loop, found).revision !== shown)
    throw refused('That changed while you were deciding. Nothing was posted; look again.');
  const issue = coordinationIssue(loop.board);
  const place = issue ?? { number: found.statements[0]?.comment.item ?? 0 };
  const sentences = found.decisions.map((decision) => decisionSentence(loop.config, decision));
  const rule = issue ? await recordBranchRule(session, loop, issue) : [];
  return session.apply({
    summary: `Confirmed: ${sentences.join('; ')}`,
    writes: [...rule, ...sentences.map((sentence) => comment(place, asOwner(sentence)))],
  });
}
