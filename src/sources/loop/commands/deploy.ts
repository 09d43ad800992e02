import { rmSync } from 'node:fs';
import { FreshFiles } from '../../../files/fresh.ts';
import { type Outcome, textInput } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { listSome, oneLine } from '../../../model/text.ts';
import { CONFIG_FILE } from '../paths.ts';
import { describeDirect, judge, type ReleaseRequest } from '../rules/authority/verdict.ts';
import { hashes, type Loop } from '../rules/board.ts';
import { checksOn, describeChecks } from '../rules/checks.ts';
import { formatStatus } from '../rules/comments.ts';
import { ABORTED, lastRelease, releaseContext, undeployedPulls } from '../rules/releases.ts';
import { checkHold, checkStops } from '../rules/stops.ts';
import { reportOfTree } from '../rules/train-reports.ts';
import { comment, describeWrite } from '../rules/writes.ts';
import { isCertified, requireTip, writeRecord } from './checkout.ts';
import { exclusively, type Run } from './hold.ts';
import { localTrains } from './local-records.ts';
import { isOwnerInPerson, permit, requireAuthority, requireEvidenceUnchanged } from './permission.ts';
import { pendingPath, publish, shipmentOf } from './release-report.ts';
import { runConfigured } from './run-command.ts';
import { obey, refused, type Session } from './session.ts';

export async function deploy(session: Session): Promise<Outcome> {
  const { job, config } = session;
  const team = session.actingTeam();
  if (!config.deployCommand)
    throw new SwarmError('usage', `There is nothing to run: set deploy_command in ${CONFIG_FILE}.`);
  return exclusively(session, async (run) => {
    const { git } = run.checkout;
    const first = await session.lookOrFreeze();
    const issue = session.coordination(first);
    const commit = requireTip(session, first.board.tip);
    const context = releaseContext(config.branch, commit);
    const unfinished = await finishEarlier(session, run, first, commit);
    if (unfinished) return unfinished;
    if ((textInput(job.inputs, 'commit') ?? commit) !== commit)
      throw refused(`${config.branch} has moved to ${commit.slice(0, 7)} since you looked. Nothing was deployed.`);

    const shipment = await shipmentOf(session, git, first, commit);
    const pulls = shipment.pulls.map(({ number }) => number);
    const loop = await session.lookOrFreeze(pulls);
    obey(checkStops(loop, pulls) ?? checkHold(loop));
    const tree = await git.treeOf(commit);
    const { direct } = shipment;
    const warnings = direct.length > 0 ? [`${context} has ${describeDirect(direct)}.`] : [];
    const checks = checksOn(loop.board, commit);
    if (checks.state === 'failed') warnings.push(`The checks of ${context} ${describeChecks(checks)}.`);
    const isByOwner = await isOwnerInPerson(session, loop);
    if (isByOwner) requireEvidenceUnchanged(session, loop, undeployedPulls(loop) ?? []);
    const asked: ReleaseRequest = {
      step: 'deploy',
      team,
      pulls,
      commit,
      direct,
      trains: localTrains(session),
      isByOwner,
    };
    const { evidence, decision, request } = await clearance(session, loop, asked, commit, tree);
    if (job.dryRun) {
      const diff = [
        ...decision.map(describeWrite),
        `run in a temporary worktree: ${config.deployCommand}`,
        `#${issue.number}: the report`,
      ];
      return {
        summary: `${context} (${hashes(pulls) || 'no pull requests'}) would be deployed`,
        diff: diff.join('\n'),
        warnings,
      };
    }

    if (decision.length > 0) await confirmDirect(session, commit, direct);
    await session.write(decision);
    const { folder } = await run.worktree(commit);
    requireAuthority(await session.lookOrFreeze(pulls), request);
    session.checkCancelled();
    job.progress(`Deploying ${context}: ${config.deployCommand}`);
    writeRecord(pendingPath(run), `${commit} started\n`);
    const failure = await runConfigured(session, 'deploy', folder, { TEAM_LOOP_COMMIT: commit, TEAM_LOOP_TREE: tree });
    const header = { team: session.nameOf(team) };
    if (failure) {
      job.record(`The deploy of ${context} ${failure}`);
      rmSync(pendingPath(run));
      const body = formatStatus({
        ...header,
        status: 'blocked',
        context: `${ABORTED}: ${context}`,
        lines: [`The deploy command ${failure}.`],
      });
      const unposted = await session.write([comment(issue, body)]).then(
        () => '',
        (error) => ` That could not be posted: ${messageOf(error)}`,
      );
      throw new SwarmError('failed', `The deploy of ${context} ${failure}. Check what state it left.${unposted}`);
    }
    const lines = [
      `Previous: ${shipment.previous?.commit.slice(0, 7) ?? 'unknown'}. Gate: ${evidence}.`,
      `Included PRs: ${hashes(pulls) || 'none'}. Issues: ${hashes(shipment.issues) || 'none'}.`,
      ...(direct.length > 0 ? [`From no pull request: ${listSome(direct, 20)}.`] : []),
    ];
    const body = formatStatus({ ...header, status: 'deployed', context, lines });
    writeRecord(pendingPath(run), `${commit} done\n${body}`);
    job.record(`Deployed ${context}`);
    const report = await publish(session, run, issue, body, shipment);
    return {
      summary: `Deployed ${context}${pulls.length > 0 ? ` with ${hashes(pulls)}` : ''}`,
      warnings,
      data: { commit, tree, pulls, direct, report },
    };
  });
}

/** The first prompt comes before git is asked. The dashboard cannot ask a second time, so its next prompt names them. */
async function confirmDirect({ job, feed, config }: Session, tip: string, commits: string[]): Promise<void> {
  if (commits.length === 0 || !job.confirmedAtTerminal || feed.direct?.tip === tip) return;
  feed.direct = { tip, commits };
  const finding = `${config.branch} also has ${describeDirect(commits)}.`;
  if (!job.ask) throw refused(`${finding} Nothing was deployed; deploy again to include that.`);
  if (!(await job.ask(finding))) throw refused('Not confirmed. Nothing was deployed.');
}

/** A deploy that ran is never run again by accident: its report is finished instead. */
async function finishEarlier(session: Session, run: Run, loop: Loop, commit: string): Promise<Outcome | null> {
  const { config, job } = session;
  const [, earlier, state, body = ''] =
    /^(\w+) (\w+)\n(.*)$/s.exec(new FreshFiles().text(pendingPath(run)) ?? '') ?? [];
  const last = lastRelease(loop.board.comments, config.branch);
  if (earlier && state === 'done') {
    const summary = `Finished the report of ${releaseContext(config.branch, earlier)}, which was already deployed`;
    if (job.dryRun) return { summary, diff: body };
    const posted = last?.report.body.trim() === body ? last.report : undefined;
    const before = {
      ...loop,
      board: { ...loop.board, comments: loop.board.comments.filter(({ id }) => id !== posted?.id) },
    };
    const shipment = await shipmentOf(session, run.checkout.git, before, earlier);
    const report = await publish(session, run, session.coordination(loop), body, shipment, posted);
    return {
      summary,
      data: { commit: earlier, report },
      warnings: earlier === commit ? [] : [`${config.branch} has moved since; deploy again for that.`],
    };
  }
  if (job.inputs.again === true) return null;
  if (earlier)
    throw refused(
      `A deploy of ${earlier.slice(0, 7)} was cut short, and how far it got is unknown. Check, then add --again.`,
    );
  if (last && commit.startsWith(last.commit)) {
    throw refused(
      `${releaseContext(config.branch, commit)} is already deployed (${last.report.url}). Add --again to repeat it.`,
    );
  }
  return null;
}

/** Evidence that the tree passed the gate, and authority; or else the owner's exception, which stands for both. */
async function clearance(session: Session, loop: Loop, request: ReleaseRequest, commit: string, tree: string) {
  const { branch } = loop.config;
  const order = `deploy ${branch} @ ${commit.slice(0, 12)}`;
  const report = request.isByOwner ? reportOfTree(loop, tree) : undefined;
  const certificate = isCertified(session, tree) && `certificate for tree ${tree.slice(0, 7)}`;
  const evidence = certificate || (report && `tree ${tree.slice(0, 7)} passed in ${report.team}'s ${report.name}`);
  if (evidence) return { evidence, request, decision: await permit(session, loop, request, `${order}.`) };

  const exception = { ...request, needsException: true };
  const reason = request.isByOwner && textInput(session.job.inputs, 'exception');
  if (!reason && !judge(loop, exception).allowed) {
    throw refused(
      `Tree ${tree.slice(0, 7)} of ${branch} has no certificate in this clone. Run the gate on it, or have the owner deploy with --exception REASON. A team that has the certificate may deploy once the owner comments "Owner: ${order}".`,
    );
  }
  const decision = await permit(session, loop, exception, `${order} without a certificate: ${oneLine(reason || '')}`);
  return { evidence: "none, by the owner's exception", request: exception, decision };
}
