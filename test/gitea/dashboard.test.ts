import { expect, test } from 'vitest';
import { openDashboard } from '../support/dashboard.ts';
import { aTmux } from '../support/tmux.ts';
import { aGitea } from './server.ts';
import { aShop } from './shop.ts';

const gitea = aGitea();

/** A merge on a busy machine, or the dashboard's next poll, outlasts the usual wait. */
const eventually = (read) => expect.poll(read, { timeout: 75_000, interval: 50 });

async function theOwnersScreen({ owner }) {
  const screen = await openDashboard(owner, { env: { SWARMTOP_AS: undefined } });
  owner.printed.push(() => screen.output);
  await screen.shows('WIP', 'live');
  const says = (words) => eventually(screen.words).toMatch(words);
  return Object.assign(screen, {
    says,
    /** Leaves a pager, and waits: on a busy machine an Esc would join the next key. */
    async back() {
      await screen.press('Esc');
      await screen.shows('1 Inbox');
    },
    /** Presses an action's key, waits for its prompt, answers it and waits for the result. */
    async act(key, prompt, answer, result) {
      await screen.press(key);
      await says(prompt);
      await screen.press(...answer);
      await says(result);
    },
  });
}

test('the owner moves an issue through its states with the task keys', async () => {
  const shop = await aShop(gitea);
  const issue = await shop.issue('Round prices', 'backlog');
  const screen = await theOwnersScreen(shop);
  const labels = () => shop.labels(issue);
  await screen.press('2', '/', ...'Round', 'Enter');
  await screen.shows('P promote');

  await screen.press('c');
  await screen.says('#2 is backlog; claim is for what is ready');
  await screen.act('P', 'Make #2 ready', ['Enter'], 'Promoted #2');
  await screen.act('c', 'Claim #2 for a team', ['Enter'], 'Team A claimed #2');
  expect(await labels()).toEqual(['in-progress', 'ready', 'team:a']);
  await screen.shows('1 working');
  await screen.act('f', 'Label #2 blocked', [...'No design', 'Enter'], 'Marked #2 blocked');
  expect(await labels()).toContain('blocked');
  await screen.act('r', 'Make #2 ready again', [...'See the sketch', 'Enter'], '#2 is ready again');
  expect((await shop.comments(issue)).at(-1)).toBe('olive: Owner: try again. See the sketch');
  await screen.act('w', 'Route #2 to the other team', ['Enter'], 'Routed #2 to Team B');
  expect(await labels()).toEqual(['ready', 'team:b']);
  await screen.press('t');
  await screen.says('loop has no "take over"');
  await screen.act('x', 'Move #2 to the backlog', ['Enter'], 'Moved #2 to the backlog');
  expect(await labels()).toEqual(['backlog', 'team:b']);
  await screen.act('d', 'Close #2', ['Enter'], 'Closed #2');
  expect([(await shop.item(issue)).state, await labels()]).toEqual(['closed', ['team:b']]);

  await screen.act('A', 'no claims, trains, merges or deploys', ['y'], 'Paused the loop');
  expect(await shop.labels(shop.coordination)).toEqual(['freeze', 'paused']);
  // The owner claimed in a team's name, which must not make the login look shared.
  expect((await shop.owner.run('doctor')).stdout).not.toContain('authorship');
});

test('the owner decides, builds a train from marked pull requests, grants, merges and deploys', async () => {
  const shop = await aShop(gitea);
  const issue = await shop.issue('Round prices', 'ready');
  const escalation = ['--options', 'half up or half even', '--recommendation', 'half up'];
  await shop.a.loop('comment', issue, '--status', 'needs-owner', 'Totals differ', ...escalation);
  const [one, two, three] = await shop.reviewed({ 'one.txt': '1' }, { 'two.txt': '2' }, { 'three.txt': '3' });
  const screen = await theOwnersScreen(shop);
  const header = () => screen.lines()[0];

  await screen.shows('4 need you');
  await screen.says(/Totals differ.*half up or half even/);
  await screen.act('R', 'Post your decision on #2', [...'Half up', 'Enter'], 'Decided #2');
  expect((await shop.comments(issue)).at(-1)).toBe('olive: Owner: Half up');

  await screen.shows('3 need you');
  await screen.press('g', 'Space', 'Space');
  await screen.shows('unmark 2');
  const goOn = shop.stall('gate');
  await screen.act('B', 'in a temporary worktree', ['Enter'], 'gate: checking');
  await eventually(header).toContain(`train running #${one}, #${two}`);
  await screen.press('Ctrl-c');
  await screen.says('The gate was cancelled');
  await eventually(header).not.toContain('train running');
  expect([await shop.labels(one), await shop.owner.leftovers()]).toEqual([['ready-for-owner'], []]);

  goOn();
  await screen.back();
  await screen.act('B', 'in a temporary worktree', ['Enter'], `(#${one}, #${two}) passed the gate`);
  await screen.back();
  await screen.press('g');
  await screen.act('O', 'lets a team act', [], 'until');
  await screen.press('Enter');
  await eventually(header).toContain(`Team A may merge #${one}, #${two} until`);

  await screen.act('F', 'Stop all merges and deploys', ['Enter'], 'Froze merges');
  await eventually(header).toContain('frozen');
  await screen.press('M');
  await screen.says('There is a freeze');
  await screen.act('U', 'Take the freeze label off', ['Enter'], 'Ended the freeze');

  await screen.press('M');
  await screen.says('This cannot be undone');
  await screen.press('Enter', 'Enter');
  expect(await shop.isMerged(one)).toBe(false);
  await screen.press('y');
  await screen.says(`(#${one}, #${two}) into main`);
  await screen.says('Merged train-');
  await eventually(header).not.toContain('may merge');
  expect(await Promise.all([one, two, three].map(shop.isMerged))).toEqual([true, true, false]);

  await screen.back();
  await screen.pressUntil(['E'], 'by running: sh deploy.sh');
  await screen.press('y');
  await screen.says(`with #${one}, #${two}`);
  await screen.shows('deploy: checking');
  expect(shop.owner.read(shop.desk('live')).trim()).toBe(await shop.tip());

  await screen.back();
  await screen.press('C');
  await screen.shows(/Mean train size\W+2\W+unknown/);
  await screen.back();
  await screen.act('Z', 'Pause olive/shop', ['Enter'], 'Paused the loop');
  await eventually(header).toContain('paused');
  await screen.press(':', ...'loop restart', 'Enter');
  await screen.says('Let only these items resume');
  await screen.press('Ctrl-u', ...'all', 'Enter');
  await screen.says('Ended the pause');
  expect(await shop.labels(shop.coordination)).toEqual([]);
});

test("an empty board says so, and the footer and prompts use the loop's own words", async () => {
  const shop = await aShop(gitea);
  const screen = await theOwnersScreen(shop);
  await screen.press('2');
  expect(screen.words()).not.toMatch(/No [^.]*\.team-loop\.yml/);
  await shop.issue('Round prices', 'ready');
  await screen.press('\x0c');
  await screen.shows('Round prices', 'f block');
  await screen.act('A', /Pause in loop/, ['n'], 'Round prices');
  expect(screen.words()).not.toMatch(/\b(abort|fail)\b/i);
});

test('a deploy with a commit from no pull request waits for a prompt that names it', async () => {
  const shop = await aShop(gitea);
  const { owner } = shop;
  await owner.loop('gate');
  await owner.loop('deploy', '--yes');
  await shop.pushToMain({ 'hotfix.txt': 'unreviewed\n' });
  await owner.loop('gate');
  const screen = await theOwnersScreen(shop);
  const tip = (await shop.tip()).slice(0, 7);

  await screen.act('E', 'by running: sh deploy.sh', ['y'], 'Nothing was deployed');
  await screen.act('E', `with a commit from no pull request (${tip}`, ['y'], `Deployed main @ ${tip}`);
  expect(shop.runs('deploy')).toHaveLength(2);
});

test('at 80x24, the key for unclear words quotes them and posts only what the owner fills in', async () => {
  const shop = await aShop(gitea);
  const [pull] = await shop.pulls('a', [{ 'one.txt': '1' }]);
  const words = `Owner: merge #${pull} until 6pm, I will deploy myself`;
  await shop.say('owner', 1, words);
  const pane = aTmux(shop.owner).open('swarmtop');
  await pane.shows('K confirm');

  pane.press('K');
  await pane.shows(new RegExp(`Confirm in loop.*\\n.*"${words}"`));
  pane.press('Enter');
  await pane.shows('This is needed: the team');
  for (const [field, text] of Object.entries({ team: 'a', prs: pull, actions: 'merge', until: '2099-01-01T18:00Z' })) {
    pane.type(String(text));
    await pane.shows(new RegExp(`│ ${field} +${text}`));
    pane.press('Enter');
  }
  await pane.shows(`Let Team A merge #${pull} until 2099`);
  expect(await shop.comments(1)).toEqual([`olive: ${words}`]);
  pane.press('y');
  await eventually(async () => (await shop.comments(1)).slice(1)).toEqual([
    `olive: Owner: Team A may merge PR ${pull} until 2099-01-01T18:00:00Z`,
  ]);
});

test('in tmux at 80x24, the dashboard hears of a new question, and quitting during a gate lets go of the train', async () => {
  const shop = await aShop(gitea);
  const { owner } = shop;
  const [pull] = await shop.reviewed({ 'one.txt': '1' });
  const pane = aTmux(owner).open('swarmtop; echo "ended with $?"; cat');
  await pane.shows('1 needs you');
  await shop.issue('Which currency?', 'needs-owner');
  await eventually(() => pane.screen()).toContain('2 need you');

  shop.stall('gate');
  pane.press('B');
  await pane.shows('temporary worktree');
  pane.press('Enter');
  await pane.shows('gate: checking');
  pane.press('q');
  await pane.shows('train running');
  pane.press('q');
  await pane.shows('ended with 0');
  expect([await shop.labels(pull), await owner.leftovers()]).toEqual([['ready-for-owner'], []]);
});
