import { type Outcome, textInput } from '../../../model/action.ts';
import { listSome } from '../../../model/text.ts';
import { toIso } from '../../../model/time.ts';
import { orElse } from '../forge/forge.ts';
import { has, pullNumbered } from '../rules/board.ts';
import { formatStatus } from '../rules/comments.ts';
import { obstacleTo } from '../rules/moves.ts';
import { checkReviewed, isIndependent, reviewsOf } from '../rules/reviews.ts';
import { riskyAmong } from '../rules/risk.ts';
import { stateOf } from '../rules/states.ts';
import { comment, label, unlabel } from '../rules/writes.ts';
import { refused, type Session } from './session.ts';

export async function review(session: Session, findings = textInput(session.job.inputs, 'findings')): Promise<Outcome> {
  const { job, config } = session;
  const acting = session.actingTeam();
  const team = session.nameOf(acting);
  const loop = await session.look({ kind: 'act', pulls: [Number(job.target)] });
  const item = await session.item(Number(job.target));
  const obstacle = obstacleTo('review', item.number, item.isPull, stateOf(config, item));
  if (obstacle) throw refused(obstacle);
  if (!acting && !(await session.ownerLogin(loop))) session.requireTeam();

  const forge = await session.forge();
  const { head = '', files = [] } = pullNumbered(loop.board, item.number) ?? {};
  const seen = textInput(job.inputs, 'head')?.trim().toLowerCase();
  if (seen && !head.startsWith(seen))
    throw refused(`The head of #${item.number} has moved to ${head.slice(0, 7)}. Review that.`);
  const risky = riskyAmong(config, files);
  const author = await forge.me().catch(orElse('an app', 403));
  const verdict = {
    author,
    team,
    commit: head,
    approves: job.inputs.changes !== true,
    at: toIso(loop.now),
    findings: '',
  };
  if (verdict.approves && risky.length > 0 && !isIndependent(loop, item, verdict)) {
    throw refused(
      `#${item.number} touches risk paths (${listSome(risky)}), so it needs an independent review: the other team's or the owner's.`,
    );
  }

  const lines = [
    `Verdict: ${verdict.approves ? 'approved' : 'changes requested'}.`,
    `Findings: ${findings ?? 'none.'}`,
    ...(risky.length > 0 ? [`Risk paths: ${listSome(risky)}`] : []),
  ];
  const body = formatStatus({
    status: 'review-approved',
    team,
    context: `PR #${item.number} @ ${head.slice(0, 7)}`,
    lines,
  });
  const lack = checkReviewed(loop, item, head, risky, [...reviewsOf(loop, item.number), verdict]);
  const isComplete = !lack && !has(item, 'blocked');
  return session.apply({
    summary: verdict.approves
      ? `Approved #${item.number} at ${head.slice(0, 7)}${isComplete ? '; it is ready for the owner' : ''}`
      : `Asked for changes to #${item.number}`,
    writes: [comment(item, body), ...(isComplete ? label(item, 'ready-for-owner') : unlabel(item, 'ready-for-owner'))],
    subject: item.number,
    warnings: verdict.approves && lack ? [lack.refusal] : [],
  });
}
