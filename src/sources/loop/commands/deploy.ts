import { rmSync } from 'node:fs';
import { FreshFiles } from '../../../files/fresh.ts';
import type { Outcome } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { throwIfRefused } from '../../../model/plan.ts';
import { listSome, oneLine } from '../../../model/text.ts';
import type { Item } from '../forge/forge.ts';
import { CONFIG_FILE } from '../paths.ts';
import { judgeRelease, type ReleaseRequest } from '../rules/authority/verdict.ts';
import { formatNumbers, type Loop } from '../rules/board.ts';
import { checksOn, describeChecks } from '../rules/checks.ts';
import { formatStatus } from '../rules/comments.ts';
import { ABORTED, describeDirect, lastRelease, releaseContext, undeployedPulls } from '../rules/releases.ts';
import { checkHold, checkStops } from '../rules/stops.ts';
import { reportOfTree } from '../rules/train-reports.ts';
import { checkReadable } from '../rules/unreadable.ts';
import { comment, describeWrite } from '../rules/writes.ts';
import { isCertified, requireTip, writeRecord } from './checkout.ts';
import { type CloneRun, withCloneLock } from './clone-lock.ts';
import { localTrains } from './local-records.ts';
import { isOwnerInPerson, requireAuthority, requirePermission } from './permission.ts';
import { pendingPath, publish, type ReleaseContents, releaseContentsOf } from './release-report.ts';
import { runConfigured } from './run-command.ts';
import type { LoopSession } from './session.ts';

interface DeployInputs {
  exception?: string;
  again?: boolean;
}

export async function deploy(session: LoopSession, inputs: DeployInputs): Promise<Outcome> {
  const { config } = session;
  if (!config.deployCommand)
    throw new SwarmError('usage', `There is nothing to run: set deploy_command in ${CONFIG_FILE}.`);
  return withCloneLock(session, async (run) => {
    const loop = await session.readBoardOrRefuse();
    const commit = requireTip(session, loop.board.tip);
    const unfinished = await finishEarlier(session, run, loop, commit, inputs.again);
    if (unfinished) return unfinished;
    throwIfRefused(checkReadable(loop, undeployedPulls(loop) ?? []));
    return deployRelease(session, run, await releaseContentsOf(session, run.checkout.git, loop, commit), inputs);
  });
}

async function deployRelease(
  session: LoopSession,
  run: CloneRun,
  contents: ReleaseContents,
  inputs: DeployInputs,
): Promise<Outcome> {
  const { job, config } = session;
  const { commit, direct } = contents;
  const team = session.actingTeam();
  const context = releaseContext(config.branch, commit);
  const pulls = contents.pulls.map(({ number }) => number);
  const loop = await session.readBoardOrRefuse(pulls);
  const issue = session.coordination(loop);
  throwIfRefused(checkStops(loop, pulls) ?? checkHold(loop) ?? checkReadable(loop, pulls));
  const tree = await run.checkout.git.treeOf(commit);
  const warnings = direct.length > 0 ? [`${context} has ${describeDirect(direct)}.`] : [];
  const checks = checksOn(loop.board, commit);
  if (checks.state === 'failed') warnings.push(`The checks of ${context} ${describeChecks(checks)}.`);
  const isByOwner = await isOwnerInPerson(session, loop);
  const trains = localTrains(session);
  const asked: ReleaseRequest = { step: 'deploy', team, pulls, commit, direct, trains, isByOwner };
  const allowed = await requireDeployAllowed(session, loop, asked, { commit, tree }, inputs.exception);
  if (job.dryRun) {
    const steps = [`run in a temporary worktree: ${config.deployCommand}`, `#${issue.number}: the report`];
    const summary = `${context} (${formatNumbers(pulls) || 'no pull requests'}) would be deployed`;
    return { summary, diff: [...allowed.decision.map(describeWrite), ...steps].join('\n'), warnings };
  }

  session.checkBasis();
  if (allowed.decision.length > 0) await confirmDirect(session, commit, direct);
  await session.write(allowed.decision);
  const { folder } = await run.worktree(commit);
  requireAuthority(await session.readBoardOrRefuse(pulls), allowed.request);
  session.checkCancelled();
  await runDeployCommand(session, run, issue, { folder, commit, tree });
  const lines = reportLines(contents, allowed.evidence);
  const body = formatStatus({ team: session.nameOf(team), status: 'deployed', context, lines });
  writeRecord(pendingPath(run), `${commit} done\n${body}`);
  job.record(`Deployed ${context}`);
  const report = await publish(session, run, issue, body, contents);
  const summary = `Deployed ${context}${pulls.length > 0 ? ` with ${formatNumbers(pulls)}` : ''}`;
  return { summary, warnings, data: { commit, tree, pulls, direct, report } };
}

const reportLines = ({ previous, pulls, issues, direct }: ReleaseContents, evidence: string) => [
  `Previous: ${previous?.commit.slice(0, 7) ?? 'unknown'}. Gate: ${evidence}.`,
  `Included PRs: ${formatNumbers(pulls) || 'none'}. Issues: ${formatNumbers(issues) || 'none'}.`,
  ...(direct.length > 0 ? [`From no pull request: ${listSome(direct, 20)}.`] : []),
];

/** Throws unless it succeeded, after posting that it failed. */
async function runDeployCommand(
  session: LoopSession,
  run: CloneRun,
  issue: Item,
  { folder, commit, tree }: Record<'folder' | 'commit' | 'tree', string>,
): Promise<void> {
  const { job, config } = session;
  const context = releaseContext(config.branch, commit);
  job.progress(`Deploying ${context}: ${config.deployCommand}`);
  writeRecord(pendingPath(run), `${commit} started\n`);
  const failure = await runConfigured(session, 'deploy', folder, { TEAM_LOOP_COMMIT: commit, TEAM_LOOP_TREE: tree });
  if (failure) {
    job.record(`The deploy of ${context} ${failure}`);
    rmSync(pendingPath(run));
    const body = formatStatus({
      team: session.nameOf(session.actingTeam()),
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
}

/**
 * Asks about commits from no pull request, which are found only after the first prompt. The dashboard cannot ask
 * twice, so it refuses, and its next prompt names them.
 */
async function confirmDirect({ job, boardCache, config }: LoopSession, tip: string, commits: string[]): Promise<void> {
  if (commits.length === 0 || !job.confirmedAtTerminal || boardCache.direct?.tip === tip) return;
  boardCache.direct = { tip, commits };
  const finding = `${config.branch} also has ${describeDirect(commits)}.`;
  if (!job.ask) throw new SwarmError('refused', `${finding} Nothing was deployed; deploy again to include that.`);
  if (!(await job.ask(finding))) throw new SwarmError('refused', 'Not confirmed. Nothing was deployed.');
}

/** A deploy that ran is never run again by accident: its report is finished instead. */
async function finishEarlier(
  session: LoopSession,
  run: CloneRun,
  loop: Loop,
  commit: string,
  again = false,
): Promise<Outcome | null> {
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
    const contents = await releaseContentsOf(session, run.checkout.git, before, earlier);
    const report = await publish(session, run, session.coordination(loop), body, contents, posted);
    return {
      summary,
      data: { commit: earlier, report },
      warnings: earlier === commit ? [] : [`${config.branch} has moved since; deploy again for that.`],
    };
  }
  if (again) return null;
  if (earlier)
    throw new SwarmError(
      'refused',
      `A deploy of ${earlier.slice(0, 7)} was cut short, and how far it got is unknown. Check, then add --again.`,
    );
  if (last && commit.startsWith(last.commit)) {
    throw new SwarmError(
      'refused',
      `${releaseContext(config.branch, commit)} is already deployed (${last.report.url}). Add --again to repeat it.`,
    );
  }
  return null;
}

/** A deploy needs authority and evidence that its tree passed the gate. The owner's exception stands for both. */
async function requireDeployAllowed(
  session: LoopSession,
  loop: Loop,
  request: ReleaseRequest,
  { commit, tree }: { commit: string; tree: string },
  exceptionReason: string | undefined,
) {
  const { branch } = loop.config;
  const order = `deploy ${branch} @ ${commit.slice(0, 12)}`;
  const report = request.isByOwner ? reportOfTree(loop, tree) : undefined;
  const certificate = isCertified(session, tree) && `certificate for tree ${tree.slice(0, 7)}`;
  const evidence = certificate || (report && `tree ${tree.slice(0, 7)} passed in ${report.team}'s ${report.name}`);
  if (evidence) return { evidence, request, decision: await requirePermission(session, loop, request, `${order}.`) };

  const exception = { ...request, needsException: true };
  const reason = request.isByOwner && exceptionReason;
  if (!reason && !judgeRelease(loop, exception).allowed) {
    throw new SwarmError(
      'refused',
      `Tree ${tree.slice(0, 7)} of ${branch} has no certificate in this clone. Run the gate on it, or have the owner deploy with --exception REASON. A team that has the certificate may deploy once the owner comments "Owner: ${order}".`,
    );
  }
  const decision = await requirePermission(
    session,
    loop,
    exception,
    `${order} without a certificate: ${oneLine(reason || '')}`,
  );
  return { evidence: "none, by the owner's exception", request: exception, decision };
}
