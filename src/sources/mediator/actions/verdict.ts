/** The owner's verdict on a finished result. swarmtop merges a result of its own run. The plugin's scheduler is given the verdict on its. */
import type { Offer } from '../../../model/action.ts';
import { refuse } from '../../../model/plan.ts';
import type { View } from '../../../model/snapshot.ts';
import { oneLine } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { optional, text } from '../../inputs.ts';
import { commitTeamPlan, type MediatorJob } from '../changes/commit-plan.ts';
import { logEdit } from '../changes/plan-context.ts';
import { COMMAND, schedulerNotice } from '../changes/scheduler-line.ts';
import { parseCandidate } from '../formats/candidate-file.ts';
import type { MediatorSource } from '../source.ts';
import { detailsOf } from '../view/details.ts';
import { CANDIDATE_SUBJECT, type VerdictWord } from '../vocabulary.ts';

const NO_RESULT = 'No result waits.';
const common = { target: 'source', confirm: true, who: 'person', isTypedToAgent: true, judgesWork: true } as const;

export const accept = defineHandler(
  {
    ...common,
    name: 'accept',
    command: 'candidate accept',
    key: 'M',
    label: 'accept result',
    help: "Accept the agent team's result, which is then merged into your branch",
    example: 'candidate accept --yes',
    inputs: {},
  },
  {
    offer: ({ view }) => offerVerdict(view, 'accept'),
    run: (job, source: MediatorSource) => giveVerdict(job, source, 'accept'),
  },
);

export const reject = defineHandler(
  {
    ...common,
    name: 'reject',
    command: 'candidate reject',
    key: 'X',
    label: 'reject result',
    help: "Reject the agent team's result, so that it is not merged",
    example: 'candidate reject --note "The totals are wrong" --yes',
    inputs: { note: optional(text('why it is rejected', { ask: true })) },
  },
  {
    offer: ({ view }) => offerVerdict(view, 'reject'),
    run: (job, source: MediatorSource) => giveVerdict(job, source, 'reject', job.inputs.note),
  },
);

function offerVerdict(view: View, verdict: VerdictWord): Offer {
  const { candidate, run } = detailsOf(view);
  if (!candidate) return refuse(NO_RESULT);
  const [verb, ofScheduler, ofRun] =
    verdict === 'accept'
      ? [
          'Accept',
          'The scheduler then applies it to the project.',
          `Its commit ${run?.result?.slice(0, 8)} is merged into ${run?.target}${run?.wasRejected ? ', with the work of the result that you rejected' : ''}.`,
        ]
      : ['Reject', "The scheduler then discards the run's workspaces.", `Its work stays on ${run?.branch}.`];
  const deleted = verdict === 'accept' ? candidate.deleted : [];
  const alsoGone = deleted.length > 0 ? ` The worktrees go, with what git ignores there: ${deleted.join('; ')}.` : '';
  const effect = `${verb} the result of ${view.source.name} (quality ${candidate.quality}). ${run?.result ? ofRun + alsoGone : ofScheduler}`;
  return { effect, basis: [candidate.revision, effect] };
}

async function giveVerdict(job: MediatorJob, source: MediatorSource, verdict: VerdictWord, note?: string) {
  if (source.team.run?.result) {
    const { acceptRun, rejectRun } = await import('../run/result.ts');
    return verdict === 'accept' ? acceptRun(job, source) : rejectRun(job, source, note);
  }
  return commitTeamPlan(job, source, (context) => {
    const { files, team, view } = context;
    // Reading the file under the lock refuses one that has gone bad, and makes the commit check it again.
    const revision = files.parse(team.layout.candidate, parseCandidate) && team.candidate?.revision;
    if (!revision) return refuse(NO_RESULT);
    return {
      summary: `${verdict === 'accept' ? 'Accepted' : 'Rejected'} the result of ${view.source.name}`,
      subject: CANDIDATE_SUBJECT,
      edits: [logEdit(context, { action: 'owner_verdict', subject: verdict, fields: { result: revision }, note })],
      data: { verdict, note },
      tell: schedulerNotice(oneLine(`${COMMAND} ${verdict} ${note ?? ''}`)),
      final: 'the scheduler may have it already; until it acts, the other verdict replaces this one',
    };
  });
}
