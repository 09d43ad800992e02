/** An owner who writes only in the forge's web page gets what they asked for, or finds in the inbox why not. */
import { expect, test } from 'vitest';
import { openDashboard } from '../support/dashboard.ts';
import { eventually } from '../support/scratch.ts';
import { aGitea } from './server.ts';
import { aShop, nextSecond } from './shop.ts';
import { aTrain } from './train.ts';

const gitea = aGitea();
const itemOfKind = async (shop, wanted) => (await shop.inbox()).find(({ kind }) => kind === wanted);

test('any later word suspends a grant, the owner and the team both see why, and "confirm" brings it back', async () => {
  const shop = await aTrain(gitea);
  const [one, two] = shop.numbers;
  const issue = await shop.issue('Which currency?', 'needs-owner');
  const lineComment = { event: 'COMMENT', comments: [{ path: 'one.txt', body: 'Why one?', new_position: 1 }] };
  for (const [words, say, option] of [
    ['Owner: Freeze. Payments are failing.', (text) => shop.say('owner', 1, text), 'freeze'],
    ['这个先不要动', (text) => shop.say('owner', one, text), 'dismiss'],
    ['I would rather sleep on it', (text) => shop.say('owner', two, text), 'confirm'],
    ['No merges today', (text) => shop.owner.loop('decide', issue, text), 'dismiss'],
    ['Not today either', (text) => shop.owner.loop('decide', 1, text), 'dismiss'],
    ['Why one?', () => shop.api('owner', 'POST', `/pulls/${one}/reviews`, lineComment), 'confirm'],
    ['Lunch is at one', (text) => shop.say('owner', 1, text), 'confirm'],
  ]) {
    await say(words);
    expect(await shop.whyNot()).toContain(words);
    const item = await itemOfKind(shop, 'suspended');
    expect([item.why, item.options[0]]).toEqual([expect.stringContaining(words), option]);
    expect((await shop.a.loop('next')).text).toContain(words);
    await shop.confirm(shop.numbers);
  }
  expect(await itemOfKind(shop, 'suspended')).toBeUndefined();
  await shop.merges();
});

test('a team cannot undo what the owner did without a comment', async () => {
  const shop = await aTrain(gitea);
  const [one, two] = shop.numbers;
  const change = (who, number, fields) => shop.api(who, 'PATCH', `/issues/${number}`, fields);
  const inOrder =
    (...steps) =>
    async () => {
      for (const step of steps) await step();
    };
  const design = await shop.issue('Design');
  for (const [words, act] of [
    [
      'Closed this pull request',
      inOrder(
        () => change('owner', one, { state: 'closed' }),
        () => change('a', one, { state: 'open' }),
      ),
    ],
    [
      'Changed the branch',
      inOrder(
        () => shop.api('a', 'POST', '/branches', { new_branch_name: 'staging' }),
        () => shop.api('a', 'PATCH', `/pulls/${one}`, { base: 'staging' }),
        () => shop.api('a', 'PATCH', `/pulls/${one}`, { base: 'main' }),
      ),
    ],
    ['breaks tax', () => change('owner', two, { title: 'DO NOT MERGE: breaks tax' })],
    [
      'Ended the freeze without the owner',
      inOrder(
        () => shop.label(1, 'freeze'),
        () => shop.api('a', 'DELETE', '/issues/1/labels'),
      ),
    ],
    [
      '这个方案不对',
      inOrder(
        () => change('a', one, { body: `Closes #${design}` }),
        () => shop.say('owner', design, '这个方案不对'),
        () => change('a', one, { body: 'Rounds prices.' }),
      ),
    ],
    [
      'Payments are failing',
      inOrder(
        () => shop.api('owner', 'POST', '/issues', { title: `Keep #${one} back`, body: 'Payments are failing' }),
        nextSecond,
      ),
    ],
  ]) {
    await act();
    expect(await shop.whyNot()).toContain(words);
    await shop.confirm(shop.numbers);
  }
  await shop.merges();
});

test('in the dashboard, Ctrl-l fetches, and confirming takes each choice from the owner', async () => {
  const shop = await aTrain(gitea);
  const screen = await openDashboard(shop.owner, { env: { SWARMTOP_AS: undefined } });
  await screen.shows('may merge');
  await shop.say('owner', 1, 'Lunch is at one');
  await screen.press('\x0c');
  await screen.shows('suspended', 'Lunch is at one');
  await screen.press('1', 'g', 'a');
  await screen.shows('Choose what you allow');
  const said = await shop.comments(1);
  for (const [needed, typed] of [
    ['the team that may act', 'a'],
    ['the pull requests that it covers', shop.numbers.join(' ')],
    ['what it may do', 'merge'],
    ['the end', '90m'],
  ]) {
    await screen.press('Enter');
    await screen.shows(`This is needed: ${needed}`);
    await screen.press(...typed, 'Enter');
  }
  await screen.shows('Let Team A merge #2, #3 for 90m', 'Lunch is at one');
  expect(await shop.comments(1)).toEqual(said);
  await screen.press('y');
  await screen.shows('Granted');
  await shop.merges();
});

test("deleting the owner's no restores nothing, and deleting a decision ends it", async () => {
  const shop = await aTrain(gitea);
  const no = await shop.say('owner', shop.numbers[0], 'Not today');
  await shop.whyNot();
  await shop.api('a', 'DELETE', `/issues/comments/${no.id}`);
  expect(await shop.whyNot()).toContain('"Not today"');

  const yes = await shop.say('owner', shop.numbers[0], 'Owner: merge this');
  await shop.a.loop('merge', shop.train, '--dry-run');
  await shop.api('owner', 'DELETE', `/issues/comments/${yes.id}`);
  expect(await shop.whyNot()).toContain('was deleted');
});

test('a decision does not cover a later push, and a grant does once the other team has approved it', async () => {
  const shop = await aShop(gitea);
  const { a, b } = shop;
  const [pull] = await shop.reviewed({ 'one.txt': '1\n' });
  await shop.say('owner', pull, 'Owner: merge this');
  await shop.amend(pull, { 'one.txt': 'unseen\n' });
  await a.loop('review', pull);
  await a.loop('train', pull, '--name', 't');
  expect(await a.isRefused('merge', 't', '--yes')).toContain(`was made before #${pull} changed`);
  expect((await shop.inbox())[0].why).toContain(`was made before #${pull} changed`);

  await shop.grant([pull]);
  await shop.amend(pull, { 'one.txt': 'later still\n' });
  await a.loop('review', pull);
  await a.loop('train', pull, '--name', 't');
  expect(await a.isRefused('merge', 't', '--yes')).toContain('nobody outside its team has approved that head');
  await b.loop('review', pull);
  await a.loop('merge', 't', '--yes');
  expect(await shop.isMerged(pull)).toBe(true);
});

test("the owner's request for changes holds through a push and a review, until the owner approves", async () => {
  const shop = await aShop(gitea);
  const { a, b } = shop;
  const [pull] = await shop.pulls('a', [{ 'one.txt': '1\n' }]);
  await shop.api('owner', 'POST', `/pulls/${pull}/reviews`, { event: 'REQUEST_CHANGES', body: 'Add a test' });
  expect((await a.loop('next')).next).toMatchObject({ kind: 'fix', text: expect.stringContaining('Add a test') });
  await shop.amend(pull, { 'one.txt': '2\n' });
  await b.loop('review', pull);
  await shop.grant([pull]);
  expect(await a.isRefused('train', pull)).toContain(`olive asked for changes to #${pull}: "Add a test"`);
  expect(await shop.inbox()).toMatchObject([
    { why: expect.stringContaining('until olive approves'), options: { 0: 'review' } },
  ]);

  await shop.api('owner', 'POST', `/pulls/${pull}/reviews`, { event: 'APPROVED' });
  await a.loop('merge', (await a.loop('train', pull)).train, '--yes');
  expect(await shop.isMerged(pull)).toBe(true);
});

test('plain approval and a Chinese grant allow, and a condition is an item that quotes it', async () => {
  const shop = await aTrain(gitea, { granted: false });
  const [one, two] = shop.numbers;
  await shop.say('owner', two, 'Merge it once the docs are done');
  await shop.say('owner', 1, `Owner: yes, go ahead and merge #${one}`);
  expect(await shop.whyNot()).toContain(`allows the merge of #${two}.`);
  expect((await itemOfKind(shop, 'unclear')).why).toContain('"Merge it once the docs are done"');
  await shop.confirm([two], two);
  await shop.merges();

  expect(await itemOfKind(shop, 'deploy')).toMatchObject({ tier: 1, title: `#${one}, #${two} merged, not deployed` });
  await shop.say('owner', 1, `Owner: 团队A可以合并和部署已审查的PR ${one}和${two},直到2099-01-01T09:00:00Z。`);
  await shop.a.loop('deploy', '--yes');
  await eventually(shop.inbox).toEqual([]);
});

test('a critical issue is in the inbox, and "next" has what was sent back and what the owner decided', async () => {
  const shop = await aShop(gitea);
  const { owner, a } = shop;
  const issue = await shop.issue('Checkout is down', 'ready', 'severity:critical');
  expect(await shop.inbox()).toMatchObject([{ kind: 'critical', subject: `${issue}`, tier: 1 }]);
  await a.loop('claim', issue, '--plan', 'Go');
  await owner.loop('decide', issue, 'Roll back first');
  const [pull] = await shop.reviewed({ 'one.txt': '1\n' });
  await owner.json('task', 'fail', `${pull}`, '--reason', 'It drops the cents');

  expect((await a.loop('next')).suggestions.slice(0, 2)).toMatchObject([
    { kind: 'decision', items: [issue], text: expect.stringContaining('Roll back first') },
    { kind: 'fix', items: [pull], text: expect.stringContaining('It drops the cents') },
  ]);
});
