import { expect, test } from 'vitest';
import { aGitea } from './server.ts';
import { aShop } from './shop.ts';

const gitea = aGitea();

/** Lets requests go on only once `count` of them are waiting. */
function barrier(count) {
  const waiting = [];
  return () => new Promise((go) => waiting.push(go) === count && waiting.map((each) => each()));
}

test('two teams race for one issue 50 times, with one winner each time and the labels right', async () => {
  const shop = await aShop(gitea, { relayed: true });
  const wins = { a: 0, b: 0 };
  let contested = 0;
  for (let round = 0; round < 50; round++) {
    const issue = await shop.issue(`Race ${round}`, 'ready', 'team:any');
    // In four rounds of five, both have read the labels as free before either writes.
    const isForced = round % 5 !== 0;
    if (isForced) shop.relay.on(new RegExp(`^POST .*/issues/${issue}/labels`), barrier(2), 2);
    const results = await Promise.all(
      [shop.a, shop.b].map((team) => team.run('loop', 'claim', `${issue}`, '--plan', 'Go')),
    );

    expect(results.map(({ code }) => code).sort(), JSON.stringify(results)).toEqual([0, 3]);
    const winner = results[0].code === 0 ? 'a' : 'b';
    const name = `Team ${winner.toUpperCase()}`;
    const claims = await shop.comments(issue);
    expect(claims[0]).toContain(`Team: ${name}`);
    if (isForced) expect(results.find(({ code }) => code === 3).stderr).toContain(`${name} claimed #${issue} first`);
    expect(await shop.labels(issue)).toEqual(['in-progress', 'ready', 'team:any', `team:${winner}`].sort());
    wins[winner]++;
    if (claims.length === 2) contested++;
    await shop.api('owner', 'PATCH', `/issues/${issue}`, { state: 'closed' });
  }
  console.log(`A won ${wins.a}, B won ${wins.b}; both had posted a claim in ${contested}`);
  expect(contested).toBeGreaterThanOrEqual(40);
});

test('a team on the original script wins if it was first, and loses its label if it was not', async () => {
  const shop = await aShop(gitea, { relayed: true });
  const scriptClaims = async (issue) => {
    await shop.api('b', 'POST', `/issues/${issue}/labels`, { labels: ['in-progress', 'team:b'] });
    await shop.say('b', issue, `Status: claimed | Team: Team B | Issue #${issue}\nPlan: do it`);
  };
  const [lost, won] = [await shop.issue('One', 'ready', 'team:any'), await shop.issue('Two', 'ready', 'team:any')];

  shop.relay.on(/^POST .*\/comments/, () => scriptClaims(lost), 1);
  expect(await shop.a.isRefused('claim', lost, '--plan', 'Go')).toContain('Team B claimed');
  expect(await shop.labels(lost)).toEqual(['in-progress', 'ready', 'team:any', 'team:b']);

  shop.relay.on(/\/timeline/, () => scriptClaims(won), 1);
  await shop.a.loop('claim', won, '--plan', 'Go');
  expect(await shop.labels(won)).toEqual(['in-progress', 'ready', 'team:a', 'team:any']);
});

test('the WIP limit holds, and an issue that was freed is claimed afresh', async () => {
  const shop = await aShop(gitea);
  const { owner, a, b } = shop;
  const issues = [];
  for (const title of ['One', 'Two', 'Three']) issues.push(await shop.issue(title, 'ready'));
  for (const issue of issues.slice(0, 2)) await a.loop('claim', issue, '--plan', 'Go');
  expect(await a.isRefused('claim', issues[2], '--plan', 'Go')).toContain('WIP limit of 2');

  await owner.json('task', 'swap', `${issues[0]}`, '--agent', 'b');
  await b.loop('claim', issues[0], '--plan', 'Take it over');
  await a.loop('claim', issues[2], '--plan', 'Go');
  expect(await shop.labels(issues[0])).toEqual(['in-progress', 'ready', 'team:b']);
  expect((await owner.json('status')).agents.map(({ activity }) => activity)).toEqual(['WIP 2/2 Two', 'WIP 1/2 One']);
});

test('the WIP limit holds when one team claims four issues at once', async () => {
  const shop = await aShop(gitea, { relayed: true });
  const issues = [];
  for (const title of ['One', 'Two', 'Three', 'Four']) issues.push(await shop.issue(title, 'ready'));
  // All four have found room before any of them writes.
  shop.relay.on(/^POST .*\/labels/, barrier(4), 4);

  const results = await Promise.all(issues.map((issue) => shop.a.run('loop', 'claim', `${issue}`, '--plan', 'Go')));

  expect(results.map(({ code }) => code).sort()).toEqual([0, 0, 3, 3]);
  const labels = results.map(({ code }) => (code === 0 ? ['in-progress', 'ready', 'team:a'] : ['ready']));
  expect(await Promise.all(issues.map(shop.labels))).toEqual(labels);
});

test('a claim whose reply is lost is posted once; one that cannot be posted leaves the issue free', async () => {
  const shop = await aShop(gitea, { relayed: true });
  const [one, two] = [await shop.issue('One', 'ready'), await shop.issue('Two', 'ready')];

  shop.relay.on(/^POST .*\/comments/, 'mute', 1);
  await shop.a.loop('claim', one, '--plan', 'Go');
  expect(await shop.comments(one)).toHaveLength(1);

  shop.relay.on(/^POST .*\/comments/, 'drop');
  expect(await shop.a.fails(1, 'claim', two, '--plan', 'Go')).toContain('cannot be reached');
  expect([await shop.labels(two), await shop.comments(two)]).toEqual([['ready'], []]);
});

test("the 500s with which Gitea follows a repository's first push are waited out", async () => {
  const shop = await aShop(gitea, { relayed: true });
  const issue = await shop.issue('One', 'ready');
  shop.relay.on(/^GET .*\/branches\/main/, 500, 5);
  expect((await shop.a.loop('claim', issue, '--plan', 'Go')).team).toBe('a');
});

test('every page is read: of issues, of comments and of a timeline', async () => {
  const shop = await aShop(gitea);
  const talked = await shop.issue('Much discussed', 'ready');
  for (let n = 0; n < 110; n++) await Promise.all([shop.issue(`Idea ${n}`), shop.say('b', talked, `Thought ${n}`)]);

  await shop.a.loop('claim', talked, '--plan', 'Go');
  await shop.a.loop('comment', talked, '--status', 'blocked', 'The last word');
  const tasks = await shop.owner.json('task', 'list');
  expect(tasks).toHaveLength(111);
  expect(tasks.find(({ id }) => id === `${talked}`).reason).toBe('The last word');
});
