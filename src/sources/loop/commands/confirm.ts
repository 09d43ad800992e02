/** Posts the exact decision that an inbox item offered. */
import { type Outcome, textInput } from '../../../model/action.ts';
import { clarificationsOf } from '../rules/authority/clarifications.ts';
import { decisionSentence } from '../rules/authority/decisions.ts';
import { coordinationIssue } from '../rules/board.ts';
import { asOwner } from '../rules/task-plans.ts';
import { comment } from '../rules/writes.ts';
import { confirmationOf } from '../view/evidence.ts';
import { recordBranchRule } from './branch-protection.ts';
import { refused, type Session } from './session.ts';

export async function confirm(session: Session): Promise<Outcome> {
  const [id, shown] = ['id', 'shown'].map((name) => textInput(session.job.inputs, name));
  session.requireCertainty();
  const loop = await session.look({ kind: 'show' });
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
