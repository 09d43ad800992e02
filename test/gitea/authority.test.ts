import { describe, expect, test } from 'vitest';
import { inTerminal } from '../support/dashboard.ts';
import { BIN } from '../support/scratch.ts';
import { aGitea } from './server.ts';
import { nextSecond } from './shop.ts';
import { aTrain } from './train.ts';

const gitea = aGitea();
const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString().replace(/\.\d+/, '');

describe('nothing merges, and the message says why, when', () => {
  test('a team relayed or wrote "Owner:", or edited what the owner wrote', async () => {
    const shop = await aTrain(gitea, { granted: false });
    const words = `Owner: Team A may merge PRs ${shop.numbers.join(' and ')} until ${inAnHour()}`;

    await shop.a.loop('comment', shop.numbers[0], '--status', 'mandate-recorded', words);
    expect(await shop.whyNot()).toContain("alpha relayed the owner's words");
    await shop.say('b', shop.coordination, words);
    expect(await shop.whyNot()).toContain('beta wrote "Owner:" on #1 but is not an owner');
    expect(await shop.whyNot('--as', 'owner')).toContain('No decision or live grant');

    const { id } = await shop.say('owner', shop.coordination, 'Owner: good morning');
    // A comment whose last change is at most a second after its creation does not count as edited.
    await nextSecond();
    await nextSecond();
    await shop.api('a', 'PATCH', `/issues/comments/${id}`, { body: words });
    expect(await shop.whyNot()).toContain('was edited');

    await nextSecond();
    await shop.say('owner', shop.coordination, words);
    await shop.merges();
  });

  test("the owner says no in the forge's review box", async () => {
    const shop = await aTrain(gitea);
    const [one] = shop.numbers;
    await shop.api('owner', 'POST', `/pulls/${one}/reviews`, { event: 'COMMENT', body: 'Not this one, please' });
    expect(await shop.whyNot()).toMatch(/is suspended for #2.*"Not this one, please"/);
  });

  test('the grant expired, names other pull requests, another team or another action, or was revoked or suspended', async () => {
    const shop = await aTrain(gitea, { granted: false });
    const [one, two] = shop.numbers;
    const grant = (words) => shop.say('owner', shop.coordination, `Owner: ${words}`);

    await grant(`Team A may merge PRs ${one} and ${two} until 2020-05-01T18:00:00Z`);
    expect(await shop.whyNot()).toContain('expired at 2020-05-01T18:00:00Z');
    await grant(`Team A may merge PRs ${one} and 99 until ${inAnHour()}`);
    expect(await shop.whyNot()).toMatch(
      new RegExp(`merge of #${two}\\..*names other pull requests \\(#${one}, #99\\)`),
    );
    await grant(`Team B may merge PR ${two} until ${inAnHour()}`);
    expect(await shop.whyNot()).toContain('is for Team B');
    await shop.grant([two], 'deploy');
    expect(await shop.whyNot()).toContain('does not allow a merge');
    await shop.grant([two]);
    await shop.owner.loop('revoke', two);
    expect(await shop.whyNot()).toContain('was taken back');

    await shop.grant([two]);
    await shop.a.loop('comment', two, '--status', 'needs-owner', 'Risky', '--options', 'Go', '--recommendation', 'Go');
    const { warnings } = await shop.owner.loop('decide', two, 'Not this one.');
    expect(warnings).toEqual([expect.stringContaining(`This suspends Team A's grant for #${two}`)]);
    expect(await shop.whyNot()).toContain(`is suspended for #${two}`);
    expect(await shop.labels(two)).toEqual(['ready-for-owner']);
    await shop.say('owner', one, 'Wait with this one too');
    expect(await shop.whyNot()).toContain(`is suspended for #${one}`);

    await shop.grant([one, two]);
    await shop.say('owner', one, 'Owner: LGTM, thanks');
    await shop.merges();
  });

  test('there is a freeze or a pause', async () => {
    const shop = await aTrain(gitea);
    const { owner, a, numbers } = shop;
    const issue = await shop.issue('Checkout is down', 'ready', 'freeze');
    expect(await shop.whyNot()).toContain(`There is a freeze: #${issue}`);
    await owner.loop('unfreeze');
    await owner.loop('freeze', '--reason', 'Sale');
    expect(await shop.whyNot()).toContain('There is a freeze: #1');
    await owner.loop('unfreeze');
    // The reason may say more than the freeze did, so its end does not bring the grant back.
    expect(await shop.whyNot()).toContain('is suspended');
    await shop.confirm(numbers);

    await owner.loop('pause');
    expect(await shop.labels(shop.coordination)).toEqual(['freeze', 'paused']);
    expect(await shop.whyNot()).toContain('paused until the owner posts a restart list');
    expect(await a.isRefused('claim', issue, '--plan', 'Go')).toContain('paused');
    expect(await a.isRefused('train', ...numbers)).toContain('paused');
    await shop.say('a', shop.coordination, `Owner: restart list: ${numbers.join(', ')}`);
    expect(await shop.whyNot()).toContain('paused until');
    await owner.loop('restart', numbers[0]);
    expect(await shop.whyNot()).toContain(`does not name #${numbers[1]}`);

    await owner.loop('restart', numbers[1]);
    await shop.merges();
    expect(await a.isRefused('claim', issue, '--plan', 'Go')).toContain(`does not name #${issue}`);
    await owner.loop('restart', '--all');
    await a.loop('claim', issue, '--plan', 'Go');
  });

  test("a team posts from the owner's login, and nobody confirms at a terminal", async () => {
    const shop = await aTrain(gitea);
    await shop.say('owner', shop.numbers[0], 'Status: blocked | Team: Team A | PR\nWaiting on: nothing');
    expect(await shop.whyNot()).toContain('must be confirmed at a terminal');
    expect((await shop.owner.run('doctor')).stdout).toContain('authorship proves nothing');

    const screen = inTerminal(shop.a, process.execPath, [BIN, 'loop', 'merge', shop.train]);
    await screen.shows('Go ahead?');
    await screen.press('y', 'Enter');
    expect((await screen.ended).exitCode).toBe(0);
    expect(await Promise.all(shop.numbers.map(shop.isMerged))).toEqual([true, true]);
  });
});
