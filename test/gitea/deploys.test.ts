import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inTerminal } from '../support/dashboard.ts';
import { BIN, eventually } from '../support/scratch.ts';
import { aGitea } from './server.ts';
import { aShop } from './shop.ts';

const gitea = aGitea();

/** Team A has merged one pull request, under a grant for `actions`. */
async function aMergedShop(actions = 'merge,deploy') {
  const shop = await aShop(gitea, { relayed: true });
  const [pull] = await shop.reviewed({ 'one.txt': '1\n' });
  await shop.grant([pull], actions);
  await shop.a.loop('merge', (await shop.a.loop('train', pull)).train, '--yes');
  const reports = async () => (await shop.comments(1)).filter((text) => text.includes('Status: deployed'));
  return { ...shop, pull, reports };
}

test("a deploy needs authority, no freeze, and a certificate or the owner's exception", async () => {
  const shop = await aMergedShop('merge');
  const { owner, a } = shop;
  expect(await a.isRefused('deploy', '--yes')).toContain('does not allow a deploy');
  await shop.grant([shop.pull], 'deploy');
  await owner.loop('freeze');
  expect(await a.isRefused('deploy', '--yes')).toContain('There is a freeze');
  await owner.loop('unfreeze');
  await shop.pushToMain({ 'hotfix.txt': 'untested\n' });
  expect(await a.isRefused('deploy', '--yes', '--exception', 'Trust me')).toContain('has no certificate');
  expect(await owner.isRefused('deploy', '--yes')).toContain('has no certificate');
  expect(shop.runs('deploy')).toEqual([]);

  await owner.git('checkout', '-q', '-b', 'elsewhere', 'HEAD~1');
  await owner.loop('deploy', '--yes', '--exception', 'The site is down');

  expect(owner.read(shop.desk('live')).trim()).toBe(await shop.tip());
  expect((await shop.comments(1)).slice(-2)).toEqual([
    expect.stringMatching(/^olive: Owner: deploy main @ \w+ without a certificate: The site is down$/),
    expect.stringMatching(/by the owner's exception.*\nFrom no pull request: \w{7} Change hotfix.txt\.$/s),
  ]);
});

test('a commit that was pushed straight to main goes out under no grant, and the owner is asked about it', async () => {
  const shop = await aMergedShop();
  const { owner, a } = shop;
  await a.loop('deploy', '--yes');
  await shop.pushToMain({ 'hotfix.txt': 'unreviewed\n' });
  const named = `a commit from no pull request (${(await shop.tip()).slice(0, 7)} Change hotfix.txt)`;
  const [next] = await shop.reviewed({ 'two.txt': '2\n' });
  await shop.grant([next], 'merge,deploy');
  await a.loop('merge', (await a.loop('train', next)).train, '--yes');

  expect(await a.isRefused('deploy', '--yes')).toContain(named);

  owner.env.TEAM_LOOP_CERTIFICATE_DIR = `${a.dir}/.team-loop/certificates`;
  const screen = inTerminal(owner, process.execPath, [BIN, 'loop', 'deploy']);
  await screen.shows('Go ahead?');
  await screen.press('y', 'Enter');
  await screen.shows('Change hotfix.txt');
  expect(shop.runs('deploy')).toHaveLength(1);
  await screen.press('y', 'Enter');
  expect([(await screen.ended).exitCode, shop.runs('deploy').length]).toEqual([0, 2]);
});

test('a deploy that fails is reported as failed, and labels nothing', async () => {
  const shop = await aMergedShop();
  shop.owner.write(shop.desk('deploy-fails'), '');
  expect(await shop.a.fails(1, 'deploy', '--yes')).toContain('failed with exit code 1');
  expect([await shop.labels(shop.pull), await shop.reports()]).toEqual([[], []]);

  rmSync(shop.desk('deploy-fails'));
  await shop.a.loop('deploy', '--yes');
  expect((await shop.a.loop('scorecard')).current).toMatchObject({ deploys: 2, failedDeployShare: 0.5 });
});

test('a report that could not be finished is finished later, with no second deploy and no second report', async () => {
  const shop = await aMergedShop();
  const mend = shop.relay.on(new RegExp(`^POST .*/issues/${shop.pull}/labels`), 'drop');
  expect(await shop.a.fails(1, 'deploy', '--yes')).toContain('its report is not complete');

  mend();
  await shop.a.loop('deploy', '--yes');

  expect([shop.runs('deploy').length, (await shop.reports()).length]).toEqual([1, 1]);
  expect(await shop.labels(shop.pull)).toEqual(['deployed']);
  expect((await shop.comments(shop.pull)).filter((text) => text.includes('Report:'))).toHaveLength(1);
});

test('a deploy that was killed is not repeated unless that is asked for', async () => {
  const shop = await aMergedShop();
  const goOn = shop.stall('deploy');
  const deploy = shop.a.start(['loop', 'deploy', '--yes']);
  await eventually(() => deploy.seen.stderr).toContain('deploy: checking');
  deploy.child.kill('SIGKILL');
  goOn();
  await deploy.ended;

  expect(await shop.a.isRefused('deploy', '--yes')).toContain('was cut short');
  await shop.a.loop('deploy', '--yes', '--again');
  expect([shop.runs('deploy').length, await shop.a.leftovers()]).toEqual([2, []]);
});

test('a second release reports only what is new', async () => {
  const shop = await aMergedShop();
  const { commit } = await shop.a.loop('deploy', '--yes');
  const [next] = await shop.reviewed({ 'two.txt': '2\n' });
  await shop.a.loop('train', next, '--name', 'evening');
  await shop.say('owner', shop.coordination, `Owner: merge and deploy PR ${next}`);
  await shop.a.loop('merge', 'evening', '--yes');

  expect((await shop.a.loop('deploy', '--yes')).pulls).toEqual([next]);
  expect((await shop.reports()).at(-1)).toContain(`Previous: ${commit.slice(0, 7)}`);
});
