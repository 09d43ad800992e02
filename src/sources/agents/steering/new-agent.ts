/** What `agent start` does: it names the agent, makes its worktree if one is wanted, and starts its program. */
import { join, relative, resolve } from 'node:path';
import { findRepository } from '../../../files/git-repository.ts';
import { realPath } from '../../../files/real-path.ts';
import { tryStat } from '../../../files/try-stat.ts';
import type { Outcome } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { expandHome } from '../../../model/text.ts';
import { WorkGit } from '../../../programs/git/work-git.ts';
import type { JobFor } from '../../handler.ts';
import type { NewAgent } from '../../shared/agent-lifecycle.ts';
import { freeName } from '../../shared/free-name.ts';
import { prepareWorktree, worktreePathFor } from '../../shared/worktree.ts';
import type { START } from '../actions/lifecycle.ts';
import { startingFolder } from '../details.ts';
import { isCrash } from '../records/record-file.ts';
import type { RunningAgents } from '../source.ts';
import { installedPrograms } from './installed.ts';
import { commandLineOf } from './launch.ts';
import { startAgent } from './lifecycle.ts';

type StartJob = JobFor<typeof START>;

export async function startNewAgent(job: StartJob, source: RunningAgents): Promise<Outcome> {
  const { worktree, base } = job.inputs;
  if (base !== undefined && !worktree) throw new SwarmError('usage', '--base is for a new branch. Add --worktree.');
  const agent = await agentFor(job, source);
  const { name, program } = agent;
  const branch = worktree === true ? name : worktree || null;
  const folder = branch === null ? agent.folder : worktreePathFor(agent.folder, branch);
  job.checkBasis();
  const started =
    branch === null
      ? !job.dryRun && (await startAgent(source, agent))
      : await startInWorktree(job, source, agent, branch, folder);
  const ref = started || `${source.id}:${name}`;
  const summary = `Started ${name} (${program}) in ${folder}${branch === null ? '' : `, on the new branch ${branch}`}`;
  job.record(summary, name);
  return { summary, data: { ref, source: ref.slice(0, ref.indexOf(':')), id: name, program, folder, branch } };
}

/** Fills in the defaults, and throws if the agent could not be started. */
async function agentFor(job: StartJob, source: RunningAgents): Promise<NewAgent> {
  const { context } = source;
  const folder = realPath(resolve(startingFolder(context), expandHome(job.inputs.folder ?? '.', context.home)));
  if (!tryStat(folder)?.isDirectory()) throw new SwarmError('usage', `${folder} is not a folder.`);
  const program = job.inputs.program ?? context.settings.start.program ?? installedPrograms(context)[0];
  if (program === undefined) {
    throw new SwarmError(
      'failed',
      'No agent program is on the PATH. Install one, or give its command in start.commands.',
    );
  }
  const name =
    job.inputs.name ?? (await nameFor(job, source, new WorkGit(context.run, folder, { signal: job.signal }), program));
  const agent = { name, program, prompt: job.inputs.prompt, folder };
  commandLineOf(context, agent);
  // The record of one that has ended would be lost, and with it the way back to its conversation.
  const namesake = source.running.find(
    ({ id, ended }) => id === name && (!ended || isCrash(ended.ending) || ended.ending.how === 'stopped'),
  );
  if (!namesake) return agent;
  const state = namesake.ended ? 'has ended, and can be resumed' : 'is running already';
  throw new SwarmError('refused', `An agent named ${name} ${state}. Choose another name.`);
}

/** The first words of its branch or its prompt, with a number if an agent, a branch or a folder has that name. */
async function nameFor({ inputs }: StartJob, source: RunningAgents, git: WorkGit, program: string): Promise<string> {
  const { worktree, prompt = '' } = inputs;
  const words = (typeof worktree === 'string' ? worktree : prompt)
    .slice(0, 200)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu);
  const stem = [...(words ?? [program]).slice(0, 3).join('-')].slice(0, 24).join('').replace(/-$/, '');
  const isBranchToo = worktree === true && findRepository(git.folder) !== null;
  const branches = isBranchToo ? await git.output(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/']) : '';
  const taken = new Set([
    ...source.running.map(({ id }) => id),
    ...branches.split('\n').map((each) => each.split('/')[0]),
  ]);
  return freeName(stem, (name) => taken.has(name) || (isBranchToo && tryStat(worktreePathFor(git.folder, name))));
}

/** If the agent cannot be started, the new branch and worktree go again, unless something has been written there. */
async function startInWorktree(
  job: StartJob,
  source: RunningAgents,
  agent: NewAgent,
  branch: string,
  path: string,
): Promise<string | null> {
  const { context } = source;
  const { base = 'HEAD' } = job.inputs;
  const git = new WorkGit(context.run, agent.folder, { signal: job.signal });
  const isOccupied = tryStat(path) !== null;
  if (isOccupied || job.dryRun) await git.checkNewBranch(branch, base);
  if (isOccupied) throw new SwarmError('refused', `${path} exists already. Choose another name for the branch.`);
  if (job.dryRun) return null;
  const start = await git.createBranch(branch, base);
  try {
    await git.addWorktree(path, branch);
    if (context.settings.start.prepare !== null) job.progress('Preparing the worktree');
    await prepareWorktree(context, path, job);
    const inside = join(path, relative(findRepository(agent.folder)?.root ?? agent.folder, agent.folder));
    return await startAgent(source, { ...agent, folder: tryStat(inside) ? inside : path });
  } catch (error) {
    const cleaner = new WorkGit(context.run, git.folder);
    const left = await cleaner.removeIfWithin(path, branch, start).then(
      () => 'Nothing was started.',
      () => `The worktree ${path} and its branch stay, as they have changes.`,
    );
    throw new SwarmError(error instanceof SwarmError ? error.code : 'failed', `${messageOf(error)} ${left}`);
  }
}
