import { join } from 'node:path';
import { FreshFiles } from '../../../files/fresh.ts';
import type { Outcome } from '../../../model/action.ts';
import { messageOf, ParseError, SwarmError } from '../../../model/errors.ts';
import { refuseAsChangedMeanwhile, throwIfRefused } from '../../../model/plan.ts';
import { plural, sameName } from '../../../model/text.ts';
import { SECOND } from '../../../model/time.ts';
import type { Runner } from '../../../programs/run.ts';
import { GITHUB } from '../config.ts';
import type { Forge } from '../forge/forge.ts';
import { sendOnce } from '../forge/http/send-once.ts';
import { settingIn, withSettings } from '../formats/config-edit.ts';
import { parseConfig } from '../formats/config-file.ts';
import { CONFIG_FILE } from '../paths.ts';
import { COORDINATION_TITLE, coordinationIssue } from '../rules/board.ts';
import { missingLabels } from '../rules/states.ts';
import { writeRecord } from './checkout.ts';
import { LoopSession, runInSession, type SessionOptions } from './session.ts';
import { TrainGit } from './train-git.ts';

const COORDINATION_BODY = `Grants, freezes, pauses, restart lists, train results and release reports are posted here.

Keep this issue open and keep its title. A decision starts with "Owner:" and counts only when an owner wrote it.`;

export type SetupInputs = Partial<
  Record<'repository' | 'forge' | 'url' | 'team-a' | 'team-b' | 'gate' | 'deploy', string>
>;

/** Adds what is missing, and changes only the settings that a flag gives. */
export function setup(call: SessionOptions & { job: { inputs: SetupInputs } }): Promise<Outcome> {
  let change: ConfigChange | null = null;
  const open = async (own: SessionOptions, inputs: SetupInputs) => {
    const before = new FreshFiles().text(join(own.root, CONFIG_FILE));
    const text = before === null ? await draftConfig(own, inputs) : await withInputs(own, before, inputs);
    if (text === before) return new LoopSession(own);
    change = { before, text };
    return new LoopSession(
      own,
      checked(() => parseConfig(text, own.context.env)),
    );
  };
  return runInSession(call, (session) => createMissing(session, change), open);
}

interface ConfigChange {
  before: string | null;
  text: string;
}

async function createMissing(session: LoopSession, change: ConfigChange | null): Promise<Outcome> {
  const { root, job, context } = session;
  const path = join(root, CONFIG_FILE);
  const warnings: string[] = [];
  const forge = await session.forge();
  const labels = missingLabels(session.config, await forge.labelNames());
  const found = await findIssue(forge);
  const made = [
    change?.before === null && CONFIG_FILE,
    labels.length > 0 && plural(labels.length, 'label'),
    !found && 'the coordination issue',
  ].filter(Boolean);
  const done = [
    made.length > 0 && `Created ${made.join(', ')}`,
    typeof change?.before === 'string' && `Changed ${CONFIG_FILE}`,
  ];
  const summary = done.filter(Boolean).join('. ') || 'The loop is already set up';
  if (job.dryRun)
    return {
      summary,
      warnings,
      diff: [change?.text, ...labels.map(({ name }) => `label: ${name}`), !found && 'issue: the coordination issue']
        .filter(Boolean)
        .join('\n'),
    };

  session.checkBasis();
  if (change) writeConfig(path, change);
  session.hasWritten = true;
  for (const label of labels) {
    session.checkCancelled();
    const lookUp = async () => (await forge.labelNames()).find((name) => sameName(name, label.name));
    await sendOnce<unknown>(`the label ${label.name}`, () => forge.createLabel(label), lookUp);
  }
  const create = () => forge.createIssue(COORDINATION_TITLE, COORDINATION_BODY);
  const issue = found ?? (await sendOnce('the coordination issue', create, () => findIssue(forge)));
  await forge
    .pin(issue.number)
    .catch((error) => warnings.push(`#${issue.number} could not be pinned: ${messageOf(error)}`));
  if (done.some(Boolean)) job.record(summary);
  if (!session.config.gateCommand && !context.env.TEAM_LOOP_GATE_COMMAND)
    warnings.push(`Set gate_command in ${CONFIG_FILE} before the first train.`);
  return {
    summary,
    warnings,
    data: { config: path, labels: labels.map(({ name }) => name), coordination: issue.number },
  };
}

function writeConfig(path: string, { before, text }: ConfigChange): void {
  if (new FreshFiles().text(path) !== before) throwIfRefused(refuseAsChangedMeanwhile(CONFIG_FILE));
  writeRecord(path, text);
}

async function findIssue(forge: Forge) {
  const items = await forge.items({ state: 'open' });
  return coordinationIssue({ items: items.sort((one, other) => one.number - other.number) });
}

function checked<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof ParseError ? new SwarmError('usage', `${error.message}. Nothing was written.`) : error;
  }
}

async function originOf({ root, context }: SessionOptions) {
  const git = new TrainGit(context.run, root);
  const remotes = await git.remotes().catch(() => []);
  const origin = remotes.find(({ name }) => name === 'origin') ?? remotes[0];
  return { git, origin, remote: origin && (await resolveRemote(context.run, origin.url)) };
}

/** The original's config has no `forge`, so a kind that comes with no address takes the remote's. */
async function withInputs(call: SessionOptions, text: string, inputs: SetupInputs): Promise<string> {
  const needsUrl = inputs.forge && !inputs.url && !checked(() => settingIn(text, 'forge.url'));
  const found = needsUrl ? (call.context.env.TEAM_LOOP_FORGE_URL ?? (await originOf(call)).remote?.url) : undefined;
  if (needsUrl && inputs.forge !== 'github' && (found ?? GITHUB) === GITHUB)
    throw new SwarmError('usage', `No git remote names a ${inputs.forge} server. Give its address with --url.`);
  return checked(() =>
    withSettings(text, {
      repository: inputs.repository,
      'teams.a': inputs['team-a'],
      'teams.b': inputs['team-b'],
      gate_command: inputs.gate,
      deploy_command: inputs.deploy,
      'forge.kind': inputs.forge,
      'forge.url': inputs.url ?? found,
    }),
  );
}

async function draftConfig(call: SessionOptions, inputs: SetupInputs): Promise<string> {
  const { env } = call.context;
  const { git, origin, remote } = await originOf(call);
  const repository = inputs.repository ?? env.TEAM_LOOP_REPOSITORY ?? remote?.repository;
  if (!repository)
    throw new SwarmError('usage', 'No git remote names the repository. Give it with --repository OWNER/NAME.');
  const url = inputs.url ?? env.TEAM_LOOP_FORGE_URL ?? remote?.url ?? GITHUB;
  const kind = inputs.forge ?? env.TEAM_LOOP_FORGE_KIND ?? (url === GITHUB ? 'github' : undefined);
  if (!kind)
    throw new SwarmError('usage', 'This is not github.com. Say what it is, with --forge github, gitea or forgejo.');
  const quoted = (value: string) => JSON.stringify(value);
  return `teams:
  a: ${quoted(inputs['team-a'] ?? 'Team A')}
  b: ${quoted(inputs['team-b'] ?? 'Team B')}
repository: ${quoted(repository)}
default_team: a
wip_limit: 2
protected_branch: ${quoted((origin && (await git.defaultBranch(origin.name))) ?? 'main')}
gate_command: ${quoted(inputs.gate ?? '')}
deploy_command: ${quoted(inputs.deploy ?? '')}
certificate_dir: .team-loop/certificates
# A pull request that touches one of these needs an independent review.
risk_paths:
  - ".github/workflows/**"
  - "${CONFIG_FILE}"
labels:
  ready: ready
  backlog: backlog
  train: train-running
  freeze: freeze
# The logins whose "Owner:" comments count. With none: the repository's owner and admins.
owners: []
${url === GITHUB ? '' : `forge:\n  kind: ${kind}\n  url: ${quoted(url)}\n`}`;
}

interface Remote {
  url: string;
  repository: string;
  /** The host as an SSH remote spells it, which may be an alias. */
  sshHost?: string;
}

/** github.com also takes SSH on port 443, under this name. */
const webAddress = (host: string) => (/^(ssh\.)?github\.com$/i.test(host) ? GITHUB : `https://${host}`);

/** Reads a remote in any of git's spellings. */
export function parseRemote(remote: string): Remote | null {
  const full = remote.includes('://') ? remote : `ssh://${remote.replace(':', '/')}`;
  const address = /^[^/]+:/.test(remote) && URL.canParse(full) ? new URL(full) : null;
  const [, folder, repository] = /^(.*)\/([^/]+\/[^/]+?)(?:\.git)?\/?$/.exec(address?.pathname ?? '') ?? [];
  if (!address?.host || !repository) return null;
  if (address.protocol.startsWith('http')) return { url: address.origin + folder, repository };
  const sshHost = address.protocol.includes('ssh') ? address.hostname : undefined;
  return { url: webAddress(address.hostname), repository, sshHost };
}

/** Also looks an SSH alias up. `ssh -G` prints the settings for a host and connects to nothing. */
export async function resolveRemote(run: Runner, remote: string): Promise<Remote | null> {
  const parsed = parseRemote(remote);
  if (!parsed?.sshHost || parsed.url === GITHUB) return parsed;
  const { code, stdout } = await run('ssh', ['-G', '--', parsed.sshHost], { timeoutMs: 10 * SECOND });
  const host = code === 0 ? /^hostname (\S+)$/m.exec(stdout)?.[1] : undefined;
  return host ? { ...parsed, url: webAddress(host) } : parsed;
}
