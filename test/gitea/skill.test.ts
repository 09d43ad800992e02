import { expect, test } from 'vitest';
import { runLine } from '../support/manual.ts';
import { skillBlocks } from '../swarm/setup/skill-lines.ts';
import { aGitea } from './server.ts';
import { aShop } from './shop.ts';

const gitea = aGitea();

test("after init, a team goes from a claim to a deploy by the skill's commands", async () => {
  const shop = await aShop(gitea, { setUp: false });
  const { owner, a } = shop;
  const init = ['init', 'loop', '--forge', 'gitea', '--gate', 'sh gate.sh', '--deploy', 'sh deploy.sh'];
  expect((await owner.json(...init)).steps).toMatchObject([{ result: 'done' }, { part: 'skill', result: 'done' }]);
  expect((await owner.json(...init)).steps).toMatchObject([{ result: 'already there' }, { result: 'already there' }]);
  a.write('.team-loop.yml', owner.read('.team-loop.yml'));
  const issue = await shop.issue('Round prices', 'ready');
  const [pull] = await shop.pulls('b', [{ 'one.txt': '1\n' }]);
  const play = async (lines) => {
    for (const line of lines) await runLine(a, line.replace('ISSUE', issue).replace(/\bPR\b/, pull));
  };
  const [work, [review, train, merge, deploy]] = skillBlocks('Loop team');

  await play([...work, review, train]);
  expect(await shop.labels(issue)).toContain('needs-owner');
  expect((await a.run('loop', 'merge', 'morning', '--yes')).code).toBe(3);
  await shop.grant([pull], 'merge,deploy');
  await play([merge, deploy]);

  expect(await shop.labels(pull)).toEqual(['deployed']);
});
