/** Runs the gate and writes its certificate, for both `gate` and `train`. */
import { rmSync } from 'node:fs';
import { join, posix, relative, resolve } from 'node:path';
import { appendOnce } from '../../../files/write-file.ts';
import { SwarmError } from '../../../model/errors.ts';
import { listSome } from '../../../model/text.ts';
import { redact } from '../forge/http/secrets.ts';
import { certificatePath, formatCertificate } from '../formats/certificate.ts';
import { CONFIG_FILE, RECORDS_FOLDER } from '../paths.ts';
import { utcSeconds } from '../rules/authority/decisions.ts';
import { type Checkout, isCertified, writeRecord } from './checkout.ts';
import { runConfigured } from './run-command.ts';
import type { LoopSession } from './session.ts';
import type { TrainGit } from './train-git.ts';

/** The log has one line for each run of the gate. Certificates alone would miss the runs that failed or were forced. */
export const gateLog = ({ stateFolder }: Checkout): string => join(stateFolder, 'gate-runs');

export function requireGateCommand({ config }: LoopSession): void {
  if (!config.gateCommand) throw new SwarmError('usage', `There is no gate: set gate_command in ${CONFIG_FILE}.`);
}

/** The changed files, less the loop's own records, which cannot change a test's result. */
export async function dirtyFiles({ root, config }: LoopSession, git: TrainGit, prefix: string) {
  const own = [RECORDS_FOLDER, relative(root, resolve(root, config.certificateDir))].filter((folder) =>
    /[^./]/.test(folder),
  );
  const isOwn = ({ path, isTracked }: { path: string; isTracked: boolean }) =>
    !isTracked &&
    (path === prefix + CONFIG_FILE || own.some((folder) => path.startsWith(`${posix.join(prefix, folder)}/`)));
  return (await git.changes()).filter((change) => !isOwn(change));
}

/** The gate ran and certified nothing. `why` is a clause, as a train's report quotes it. */
export class GateFailure extends SwarmError {
  constructor(readonly why: string) {
    super('refused', `${why.replace(/^the gate/, 'The gate')}.`);
  }
}

/** Certifies the tree that is checked out where `git` is. Throws unless it passed, now or before. */
export async function certify(session: LoopSession, checkout: Checkout, git: TrainGit, force = false) {
  const { job, config, context } = session;
  const commit = await git.requireCommit('HEAD');
  const tree = await git.treeOf(commit);
  const certificate = certificatePath(session.root, config, tree);
  if (!force && isCertified(session, tree)) return { tree, certificate, ran: false };

  job.progress(`Running the gate on tree ${tree.slice(0, 7)}: ${config.gateCommand}`);
  const failure = await runConfigured(session, 'gate', git.folder);
  if (job.signal.aborted) throw new SwarmError('failed', 'The gate was cancelled. No certificate was written.');
  const testedAt = context.now();
  appendOnce(gateLog(checkout), Buffer.from(`${utcSeconds(testedAt)} ${tree} ${failure ? 'failed' : 'passed'}\n`));
  if (failure) {
    // A forced run that fails withdraws the earlier pass.
    if (force) rmSync(certificate, { force: true });
    throw new GateFailure(`the gate ${failure}. Tree ${tree.slice(0, 7)} has no certificate`);
  }
  const edited = (await dirtyFiles(session, git, checkout.prefix)).filter(({ isTracked }) => isTracked);
  if (edited.length > 0 || (await git.treeOf('HEAD')) !== tree) {
    const what = edited.length > 0 ? listSome(edited.map(({ path }) => path)) : 'HEAD';
    throw new GateFailure(
      `${what} changed while the gate ran, so it did not test tree ${tree.slice(0, 7)}. No certificate was written`,
    );
  }
  writeRecord(certificate, formatCertificate(tree, commit, testedAt, redact(config.gateCommand, session.secrets)));
  return { tree, certificate, ran: true };
}
