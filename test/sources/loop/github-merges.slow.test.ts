import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { resolveRemote } from '../../../src/sources/loop/commands/setup.ts';
import { secondsAgo } from './github-repository.ts';
import { aGithub } from './github-server.ts';
import { aGithubTrain } from './github-train.ts';

const MERGE = 'pulls/merge';
const IN_PROGRESS = { status: 405, body: { message: 'Merge already in progress' } };

describe('a merge that answers 502 and then "already in progress"', () => {
  test('is looked up until it lands, and the train goes on', async () => {
    const { github, repository, a, merged } = await aGithubTrain();
    github.on(MERGE, { status: 502 });
    github.on(MERGE, () => {
      github.on('pulls/get', () => undefined);
      github.on('pulls/get', () => void repository.merge(repository.items[3], repository.tipOf('one')));
      return IN_PROGRESS;
    });
    await a.loop('merge', 't', '--yes');
    expect([merged(), github.count(MERGE)]).toEqual([[4, 5], 3]);
  });

  test('is never reported as "nothing was merged" when its result cannot be seen', async () => {
    const { github, repository, a, merged } = await aGithubTrain();
    github.on(MERGE, { status: 502 });
    github.on(MERGE, () => github.on('pulls/get', { status: 500 }, 99) && IN_PROGRESS);
    const message = await a.fails(1, 'merge', 't', '--yes');
    expect(message).toContain('Whether #4 merges is not known yet');
    expect(message).not.toContain('Nothing was merged');

    github.mend();
    repository.merge(repository.items[3], repository.tipOf('one'));
    await a.loop('merge', 't', '--yes');
    expect(merged()).toEqual([4, 5]);
  });
});

test('a forge that stays busy with its own check is asked until it merges', async () => {
  const { github, a, merged } = await aGithubTrain();
  github.on(MERGE, { status: 405, body: { message: 'Please try again later' } }, 9);
  await a.loop('merge', 't', '--yes');
  expect([merged(), github.count(MERGE)]).toEqual([[4, 5], 11]);
});

test("a merge that meets a rate limit hears the owner's no before it is sent again", async () => {
  const { github, repository, whyNot, merged } = await aGithubTrain();
  github.on(
    MERGE,
    () => repository.say('olive', 4, 'Hang on') && { status: 403, headers: { 'retry-after': '1' }, body: {} },
  );
  expect(await whyNot()).toContain('"Hang on"');
  expect([merged(), github.count(MERGE)]).toEqual([[], 1]);
});

test.each([403, 429, 503])(
  'a %i with retry-after is obeyed by the next command too, whatever it says',
  async (status) => {
    const github = await aGithub();
    const owner = github.member('olive');
    github.on('repos/get-branch', { status, headers: { 'retry-after': '900' }, body: { message: 'Slow down' } });
    for (const _run of [1, 2])
      expect((await owner.json('status')).problems[0].message).toContain('rate limit is reached');
    expect(github.log).toHaveLength(1);
  },
);

test('the newest of over 2,500 comments on the coordination issue are read', async () => {
  const github = await aGithub();
  const { repository } = github;
  const longAgo = 40 * 86_400;
  repository.add('Team loop coordination', ['paused'], { at: secondsAgo(longAgo) });
  for (let n = 0; n < 2550; n++) repository.say('beta', 1, `Note ${n}`, secondsAgo(longAgo - n));
  repository.say('olive', 1, 'Owner: restart list: #7', secondsAgo(longAgo - 3000));
  expect((await github.member('olive').json('status')).sources[0].badges[0].text).toBe('paused but for #7');
});

test("a team's merge is stopped by a later push, a dismissed request for changes, and checks", async () => {
  const { github, repository, a, whyNot, merged } = await aGithubTrain();
  const [pull, head] = [repository.items[3], repository.tipOf('one')];

  pull.pushedAt = secondsAgo(-5);
  expect(await whyNot()).toContain('was made before #4 changed');
  delete pull.pushedAt;

  pull.reviews.push({
    id: 7,
    user: { login: 'olive' },
    state: 'DISMISSED',
    commit_id: 'c'.repeat(40),
    submitted_at: pull.at,
  });
  const dismissal = { actor: { login: 'alpha' }, dismissed_review: { review_id: 7, state: 'changes_requested' } };
  repository.events.push({ number: 4, dismissal });
  expect(await whyNot()).toContain('olive asked for changes to #4');
  dismissal.actor.login = 'olive';

  repository.checks[head] = [
    { name: 'build', conclusion: 'TIMED_OUT' },
    { context: 'lint', state: 'SUCCESS' },
  ];
  expect(await whyNot()).toContain('The checks of #4 failed (build)');
  repository.checks[head][0].conclusion = null;
  expect(await whyNot()).toContain('are still running (build)');
  repository.checks[head][0].conclusion = 'SKIPPED';
  const notAccessible = { status: 200, body: { errors: [{ message: 'Resource not accessible' }] } };
  let asked = 0;
  github.on('graphql', () => (asked++ % 2 === 0 ? notAccessible : undefined), 99);
  expect(await whyNot()).toContain('are still running (all checks)');
  github.mend();
  github.on('graphql', notAccessible, 99);
  expect(await whyNot()).toMatch(/cannot be read .*Resource not accessible/);
  github.mend();

  await a.loop('merge', 't', '--yes');
  expect(merged()).toEqual([4, 5]);
});

test("the owner's close, and words on an issue that the pull request no longer names, suspend", async () => {
  const { repository, whyNot } = await aGithubTrain();
  const [issue, pull] = [repository.items[1], repository.items[3]];
  const closed = { id: 1, event: 'closed', actor: { login: 'olive' }, created_at: secondsAgo(0) };
  repository.issueEvents.push({ ...closed, issue: repository.issue(pull) });
  expect(await whyNot()).toContain('Closed this pull request');

  const { number } = repository.add('Unlinked', issue.labels);
  const source = { issue: { ...repository.issue(pull), html_url: 'https://example.invalid/acme/shop/pull/4' } };
  repository.events.push({ number, source });
  repository.say('olive', number, 'Wrong approach', secondsAgo(-1));
  expect(await whyNot()).toContain('"Wrong approach"');
});

test("the branch's rulesets and protection are read before the first merge", async () => {
  const { github, repository, owner, a, whyNot, merged } = await aGithubTrain();
  const rule = (type, parameters = undefined) => ({
    $as: `repository-rule-${type.replaceAll('_', '-')}`,
    type,
    ...(parameters && { parameters }),
  });
  const required = { required_status_checks: [{ context: 'ci' }], strict_required_status_checks_policy: true };
  for (const [rules, reason] of [
    [
      [rule('required_status_checks', required)],
      /needs up-to-date heads.*#5 has not passed the required checks \(ci\)/,
    ],
    [[rule('merge_queue')], /only through a merge queue/],
    [[rule('required_linear_history')], /does not allow merge commits/],
    [[rule('pull_request', { required_approving_review_count: 2 })], /#4 has 1 of the 2 approvals/],
  ]) {
    repository.rules = rules;
    expect(await whyNot()).toMatch(reason);
  }
  repository.rules = [];
  repository.items[4].mergeState = 'blocked';
  expect(await whyNot()).toContain("#5 is blocked by the branch's rules");
  delete repository.items[4].mergeState;

  repository.protection = { required_status_checks: { contexts: ['ci'], strict: false } };
  for (const branch of ['one', 'two'])
    repository.checks[repository.tipOf(branch)] = [{ context: 'ci', state: 'SUCCESS' }];
  expect(await whyNot()).toContain('this token cannot read whether it needs up-to-date heads');
  expect(github.count(MERGE)).toBe(0);
  await owner.loop('grant', '--team', 'a', '--prs', 4, 5, '--until', '1h');
  await a.loop('merge', 't', '--yes');
  expect(merged()).toEqual([4, 5]);
});

test('with 2,000 open issues, a quiet poll takes at most 5 requests, a claim 25 and a merge of two 60', async () => {
  const { github, repository, owner, a, merged } = await aGithubTrain({ idleIssues: 2000 });
  const b = github.member('beta');
  const requestsOf = async (work) => {
    github.log.length = 0;
    await work();
    return github.log.length;
  };
  // A pull request that changed in the last two seconds is read again, so the poll would not be a quiet one.
  for (const item of repository.items) item.updatedAt = item.at;
  for (const member of [owner, b]) await member.json('inbox', 'list');

  const poll = await requestsOf(() => owner.json('inbox', 'list'));
  const claim = await requestsOf(() => b.loop('claim', 1000, '--plan', 'Go'));
  const merge = await requestsOf(() => a.loop('merge', 't', '--yes'));

  console.log(`requests: a quiet poll ${poll}, a claim ${claim}, a merge of two ${merge}`);
  expect([merged(), repository.items[999].labels]).toEqual([
    [4, 5],
    ['ready', 'team:b', 'in-progress'],
  ]);
  expect(poll).toBeLessThanOrEqual(5);
  expect(claim).toBeLessThanOrEqual(25);
  expect(merge).toBeLessThanOrEqual(60);
});

test.each([
  ['no decision', []],
  ['a decision that later words suspended', ['Owner: merge PRs 4 and 5', 'Lunch is at one']],
])("with 2,000 open issues and %s, the owner's merge of a team's two takes at most 60", async (_, comments) => {
  const { github, repository, owner, merged } = await aGithubTrain({ idleIssues: 2000, decision: null });
  await owner.json('inbox', 'list');
  // Both pull requests change after the owner's last reading, so that the count is the highest whatever the timing.
  for (const words of comments) repository.say('olive', 1, words);
  for (const pull of repository.items.slice(3, 5)) pull.updatedAt = secondsAgo(-600);
  github.log.length = 0;

  await owner.loop('merge', 't', '--yes');

  console.log(`requests: the owner's merge of two ${github.log.length}`);
  expect(merged()).toEqual([4, 5]);
  expect(github.log.length).toBeLessThanOrEqual(60);
});

test.each([
  ['git@work:acme/shop.git', 'https://github.com'],
  ['ssh://git@ssh.github.com:443/acme/shop.git', 'https://github.com'],
  ['office:acme/shop', 'https://git.example.invalid'],
])('the remote %s is at %s, as "ssh -G" resolves it', async (remote, url) => {
  const member = (await aGithub()).member('olive');
  member.write('ssh_config', 'Host work\n  HostName ssh.github.com\nHost office\n  HostName git.example.invalid\n');
  const run = async (program, args) => {
    const stdout = execFileSync(program, ['-F', join(member.dir, 'ssh_config'), ...args], {
      encoding: 'utf8',
      stdio: 'pipe',
    });
    return { code: 0, stdout };
  };
  expect(await resolveRemote(run, remote)).toMatchObject({ url, repository: 'acme/shop' });
});
