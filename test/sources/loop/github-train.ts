import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { secondsAgo } from './github-repository.ts';
import { aGithub } from './github-server.ts';

/** Gives the repository real branches `main`, `one` and `two`, pushed from this member's clone. */
export async function giveHistory(repository, member) {
  repository.origin = join(member.base, 'acme/shop.git');
  mkdirSync(repository.origin, { recursive: true });
  repository.git('init', '-q', '--bare');
  await member.git('init', '-q', '-b', 'main');
  await member.git('commit', '-q', '--allow-empty', '-m', 'Start');
  await member.git('remote', 'add', 'origin', repository.origin);
  for (const name of ['one', 'two']) await member.commit(name, { [name]: name });
  await member.git('push', '-q', 'origin', 'main', 'one', 'two');
}

/** Team A's train `t` of #4 and #5, which close #2 and #3, has passed. The owner said `decision`, if any, on issue #1. */
export async function aGithubTrain({ decision = 'Owner: merge PRs 4 and 5', idleIssues = 0 } = {}) {
  const github = await aGithub();
  const { repository } = github;
  const settings = 'gate_command: "true"\ndeploy_command: "true"\n';
  const [owner, a] = ['olive', 'alpha'].map((login) => github.member(login, settings));
  await giveHistory(repository, a);
  await owner.git('init', '-q', '-b', 'main');
  await owner.git('remote', 'add', 'origin', repository.origin);
  const at = secondsAgo(3600);
  repository.add('Team loop coordination', [], { at });
  for (const title of ['One', 'Two']) repository.add(title, ['ready', 'in-progress', 'team:a'], { at });
  for (const [index, branch] of ['one', 'two'].entries()) {
    const reviews = [
      { user: { login: 'beta' }, state: 'APPROVED', commit_id: repository.tipOf(branch), submitted_at: at },
    ];
    repository.add(branch, ['ready-for-owner'], { at, branch, author: 'alpha', body: `Closes #${index + 2}`, reviews });
  }
  for (let n = 0; n < idleIssues; n++) repository.add(`Idea ${n}`, ['ready', 'team:b'], { at });
  await a.loop('train', 4, 5, '--name', 't');
  if (decision) repository.say('olive', 1, decision);
  const merged = () => [4, 5].filter((number) => repository.items[number - 1].mergedAt);
  return { github, repository, owner, a, merged, whyNot: () => a.isRefused('merge', 't', '--yes') };
}
