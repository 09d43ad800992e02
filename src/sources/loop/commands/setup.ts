import { join } from 'node:path';
import { FreshFiles } from '../../../files/fresh.ts';
import type { Outcome } from '../../../model/action.ts';
import { messageOf, ParseError, SwarmError } from '../../../model/errors.ts';
import { plural } from '../../../model/text.ts';
import { Git } from '../../../programs/git.ts';
import { equalsIgnoringCase, GITHUB } from '../config.ts';
import type { Forge } from '../forge/forge.ts';
import { resolveRemote } from '../forge/remote-address.ts';
import { sendOnce } from '../forge/send-once.ts';
import { parseConfig } from '../formats/config-file.ts';
import { CONFIG_FILE } from '../paths.ts';
import { COORDINATION_TITLE, coordinationIssue } from '../rules/board.ts';
import { missingLabels } from '../rules/states.ts';
import { writeRecord } from './checkout.ts';
import { LoopSession, runInSession, type SessionOptions } from './session.ts';

const COORDINATION_BODY = `Grants, freezes, pauses, restart lists, train results and release reports are posted here.

Keep this issue open and keep its title. A decision starts with "Owner:" and counts only when an owner wrote it.`;

export type SetupInputs = Partial<
  Record<'repository' | 'forge' | 'url' | 'team-a' | 'team-b' | 'gate' | 'deploy', string>
>;

/** Adds what is missing and changes nothing that is there. */
export function setup(call: SessionOptions & { job: { inputs: SetupInputs } }): Promise<Outcome> {
  let newConfig: string | null = null;
  const open = async (own: SessionOptions, inputs: SetupInputs) => {
    if (new FreshFiles().text(join(own.root, CONFIG_FILE)) !== null) return new LoopSession(own);
    newConfig = await draftConfig(own, inputs);
    return new LoopSession(own, checked(newConfig, own));
  };
  return runInSession(call, (session, inputs) => createMissing(session, inputs, newConfig), open);
}

/** `text` is the config to write, if there is none yet. */
async function createMissing(session: LoopSession, inputs: SetupInputs, text: string | null): Promise<Outcome> {
  const { root, job, context } = session;
  const path = join(root, CONFIG_FILE);
  const isNew = text !== null;
  const isIgnored = !isNew && Object.keys(inputs).length > 0;
  const warnings = isIgnored ? [`${CONFIG_FILE} exists and was left as it is. Edit it to change a setting.`] : [];
  const forge = await session.forge();
  const labels = missingLabels(session.config, await forge.labelNames());
  const found = await findIssue(forge);
  const made = [
    isNew && CONFIG_FILE,
    labels.length > 0 && plural(labels.length, 'label'),
    !found && 'the coordination issue',
  ].filter(Boolean);
  const summary = made.length > 0 ? `Created ${made.join(', ')}` : 'The loop is already set up';
  if (job.dryRun)
    return {
      summary,
      warnings,
      diff: [text, ...labels.map(({ name }) => `label: ${name}`), !found && 'issue: the coordination issue']
        .filter(Boolean)
        .join('\n'),
    };

  session.checkBasis();
  if (text !== null) writeRecord(path, text);
  session.hasWritten = true;
  for (const label of labels) {
    session.checkCancelled();
    const lookUp = async () => (await forge.labelNames()).find((name) => equalsIgnoringCase(name, label.name));
    await sendOnce<unknown>(`the label ${label.name}`, () => forge.createLabel(label), lookUp);
  }
  const create = () => forge.createIssue(COORDINATION_TITLE, COORDINATION_BODY);
  const issue = found ?? (await sendOnce('the coordination issue', create, () => findIssue(forge)));
  await forge
    .pin(issue.number)
    .catch((error) => warnings.push(`#${issue.number} could not be pinned: ${messageOf(error)}`));
  if (made.length > 0) job.record(summary);
  if (!session.config.gateCommand && !context.env.TEAM_LOOP_GATE_COMMAND)
    warnings.push(`Set gate_command in ${CONFIG_FILE} before the first train.`);
  return {
    summary,
    warnings,
    data: { config: path, labels: labels.map(({ name }) => name), coordination: issue.number },
  };
}

async function findIssue(forge: Forge) {
  const items = await forge.items({ state: 'open' });
  return coordinationIssue({ items: items.sort((one, other) => one.number - other.number) });
}

function checked(text: string, { context }: SessionOptions) {
  try {
    return parseConfig(text, context.env);
  } catch (error) {
    throw error instanceof ParseError ? new SwarmError('usage', `${error.message}. Nothing was written.`) : error;
  }
}

async function draftConfig({ root, context }: SessionOptions, inputs: SetupInputs): Promise<string> {
  const { env } = context;
  const git = new Git(context.run, root);
  const remotes = await git.remotes().catch(() => []);
  const origin = remotes.find(({ name }) => name === 'origin') ?? remotes[0];
  const remote = origin && (await resolveRemote(context.run, origin.url));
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
