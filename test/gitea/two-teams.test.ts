import { expect, test } from 'vitest';
import { runLine } from '../support/manual.ts';
import { aGitea } from './server.ts';
import { aShop } from './shop.ts';

const gitea = aGitea();

test('two teams that only ever take the first step of "loop next" bring three issues from ready to deployed', async () => {
  const shop = await aShop(gitea);
  const issues = [];
  for (const team of 'aba') issues.push(await shop.issue(`Work for ${team}`, 'ready', `team:${team}`));
  const taken = [];

  async function takeFirstStep(team) {
    const member = shop[team];
    const { kind, items, command } = (await member.loop('next')).next;
    taken.push(`${team} ${kind} ${items}`);
    if (kind === 'continue' || kind === 'gate') await member.git('pull', '-q', '--ff-only', 'origin', 'main');
    if (kind === 'continue') await shop.pulls(team, [{ [`${items}.txt`]: 'done\n' }], `Closes #${items}`);
    else if (command) await runLine(member, command);
    else expect(kind, taken.join('\n')).toBe('wait');
    return kind !== 'wait';
  }

  /** The owner does what the inbox recommends for a train that passed, once both teams wait. */
  async function grantTrain() {
    const item = (await shop.inbox()).find(({ options }) => options[0] === 'grant');
    expect(item, taken.join('\n')).toBeDefined();
    const [, team, pulls] = /Team (\w)'s \S+ \((.*?)\) passed/.exec(item.why);
    await shop.owner.loop('grant', '--team', team, '--prs', pulls, '--actions', 'merge,deploy', '--until', '1h');
  }

  const isDone = async () =>
    (await Promise.all(issues.map(shop.labels))).every((labels) => labels.includes('deployed'));
  while (!(await isDone())) {
    expect(taken.length, taken.join('\n')).toBeLessThan(60);
    const hasWorked = [await takeFirstStep('a'), await takeFirstStep('b')];
    if (!hasWorked.includes(true)) await grantTrain();
  }

  expect(shop.owner.read(shop.desk('live')).trim()).toBe(await shop.tip());
  const files = (await shop.api('owner', 'GET', '/contents')).map(({ name }) => name);
  expect(files).toEqual(expect.arrayContaining(issues.map((issue) => `${issue}.txt`)));
  expect(await shop.inbox()).toEqual([]);
});
