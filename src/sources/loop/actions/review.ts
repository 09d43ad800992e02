/** Reading a pull request's diff, and reviewing it. */

import type { Outcome } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { refuse } from '../../../model/plan.ts';
import { listSome } from '../../../model/text.ts';
import { toIso } from '../../../model/time.ts';
import { flag, optional, text } from '../../inputs.ts';
import { DIFF, diffOutcome } from '../../shared/actions/diff-action.ts';
import type { LoopSession } from '../commands/session.ts';
import { hasLabel, type Loop, pullNumbered } from '../rules/board.ts';
import { formatStatus } from '../rules/comments.ts';
import { verdictOf } from '../rules/review-verdict.ts';
import { checkReviewed, isIndependent, reviewsOf } from '../rules/reviews.ts';
import { comment, label, unlabel } from '../rules/writes.ts';
import { detailsOf, isPullTask } from '../view/details.ts';
import { ACTING_TEAM, loopCommand, loopHandler, withEvidence } from './define.ts';

const ONLY_PULLS = 'Only a pull request has a diff.';

/** The diff comes from the forge, so it needs no clone and writes nothing. */
export const diff = loopHandler(DIFF, {
  offer: (details, { task }) =>
    task && isPullTask(details, task) ? { effect: `Show the changes in #${task.id}.`, basis: [] } : refuse(ONLY_PULLS),
  async run(session, _inputs, { task, view }) {
    const details = detailsOf(view);
    if (!task || !details || !isPullTask(details, task)) throw new SwarmError('refused', ONLY_PULLS);
    const changes = await (await session.forge()).pullDiff(Number(task.id));
    const data = { certain: true, shown: `#${task.id}`, choices: [] };
    return { ...diffOutcome(`The changes in #${task.id}`, changes), data };
  },
});

export const review = loopHandler(
  {
    ...loopCommand('review', "Record a review of a pull request's current head", '41 --team b --findings "None"'),
    target: 'task',
    inputs: {
      team: ACTING_TEAM,
      findings: optional(text('what the reviewer found', { ask: true })),
      changes: flag('ask for changes in place of approving'),
      head: optional(text('the commit that was reviewed; refused if the pull request has moved on')),
    },
  },
  {
    move: 'review',
    offer: (details, { task: { id } }) =>
      withEvidence(details, [Number(id)], `Approve the current head of #${id} and label it ready-for-owner.`),
    run: postReview,
  },
);

/** With no team named, the token must be an owner's. */
async function requireReviewer(session: LoopSession, loop: Loop): Promise<void> {
  if (session.actingTeam()) return;
  if (!(await session.ownerLogin(loop))) session.requireTeam();
  session.requirePerson();
}

export async function postReview(
  session: LoopSession,
  inputs: { findings?: string; changes?: boolean; head?: string },
): Promise<Outcome> {
  const { job, config } = session;
  const team = session.nameOf(session.actingTeam());
  const { loop, item } = await session.readTarget('review', { kind: 'act', pulls: [Number(job.target)] });
  await requireReviewer(session, loop);

  const { head = '', files = [] } = pullNumbered(loop.board, item.number) ?? {};
  const seen = inputs.head?.trim().toLowerCase();
  if (!head.startsWith(seen ?? ''))
    throw new SwarmError('refused', `The head of #${item.number} has moved to ${head.slice(0, 7)}. Review that.`);
  const risky = (await import('../rules/risk.ts')).riskyAmong(config, files);
  const author = (await session.tokenLogin()) ?? 'an app';
  const verdict = {
    author,
    team,
    commit: head,
    approves: !inputs.changes,
    at: toIso(loop.now),
    findings: '',
  };
  if (verdict.approves && risky.length > 0 && !isIndependent(loop, item, verdict)) {
    throw new SwarmError(
      'refused',
      `#${item.number} touches risk paths (${listSome(risky)}), so it needs an independent review: the other team's or the owner's.`,
    );
  }

  const lines = [
    `Verdict: ${verdict.approves ? 'approved' : 'changes requested'}.`,
    `Findings: ${inputs.findings ?? 'none.'}`,
    ...(risky.length > 0 ? [`Risk paths: ${listSome(risky)}`] : []),
  ];
  const report = { status: 'review-approved', team, context: `PR #${item.number} @ ${head.slice(0, 7)}`, lines };
  if (verdictOf(report) === 'unreadable')
    throw new SwarmError(
      'refused',
      'The findings read as another verdict. Reword them or, to ask for changes, add --changes.',
    );
  const body = formatStatus(report);
  const lack = checkReviewed(loop, item, head, risky, [...reviewsOf(loop, item.number), verdict]);
  const { number: subject } = item;
  if (!verdict.approves) {
    const writes = [comment(item, body), ...unlabel(item, 'ready-for-owner')];
    return session.apply({ summary: `Asked for changes to #${subject}`, writes, subject, warnings: [] });
  }
  const summary = `Approved #${subject} at ${head.slice(0, 7)}`;
  const warnings = [lack?.refusal ?? []].flat();
  const isReady = !lack && !hasLabel(item, 'blocked');
  const writes = [comment(item, body), ...(isReady ? label : unlabel)(item, 'ready-for-owner')];
  return session.apply({
    summary: isReady ? `${summary}; it is ready for the owner` : summary,
    writes,
    subject,
    warnings,
  });
}
