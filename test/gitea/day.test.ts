import { expect, test } from 'vitest';
import { aGitea } from './server.ts';
import { aShop } from './shop.ts';

const gitea = aGitea();

test('setup makes the config, the labels and the pinned issue, and a second run changes nothing', async () => {
  const shop = await aShop(gitea, { setUp: false });
  const { owner } = shop;
  await shop.api('owner', 'POST', '/labels', { name: 'Ready', color: '123456' });
  const forge = async () => [await shop.api('owner', 'GET', '/labels'), await shop.api('owner', 'GET', '/issues')];

  const before = await forge();
  expect((await owner.loop('setup', '--forge', 'gitea', '--dry-run')).diff).toContain('label: needs-owner');
  expect([owner.has('.team-loop.yml'), await forge()]).toEqual([false, before]);

  await owner.loop('setup', '--forge', 'gitea', '--team-a', 'Red: "one"', '--gate', 'sh gate.sh');
  const [labels, issues] = await forge();
  const config = owner.read('.team-loop.yml');
  expect(labels.map(({ name }) => name).sort()).toEqual(
    `Ready backlog blocked deployed freeze in-progress needs-owner paused ready-for-owner severity:critical
    severity:high severity:low severity:medium team:a team:any team:b train-running`.split(/\s+/),
  );
  expect(issues).toMatchObject([{ title: 'Team loop coordination', pin_order: 1 }]);
  expect((await owner.json('status')).agents.map(({ name }) => name)).toEqual(['Red: "one"', 'Team B']);

  expect((await owner.loop('setup')).summary).toBe('The loop is already set up');
  expect([await forge(), owner.read('.team-loop.yml')]).toEqual([[labels, issues], config]);
  expect((await owner.run('doctor')).code).toBe(0);

  const issue = await shop.issue('Use the label that was there');
  await owner.loop('promote', issue);
  expect(await shop.labels(issue)).toEqual(['Ready']);
});

test('a whole day: promote, claim, block, escalate, decide, review, train, grant, merge, deploy, scorecard', async () => {
  const shop = await aShop(gitea);
  const { owner, a, b } = shop;
  const rounding = await shop.issue('Round prices', 'backlog');
  const refunds = await shop.issue('Add refunds', 'backlog', 'severity:high');

  expect(await a.isRefused('claim', rounding, '--plan', 'Round')).toContain('is backlog, not ready');
  expect((await a.loop('next')).next).toMatchObject({ kind: 'backlog', items: [rounding, refunds] });
  expect(await a.isRefused('promote', rounding)).toContain("the owner's decision");
  expect(await a.isRefused('promote', rounding, '--as', 'owner')).toContain("the token is not an owner's");
  await owner.loop('promote', rounding);
  await owner.loop('promote', refunds, '--team', 'b');

  expect((await a.loop('next')).next).toMatchObject({ kind: 'claim', items: [rounding] });
  expect(await a.isRefused('claim', refunds, '--plan', 'Refund')).toContain('routed to Team B');
  await a.loop('claim', rounding, '--plan', 'Round in one place');
  await b.loop('claim', refunds, '--plan', 'Add the route');
  expect(await shop.labels(rounding)).toEqual(['in-progress', 'ready', 'team:a']);
  expect(await shop.comments(rounding)).toEqual([
    `alpha: Status: claimed | Team: Team A | Issue #${rounding}\nPlan: Round in one place`,
  ]);

  await b.loop('comment', refunds, '--status', 'blocked', 'The sandbox key');
  expect(await owner.json('task', 'show', `${refunds}`)).toMatchObject({
    status: 'blocked',
    reason: 'The sandbox key',
  });
  await b.loop('unblock', refunds);

  const escalation = ['--options', 'A) half up; B) half even', '--recommendation', 'A, as the tills do'];
  await a.loop('comment', rounding, '--status', 'needs-owner', 'Totals differ by a cent', ...escalation);
  const [question] = await owner.json('inbox', 'list');
  expect(question).toMatchObject({ tier: 1, subject: `${rounding}`, options: expect.arrayContaining(['decide']) });
  expect(question.why).toMatch(/differ by a cent.*half even.*as the tills do/);
  expect(await owner.loop('decide', rounding, 'Round half up')).toMatchObject({ told: true });
  expect((await shop.comments(rounding)).at(-1)).toBe('olive: Owner: Round half up');
  expect(await owner.json('inbox', 'list')).toEqual([]);

  const [first] = await shop.pulls('a', [{ 'prices.txt': 'apple 1.00\n' }], `Closes #${rounding}`);
  const [second] = await shop.pulls('b', [{ 'payments/refund.txt': 'yes\n' }], `Fixes #${refunds}`);
  expect(await a.isRefused('train', first, second)).toBe(
    `#${first} has not been reviewed. #${second} has not been reviewed.`,
  );
  expect(await b.isRefused('review', second)).toContain('risk paths (payments/refund.txt)');
  await b.loop('review', first, '--findings', 'None');
  await a.loop('review', second);
  expect((await owner.json('inbox', 'list')).map(({ subject }) => Number(subject)).sort()).toEqual([first, second]);

  const { train, tree } = await a.loop('train', first, second);
  expect(train).toMatch(/^train-\d{8}-1$/);
  expect(await a.isRefused('merge', train, '--yes')).toContain('No decision or live grant');
  const [waiting] = await owner.json('inbox', 'list');
  expect([waiting.why, waiting.options[0]]).toEqual([expect.stringContaining(`Team A's ${train}`), 'grant']);
  await shop.grant([first, second], 'merge,deploy');
  expect((await a.loop('next')).next.command).toBe(`swarmtop loop merge ${train} --team a --yes`);
  expect((await owner.json('status')).sources[0].badges[0].text).toContain('Team A may merge+deploy');
  expect(await a.fails(2, 'merge', train)).toContain('--yes');
  await a.loop('merge', train, '--yes');
  expect(await a.git('rev-parse', `${await shop.tip()}^{tree}`)).toBe(tree);
  expect(a.read(`.team-loop/trains/${train}.env`)).toMatch(/^owner_authorization=Owner: Team A may merge and deploy/m);
  const all = [rounding, refunds, first, second];
  for (const number of all) expect((await shop.item(number)).state).toBe('closed');
  expect(await Promise.all(all.map(shop.labels))).toEqual([['team:a'], ['severity:high', 'team:b'], [], []]);

  expect((await a.loop('next')).next).toMatchObject({ kind: 'deploy', items: [first, second] });
  const { report } = await a.loop('deploy', '--yes');
  expect(owner.read(shop.desk('live')).trim()).toBe(await shop.tip());
  const reports = (await shop.comments(shop.coordination)).filter((text) => text.includes('Status: deployed'));
  expect(reports).toEqual([expect.stringContaining(`Included PRs: #${first}, #${second}.`)]);
  for (const number of all) {
    expect(await shop.labels(number)).toContain('deployed');
    expect((await shop.comments(number)).at(-1)).toContain(`Report: ${report}`);
  }
  expect(await a.isRefused('deploy', '--yes')).toContain('already deployed');
  expect([shop.runs('gate').length, shop.runs('deploy').length]).toEqual([1, 1]);

  const { current, previous, text } = await a.loop('scorecard');
  expect(current).toMatchObject({
    mergedPulls: 2,
    gateRunsPerMergedPull: 0.5,
    issuesOpened: 2,
    queueNetChange: 0,
    meanTrainSize: 2,
    certifiedShare: 1,
    deploys: 1,
    failedDeployShare: 0,
  });
  expect(previous).toMatchObject({ mergedPulls: 0, claimLatencyMedian: null, failedDeployShare: null });
  expect(text).toMatch(/Mean train size +\| +2 \| +unknown/);
  await owner.loop('incident', 'Rolled back');
  // The owner's clone has no certificates or manifests.
  expect((await owner.loop('scorecard')).current).toEqual({ ...current, failedDeployShare: 1 });
  expect((await a.run('log')).stdout).toMatch(/Deployed main @/);
});
