import { expect, test } from 'vitest';
import { eventually } from '../support/scratch.ts';
import { aGitea } from './server.ts';
import { aShop } from './shop.ts';

const gitea = aGitea();
const THREE = [{ 'one.txt': '1\n' }, { 'two.txt': '2\n' }, { 'three.txt': '3\n' }];

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Starts a train, and waits until its gate runs. */
async function aStalledTrain(shop, member, pulls) {
  const before = shop.runs('gate').length;
  const goOn = shop.stall('gate');
  const started = member.start(['loop', 'train', ...pulls.map(String)]);
  await eventually(() => started.seen.stderr).toContain('gate: checking');
  for (const number of pulls) expect(await shop.labels(number)).toContain('train-running');
  return { ...started, goOn, gate: shop.runs('gate')[before] };
}

test('a train of three runs the gate once, an identical tree does not run it again, and the checkout is untouched', async () => {
  const shop = await aShop(gitea);
  const { owner } = shop;
  const pulls = await shop.reviewed(...THREE);
  await owner.git('checkout', '-q', '-b', 'draft');
  owner.write('prices.txt', 'not committed\n').write('staged.txt', 'staged\n');
  await owner.git('add', 'staged.txt');
  const checkout = async () => [
    await owner.git('status', '--porcelain', '--branch', '--', ':!.team-loop'),
    await owner.git('for-each-ref'),
    owner.read('prices.txt'),
  ];
  const before = await checkout();

  const first = await owner.loop('train', ...pulls);
  const again = await owner.loop('train', ...pulls.toReversed());
  expect([first.gateRan, again.gateRan, again.tree, shop.runs('gate').length]).toEqual([true, false, first.tree, 1]);
  expect(again.train).toBe(first.train.replace(/1$/, '2'));
  expect(owner.read(`.team-loop/certificates/${first.tree}`)).toMatch(
    new RegExp(
      `^tree=${first.tree}\ncommit=\\w{40}\nresult=passed\ntested_at=[\\dT:-]{19}Z\ngate_command=sh gate.sh\n$`,
    ),
  );
  expect(owner.read(`.team-loop/trains/${first.train}.env`).match(/^\w+(?==)/gm)).toEqual([
    ...['name', 'base', ...pulls.flatMap((number) => [`pr_${number}_head`, `pr_${number}_tree`])],
    ...['tree', 'built_at'],
  ]);

  await owner.loop('merge', first.train, '--yes');
  expect((await shop.comments(shop.coordination)).at(-1)).toMatch(/^olive: Owner: merge PRs .* in train train-/);
  expect(await owner.git('rev-parse', `${await shop.tip()}^{tree}`)).toBe(first.tree);
  expect([await checkout(), await owner.leftovers()]).toEqual([before, []]);
  expect(await owner.isRefused('merge', first.train, '--yes')).toContain('merged already');
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('a train that gets %s clears up after itself', async (signal) => {
  const shop = await aShop(gitea);
  const pulls = await shop.reviewed(THREE[0]);
  const train = await aStalledTrain(shop, shop.a, pulls);

  train.child.kill(signal);

  expect(await train.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('cancelled') });
  expect([await shop.labels(pulls[0]), await shop.a.leftovers()]).toEqual([['ready-for-owner'], []]);
  expect(shop.a.has('.team-loop')).toBe(false);
});

test('after a train is killed, its gate ends, and the next run clears its hold and its worktree', async () => {
  const shop = await aShop(gitea);
  const [one, two, three] = await shop.reviewed(...THREE);
  const train = await aStalledTrain(shop, shop.a, [one, two]);

  train.child.kill('SIGKILL');
  await eventually(() => isRunning(train.gate)).toBe(false);
  train.goOn();
  expect(await shop.a.leftovers()).toHaveLength(2);
  expect((await shop.a.loop('next')).next).toMatchObject({ kind: 'clear', items: [one, two] });
  expect((await shop.a.run('doctor')).stdout).toContain(`still holds #${one}, #${two}`);

  await shop.a.loop('train', three);
  for (const number of [one, two, three]) expect(await shop.labels(number)).toEqual(['ready-for-owner']);
  expect(await shop.a.leftovers()).toEqual([]);
});

test('a train that died on another machine holds until the owner releases it', async () => {
  const shop = await aShop(gitea);
  const [one, two] = await shop.reviewed(THREE[0], THREE[1]);
  const train = await aStalledTrain(shop, shop.a, [one]);
  train.child.kill('SIGKILL');
  train.goOn();

  expect(await shop.b.isRefused('train', two)).toContain(`Another train holds #${one}`);
  await shop.owner.loop('release', '--yes');
  await shop.b.loop('train', two);
});

test('a hold that could not be taken off is reported, and goes with the next run', async () => {
  const shop = await aShop(gitea, { relayed: true });
  const [one, two] = await shop.reviewed(THREE[0], THREE[1]);
  const mend = shop.relay.on(/^DELETE/, 'drop');
  expect((await shop.a.loop('train', one)).warnings.join()).toContain('the next run will try again');
  expect(await shop.labels(one)).toContain('train-running');

  mend();
  await shop.a.loop('train', two);
  expect(await shop.labels(one)).toEqual(['ready-for-owner']);
});

test('a merge that is killed half way goes on where it stopped', async () => {
  const shop = await aShop(gitea, { relayed: true });
  const pulls = await shop.reviewed(...THREE);
  const { train, tree } = await shop.a.loop('train', ...pulls);
  await shop.grant(pulls);

  const merge = shop.a.start(['loop', 'merge', train, '--yes']);
  const mend = shop.relay.on(new RegExp(`^POST .*/pulls/${pulls[1]}/merge`), 'drop');
  await eventually(() => merge.seen.stderr).toContain(`Merging #${pulls[1]}`);
  merge.child.kill('SIGKILL');
  await merge.ended;
  mend();
  expect(await Promise.all(pulls.map(shop.isMerged))).toEqual([true, false, false]);

  await shop.a.loop('merge', train, '--yes');
  expect(await shop.a.git('rev-parse', `${await shop.tip()}^{tree}`)).toBe(tree);
  expect(await Promise.all(pulls.map(shop.labels))).toEqual([[], [], []]);
});

test('a merge whose reply is lost is looked up, and one that never arrived is sent again', async () => {
  const shop = await aShop(gitea, { relayed: true });
  const pulls = await shop.reviewed(THREE[0], THREE[1]);
  const { train, tree } = await shop.owner.loop('train', ...pulls);
  const [first, second] = pulls.map((number) => new RegExp(`^POST .*/pulls/${number}/merge`));
  shop.relay.on(first, 'mute', 1);
  shop.relay.on(second, 'drop', 1);

  await shop.owner.loop('merge', train, '--yes');

  expect(shop.relay.count(first)).toBe(1);
  expect(await shop.owner.git('rev-parse', `${await shop.tip()}^{tree}`)).toBe(tree);
});

test("a train that the original script built is merged, on its certificate and with the forge's own review", async () => {
  const shop = await aShop(gitea);
  const { a } = shop;
  const [pull] = await shop.pulls('a', [{ 'payments/card.txt': 'visa\n' }]);
  await shop.api('b', 'POST', `/pulls/${pull}/reviews`, { event: 'APPROVED', body: 'Fine' });
  const head = (await shop.api('a', 'GET', `/pulls/${pull}`)).head.sha;
  const tree = await a.git('rev-parse', `${head}^{tree}`);
  const lines = ['name=2026-05-01-1', `base=${await shop.tip()}`, `pr_${pull}_head=${head}`, `pr_${pull}_tree=${tree}`];
  a.write('.team-loop/trains/2026-05-01-1.env', `${lines.join('\n')}\ntree=${tree}\n`);
  a.write(`.team-loop/trains/2026-05-01-1.${pull}.head`, `${head}\n`);
  await shop.say('owner', pull, 'Owner: merge this');

  // That script writes its manifest before the gate runs.
  expect(await a.isRefused('merge', '2026-05-01-1', '--yes')).toContain('its gate failed or never ran');
  a.write(`.team-loop/certificates/${tree}`, `tree=${tree}\ncommit=${head}\nresult=passed\n`);
  await a.loop('merge', '2026-05-01-1', '--yes');
  expect([await shop.isMerged(pull), shop.runs('gate')]).toEqual([true, []]);
});
