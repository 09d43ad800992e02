/** The user's clone. The loop takes git objects from it and keeps records in it, but builds in temporary worktrees. */
import { FreshFiles } from '../../../files/fresh.ts';
import { stageFile } from '../../../files/write-file.ts';
import { causeOf, SwarmError } from '../../../model/errors.ts';
import { secretsIn, withoutTokens } from '../forge/http/secrets.ts';
import { certificatePath, parseCertificate } from '../formats/certificate.ts';
import { stateFolderIn } from '../formats/run-note.ts';
import type { LoopSession } from './session.ts';
import { TrainGit } from './train-git.ts';

export interface Checkout {
  git: TrainGit;
  /** The path from the top of the work tree to the project. */
  prefix: string;
  stateFolder: string;
}

export function gitFor({ context, root }: LoopSession, signal?: AbortSignal): TrainGit {
  return new TrainGit(context.run, root, { env: withoutTokens(context.env, secretsIn(context.env)), signal });
}

export async function checkoutOf(session: LoopSession): Promise<Checkout> {
  const git = gitFor(session, session.job.signal);
  const { commonDir, prefix } = await git.locate();
  return { git, prefix, stateFolder: stateFolderIn(commonDir) };
}

/** Makes sure that these commits are in the clone. Each comes with the ref that should lead to it. */
export async function fetchCommits(
  session: LoopSession,
  git: TrainGit,
  wanted: readonly { ref: string; commit: string }[],
): Promise<void> {
  const missing = async () => {
    const found = await Promise.all(wanted.map(({ commit }) => git.hasCommit(commit)));
    return wanted.filter((_, index) => !found[index]);
  };
  const refs = (await missing()).map(({ ref }) => ref);
  if (refs.length === 0) return;
  const source = await remoteOf(session, git);
  const env = await credentialsFor(session);
  await git.fetchObjects(source, [...new Set(refs)], env);
  // A pull request's ref can trail a push by a moment.
  const late = (await missing()).map(({ commit }) => commit);
  if (late.length > 0) await git.fetchObjects(source, late, env);
}

/** A pull request's head as git has it, for when the forge's API does not say. */
export async function headFromGit(session: LoopSession, git: TrainGit, pull: number): Promise<string | null> {
  return git.remoteTip(await remoteOf(session, git), `refs/pull/${pull}/head`, await credentialsFor(session));
}

async function remoteOf(session: LoopSession, git: TrainGit): Promise<string> {
  const { forge, repository } = session.config;
  const remotes = await git.remotes();
  const isOurs = ({ url }: { url: string }) =>
    url
      .toLowerCase()
      .replace(/(\.git)?\/?$/, '')
      .replaceAll(':', '/')
      .endsWith(`/${repository.toLowerCase()}`);
  const ours = remotes.filter(isOurs);
  const remote = ours.find(({ name }) => name === 'origin') ?? ours[0];
  return remote?.name ?? `${forge.url}/${repository}.git`;
}

/** The token as a header for the forge's address alone, through the environment so that no argument shows it. */
async function credentialsFor(session: LoopSession) {
  const { token } = await session.connect();
  const scope = `http.${session.config.forge.url}/`;
  const basic = Buffer.from(`x-access-token:${token}`).toString('base64');
  const settings = [
    [`${scope}.extraHeader`, ''],
    [`${scope}.extraHeader`, `Authorization: Basic ${basic}`],
    [`${scope}.followRedirects`, 'false'],
  ];
  const first = Number(session.context.env.GIT_CONFIG_COUNT) || 0;
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(first + settings.length)],
    ...settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
    ]),
  ]);
}

export const branchAt = ({ config }: LoopSession, commit: string) => ({ ref: `refs/heads/${config.branch}`, commit });

export function requireTip({ config }: LoopSession, tip: string | null): string {
  if (tip === null)
    throw new SwarmError('failed', `${config.repository} has no branch ${config.branch}. Check protected_branch.`);
  return tip;
}

export const isCertified = ({ root, config }: LoopSession, tree: string): boolean =>
  new FreshFiles().parse(certificatePath(root, config, tree), parseCertificate) !== null;

/** Writes the file whole or not at all. */
export function writeRecord(path: string, text: string): void {
  try {
    stageFile(path, Buffer.from(text), { temporary: `${path}.${process.pid}.tmp` }).publish();
  } catch (error) {
    throw new SwarmError('failed', `${path}: ${causeOf(error)}.`);
  }
}
