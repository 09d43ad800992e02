import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { FreshFiles } from '../../../files/fresh.ts';
import type { Outcome } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { throwIfRefused } from '../../../model/plan.ts';
import { listSome } from '../../../model/text.ts';
import { toIso } from '../../../model/time.ts';
import type { TeamKey } from '../config.ts';
import { formatManifest, formatVoidManifest, manifestPath, TRAIN_NAME, type TrainPull } from '../formats/manifest.ts';
import { TRAINS_FOLDER } from '../paths.ts';
import { utcSeconds } from '../rules/authority/decisions.ts';
import { coordinationIssue, formatNumbers, type Loop } from '../rules/board.ts';
import { checkHold, checkPause } from '../rules/stops.ts';
import { formatTrainReport, type TrainReport } from '../rules/train-reports.ts';
import { comment, label } from '../rules/writes.ts';
import { certify, GateFailure, requireGateCommand } from './certify.ts';
import { requireTip, writeRecord } from './checkout.ts';
import { type CloneRun, withCloneLock } from './clone-lock.ts';
import type { LoopSession } from './session.ts';
import { type Candidate, detailedPull, reviewedCandidates, whyTrainIsStale } from './train-candidates.ts';

interface Plan {
  name: string;
  base: string;
  team: TeamKey | null;
  candidates: Candidate[];
}

export async function train(session: LoopSession, inputs: { prs: string[]; name?: string }): Promise<Outcome> {
  const { job, config } = session;
  const numbers = session.numbers(inputs.prs);
  if (numbers.length === 0) throw new SwarmError('usage', 'A train needs at least one pull request.');
  const team = session.actingTeam();
  requireGateCommand(session);
  return withCloneLock(session, async (run) => {
    const loop = await session.readBoardOrRefuse(numbers);
    const name = nameFor(session, loop, inputs.name);
    throwIfRefused(checkPause(loop, numbers) ?? checkHold(loop));
    const base = requireTip(session, loop.board.tip);
    job.progress(`Checking ${formatNumbers(numbers)}`);
    const candidates = await reviewedCandidates(session, loop, run.checkout.git, base, numbers);
    const overlap = overlapOf(candidates);
    const warnings = overlap.map(({ file, pulls }) => `${formatNumbers(pulls)} change the same file: ${file}`);
    if (job.dryRun) {
      const diff = `${formatNumbers(numbers)}: hold, and merge onto ${base.slice(0, 7)} in a temporary worktree\nrun, unless certified: ${config.gateCommand}`;
      return { summary: `${name} would be built from ${formatNumbers(numbers)}`, diff, warnings };
    }
    for (const warning of warnings) job.output(`${warning}\n`);
    const outcome = await build(session, run, loop, { name, base, team, candidates });
    return { ...outcome, data: { ...outcome.data, overlap }, warnings: [...warnings, ...(outcome.warnings ?? [])] };
  });
}

/** The next number of the day, counting the trains that other clones have reported. */
function nameFor({ root }: LoopSession, { board, now }: Loop, given: string | undefined): string {
  const files = new FreshFiles();
  if (given !== undefined) {
    if (!TRAIN_NAME.test(given))
      throw new SwarmError('usage', `A train's name has only letters, digits, ".", "_" and "-"; not "${given}".`);
    if (/^owner_authorization=/m.test(files.text(manifestPath(root, given)) ?? ''))
      throw new SwarmError('refused', `${given} has been merged. Give this train another name.`);
    return given;
  }
  const stem = `train-${toIso(now).slice(0, 10).replaceAll('-', '')}-`;
  const known = [...files.list(join(root, TRAINS_FOLDER)), ...board.comments.map(({ body }) => body)].join('\n');
  const taken = [...known.matchAll(new RegExp(`${stem}(\\d{1,6})`, 'g'))].map((match) => Number(match[1]));
  return stem + (Math.max(0, ...taken) + 1);
}

function overlapOf(candidates: readonly Candidate[]) {
  const byFile = new Map<string, number[]>();
  for (const { item, files } of candidates) {
    for (const file of files) byFile.set(file, [...(byFile.get(file) ?? []), item.number]);
  }
  return [...byFile].flatMap(([file, pulls]) => (pulls.length > 1 ? [{ file, pulls }] : []));
}

async function build(session: LoopSession, run: CloneRun, before: Loop, plan: Plan): Promise<Outcome> {
  const { job, config, root, context } = session;
  const { name, base, candidates } = plan;
  const numbers = candidates.map(({ item }) => item.number);
  const path = manifestPath(root, name);
  const markVoid = (why: string) => {
    writeRecord(path, formatVoidManifest(name, base, why));
    return new SwarmError('refused', `${name} is void: ${why}. Nothing can merge from it.`);
  };
  const header = { name, base, team: session.nameOf(plan.team) };
  const failed = async (facts: Pick<TrainReport, 'result' | 'trainPulls' | 'tree' | 'gateRan'>, cause: string) => {
    const error = markVoid(cause);
    const issue = coordinationIssue(before.board);
    const body = formatTrainReport({ ...header, ...facts, cause }, config.branch);
    await session.write(issue ? [comment(issue, body)] : []).catch((why) => {
      error.message += ` That could not be posted: ${messageOf(why)}`;
    });
    return error;
  };
  await run.hold(numbers);
  throwIfRefused(checkHold(await session.readBoardOrRefuse(), numbers));
  // The manifest is written last, so an earlier one of this name must not stand in for a build that is cut short.
  rmSync(path, { force: true });

  const git = await run.worktree(base);
  const trainPulls: TrainPull[] = [];
  for (const { pull } of candidates) {
    job.progress(`Merging #${pull.number} (${trainPulls.length + 1} of ${candidates.length})`);
    const conflicts = await git.merge(pull.head);
    if (conflicts.length > 0) {
      throw await failed(
        { result: 'conflict', trainPulls: [pull], gateRan: false },
        `#${pull.number} has a conflict with ${trainPulls.length > 0 ? `${formatNumbers(trainPulls)} or ` : ''}${config.branch} in ${listSome(conflicts)}`,
      );
    }
    trainPulls.push({ number: pull.number, head: pull.head, tree: await git.treeOf('HEAD') });
  }
  const { tree, certificate, ran } = await certify(session, run.checkout, git).catch(async (error) => {
    if (!(error instanceof GateFailure)) throw error;
    throw await failed({ result: 'failed', trainPulls, tree: trainPulls.at(-1)?.tree, gateRan: true }, error.why);
  });

  const loop = await session.readBoardOrRefuse(numbers);
  const pulls = numbers.map((number) => detailedPull(loop, number).pull);
  const moved = whyTrainIsStale(config.branch, base, loop.board.tip, trainPulls, pulls);
  if (moved) throw markVoid(moved);
  writeRecord(path, formatManifest({ name, base, trainPulls, tree }, utcSeconds(context.now())));
  const summary = `${name} (${formatNumbers(numbers)}) passed${ran ? ' the gate' : ': its tree was already certified'}`;
  job.record(summary);
  const kept = relative(root, certificate);
  const passed = { ...header, result: 'passed', trainPulls, tree, gateRan: ran } as const;
  const body = formatTrainReport(passed, config.branch, kept.startsWith('..') ? tree : kept);
  const warnings = await report(session, loop, plan, body).then(
    () => [],
    (error) => [`The train stands, but its result could not be posted: ${messageOf(error)}`],
  );
  return { summary, warnings, data: { train: name, base, tree, pulls: numbers, gateRan: ran, manifest: path } };
}

async function report(session: LoopSession, loop: Loop, { candidates }: Plan, body: string) {
  const items = candidates.map(({ item }) => item);
  const place = coordinationIssue(loop.board) ?? items[0];
  await session.write([
    ...(place ? [comment(place, body)] : []),
    ...items.flatMap((item) => label(item, 'ready-for-owner')),
  ]);
}
