import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { FreshFiles } from '../../../files/fresh.ts';
import { type Outcome, textInput } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { oneLine } from '../../../model/text.ts';
import { DAY } from '../../../model/time.ts';
import type { Git } from '../../../programs/git.ts';
import type { Comment, Item } from '../forge/forge.ts';
import { inBatches } from '../forge/load-board.ts';
import { CONFIG_FILE } from '../paths.ts';
import { releaseDecision, type Wish } from '../rules/authority.ts';
import { closedBy, has, hashes, type Loop } from '../rules/board.ts';
import { formatStatus } from '../rules/comments.ts';
import { utcSeconds } from '../rules/mandates.ts';
import { ABORTED, lastRelease, MARKED_FAILED, type Release, releaseContext } from '../rules/releases.ts';
import { checkHold, checkStops } from '../rules/stops.ts';
import { asOwner } from '../rules/task-plans.ts';
import { comment, describeWrite, label, type Write } from '../rules/writes.ts';
import { branchAt, fetchCommits, isCertified, requireTip, writeRecord } from './checkout.ts';
import { exclusively, type Run } from './hold.ts';
import { localTrains } from './local-records.ts';
import { checkSharedLogin, isOwnerInPerson, permit } from './permission.ts';
import { runConfigured } from './run-command.ts';
import { obey, refused, type Session } from './session.ts';

/** How far back the first release looks for its pull requests. */
const FIRST_RELEASE_DAYS = 30;

interface Shipment {
  commit: string;
  previous: Release | undefined;
  pulls: Item[];
  issues: Item[];
}

/** Holds `<commit> started` while the command runs, then the report until it is posted. */
const pendingPath = ({ checkout }: Run) => join(checkout.stateFolder, 'deploy');

export async function deploy(session: Session): Promise<Outcome> {
  const { job, config } = session;
  const team = session.actingTeam();
  if (!config.deployCommand)
    throw new SwarmError('usage', `There is nothing to run: set deploy_command in ${CONFIG_FILE}.`);
  return exclusively(session, async (run) => {
    const { git } = run.checkout;
    const loop = await session.lookOrFreeze();
    const issue = session.coordination(loop);
    const commit = requireTip(session, loop.board.tip);
    const context = releaseContext(config.branch, commit);
    const unfinished = await finishEarlier(session, run, loop, commit);
    if (unfinished) return unfinished;
    if ((textInput(job.inputs, 'commit') ?? commit) !== commit)
      throw refused(`${config.branch} has moved to ${commit.slice(0, 7)} since you looked. Nothing was deployed.`);

    const shipment = await shipmentOf(session, git, loop, commit);
    const pulls = shipment.pulls.map(({ number }) => number);
    obey(checkStops(loop, pulls) ?? checkHold(loop));
    const tree = await git.treeOf(commit);
    const wish: Wish = { step: 'deploy', team, pulls, commit, trains: localTrains(session) };
    const { evidence, decision } = await clearance(session, loop, wish, commit, tree);
    if (job.dryRun) {
      const diff = [
        ...decision.map(describeWrite),
        `run in a temporary worktree: ${config.deployCommand}`,
        `#${issue.number}: the report`,
      ];
      return {
        summary: `${context} (${hashes(pulls) || 'no pull requests'}) would be deployed`,
        diff: diff.join('\n'),
      };
    }

    await session.write(decision);
    const { folder } = await run.worktree(commit);
    obey(checkStops(await session.lookOrFreeze(), pulls));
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
    ];
    const body = formatStatus({ ...header, status: 'deployed', context, lines });
    writeRecord(pendingPath(run), `${commit} done\n${body}`);
    job.record(`Deployed ${context}`);
    const report = await publish(session, run, issue, body, shipment);
    return {
      summary: `Deployed ${context}${pulls.length > 0 ? ` with ${hashes(pulls)}` : ''}`,
      data: { commit, tree, pulls, report },
    };
  });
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

async function shipmentOf(session: Session, git: Git, { board, config, now }: Loop, commit: string): Promise<Shipment> {
  const forge = await session.forge();
  await fetchCommits(session, git, [branchAt(session, commit)]);
  const previous = lastRelease(board.comments, config.branch);
  const since = utcSeconds(previous ? Date.parse(previous.report.createdAt) - DAY : now - FIRST_RELEASE_DAYS * DAY);
  const closed = (await forge.items({ state: 'closed', since })).sort((one, other) => one.number - other.number);
  const merged = closed.filter((item) => item.mergedAt && !has(item, 'deployed'));
  const pulls = await inBatches(merged, async (item) => {
    const { mergeCommit } = await forge.pull(item.number);
    const isIn = mergeCommit && (await git.isAncestor(mergeCommit, commit));
    return isIn && !(previous && (await git.isAncestor(mergeCommit, previous.commit))) ? [item] : [];
  });
  const linked = new Set(pulls.flat().flatMap(closedBy));
  const issues = closed.filter((item) => !item.isPull && linked.has(item.number) && !has(item, 'deployed'));
  return { commit, previous, pulls: pulls.flat(), issues };
}

/** A certificate and authority, or else the owner's exception, which is both. */
async function clearance(
  session: Session,
  loop: Loop,
  wish: Wish,
  commit: string,
  tree: string,
): Promise<{ evidence: string; decision: Write[] }> {
  const order = `deploy ${loop.config.branch} @ ${commit.slice(0, 12)}`;
  if (isCertified(session, tree)) {
    return {
      evidence: `certificate for tree ${tree.slice(0, 7)}`,
      decision: await permit(session, loop, wish, `${order}.`),
    };
  }
  await checkSharedLogin(session, loop, wish);
  const evidence = "none, by the owner's exception";
  if (releaseDecision(loop, commit, true)) return { evidence, decision: [] };
  const reason = textInput(session.job.inputs, 'exception');
  if (!reason || !(await isOwnerInPerson(session, loop, wish))) {
    throw refused(
      `Tree ${tree.slice(0, 7)} of ${loop.config.branch} has no certificate. Run the gate on it, or have the owner deploy with --exception REASON.`,
    );
  }
  session.requireCertainty();
  return {
    evidence,
    decision: [comment(session.coordination(loop), asOwner(`${order} without a certificate: ${oneLine(reason)}`))],
  };
}

/** Issues before their pull requests, and each label last, so that a second try finds what the first one missed. */
async function publish(
  session: Session,
  run: Run,
  issue: Item,
  body: string,
  { pulls, issues }: Shipment,
  posted?: Comment,
) {
  try {
    const forge = await session.forge();
    const url = (posted ?? (await session.write([comment(issue, body)]))[0])?.url;
    const link = `${body.slice(0, body.lastIndexOf(' | ', body.indexOf('\n')))} | in a release\nReport: ${url}`;
    for (const item of [...issues, ...pulls]) {
      const isLinked = posted && (await forge.comments(item.number)).some((each) => each.body.trim() === link);
      await session.write([...(isLinked ? [] : [comment(item, link)]), ...label(item, 'deployed')]);
    }
    rmSync(pendingPath(run), { force: true });
    return url;
  } catch (error) {
    throw new SwarmError(
      'failed',
      `The deploy succeeded, but its report is not complete: ${messageOf(error)} Run "loop deploy" again to finish it; the command will not run twice.`,
    );
  }
}

export async function incident(session: Session): Promise<Outcome> {
  const team = session.nameOf(session.actingTeam());
  const loop = await session.look();
  const last = lastRelease(loop.board.comments, loop.config.branch);
  if (!last) throw refused('No deploy has been reported.');
  const context = releaseContext(loop.config.branch, last.commit);
  if (last.result === 'failed') throw refused(`${context} is already marked as failed.`);
  const lines = [`Cause: ${textInput(session.job.inputs, 'text')}`, `Report: ${last.report.url}`];
  const body = formatStatus({ status: 'blocked', team, context: `${MARKED_FAILED}: ${context}`, lines });
  return session.apply({ summary: `Marked ${context} as failed`, writes: [comment(session.coordination(loop), body)] });
}
