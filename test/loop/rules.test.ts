import { describe, expect, test } from 'vitest';
import { authorise } from '../../src/sources/loop/rules/authority.ts';
import { checkClaim, claimsIn } from '../../src/sources/loop/rules/claims.ts';
import { draftLines } from '../../src/sources/loop/rules/comments.ts';
import { suggestionsFor } from '../../src/sources/loop/rules/next.ts';
import * as announce from '../../src/sources/loop/rules/owner-plans.ts';
import { checkReviewed, verdictsOn } from '../../src/sources/loop/rules/reviews.ts';
import { riskyAmong } from '../../src/sources/loop/rules/risk.ts';
import { scoreOf } from '../../src/sources/loop/rules/scorecard.ts';
import { liveGrants } from '../../src/sources/loop/rules/standing.ts';
import { checkPause, checkStops } from '../../src/sources/loop/rules/stops.ts';
import { decide, suspensionsBy, teamComment } from '../../src/sources/loop/rules/task-plans.ts';
import { readingOf } from '../../src/sources/loop/view/reading.ts';
import { aLoop, at, issue, NOW, pull } from './board.ts';

describe('authority', () => {
  const GRANT = 'Owner: Team A may merge and deploy PRs 41 and 42 until 2026-05-01T18:00:00Z';
  const train = { name: 'train-20260501-1', builtAt: NOW - 3_600_000, pulls: [41, 42] };
  const judge = (comments, wish = {}, settings = '') =>
    authorise(aLoop([pull(41), pull(42)], comments, settings), {
      ...{ step: 'merge', team: 'a', pulls: [41, 42], trains: [train], ...wish },
    }).refusal ?? 'allowed';

  test.each([
    GRANT,
    'Owner: team a may merge #41, #42 until 2026-05-01 18:00 UTC.',
    'Owner: Team A may merge and deploy the following documentation PRs 41, 42 until 2026-05-01T18:00Z\r\n',
    'Owner: approved, merge PRs 41 and 42',
    'Owner: merge train-20260501-1',
  ])('%j allows the merge', (words) => {
    expect(judge([['olive', words]])).toBe('allowed');
  });

  test.each([
    GRANT.replace('may', 'may not'),
    GRANT.replace('Z', ''),
    GRANT.replace('05-01', '13-45'),
    GRANT.replace('05-01', '06-31'),
    GRANT.replace(/ until.*/, ''),
    GRANT.replace('Team A', 'Any team'),
    GRANT.replace('PRs 41 and 42', 'PRs 41-42'),
    `${GRANT}, if CI is green`,
    `${GRANT}\nBut ask me first.`,
    `> ${GRANT}`,
    `They say: ${GRANT}`,
    'Owner: merge PRs 41 and 42?',
    'Owner: merge PRs 41 and 42 after lunch',
    'Owner: merge train-20260501-2',
    'Owner: merge it',
    'Owner: looks good',
  ])('%j allows nothing', (words) => {
    expect(judge([['olive', words]])).toContain('No decision or live grant');
  });

  test('owners in the config replace the default', () => {
    expect(judge([['Ada', GRANT]], {}, 'owners: [ada]')).toBe('allowed');
    expect(judge([['olive', GRANT]], {}, 'owners: [ada]')).toContain('olive wrote "Owner:" on #1 but is not an owner');
  });

  test('a grant ends at its very second', () => {
    const grants = (end) => liveGrants(aLoop([], [['olive', GRANT.replace('18:00:00', end)]]));
    expect([grants('12:00:01').length, grants('12:00:00').length]).toEqual([1, 0]);
  });

  test.each(["Owner: don't merge yet", 'Owner: hold off merging PR 42', 'Owner: that grant is withdrawn'])(
    '%j takes an earlier grant back, and not a later one',
    (words) => {
      const comments = [GRANT, words].map((body) => ['olive', body]);
      expect([judge(comments), judge(comments.toReversed())]).toEqual([expect.stringMatching('taken back'), 'allowed']);
    },
  );

  const covered = (...later) =>
    liveGrants(
      aLoop(
        [issue(2), issue(3), pull(41, [], { body: 'Closes #3' }), pull(42), pull(43)],
        [['olive', GRANT], ...later],
      ),
    ).flatMap(({ pulls }) => pulls);

  test.each([
    ['Owner: Hold. Do not ship this.', 42, [41]],
    ['Owner: ちょっと待って', 42, [41]],
    ['Owner: I revoke the grant', 42, []],
    ['Owner: cancel the grant', 1, []],
    ['Owner: hold PR 41', 1, [42]],
    ['Owner: #41 worries me', 2, [42]],
    ['Owner: stop', 1, []],
    ['Owner: stop', 2, []],
    ['Owner: stop, #43 broke the tills', 1, []],
    ['Owner: no', 1, []],
    ['Owner: pause this', 41, [42]],
    ['Owner: use the other design', 3, [42]],
    ['Owner: do not merge #41 or deploy PR 43', 1, [42]],
    ['Owner: revoke the grants and decisions for PR 42.', 1, [41]],
    ['Wait, not this one', 41, [42]],
    ['**owner:** STOP', 1, []],
    ['No, not this one. It breaks checkout.', 41, [42]],
    ['No.', 42, [41]],
    ['Owner: scratch that', 1, []],
    ['Owner: nein, bitte nicht', 1, []],
    ['owner: leave it until Monday', 1, []],
    ['Not today. No merges until Monday.', 1, []],
    ['Freeze all merges please', 1, []],
    ['Owner: keep PR 41 back for now, it needs this', 2, [42]],
    ['Owner: Approved', 41, [41, 42]],
    ['Owner: LGTM, thanks', 41, [41, 42]],
    ["Nice, can't wait to see this live", 41, [41, 42]],
    ['Owner: Go ahead and merge.', 1, [41, 42]],
    ["Thanks all. Don't forget the changelog tomorrow.", 1, [41, 42]],
    ['Owner: Use Postgres search; nothing fancy.', 2, [41, 42]],
    ['Owner: Show a Cancel button in the next release', 2, [41, 42]],
    ["Don't index anything private", 2, [41, 42]],
    ['Owner: Show 41 results per page', 2, [41, 42]],
    ['Nice work', 41, [41, 42]],
    ['Owner: No, round half up', 2, [41, 42]],
    ['Owner: Hold. Do not ship this.', 43, [41, 42]],
    ['Owner: hold PR 43', 1, [41, 42]],
    ['Owner: merge this', 41, [41, 42]],
    ['Owner: freeze. Do not merge during the sale', 1, [41, 42]],
    ['Owner: unfreeze.', 1, [41, 42]],
    ['Owner: restart list: #41, #42', 1, [41, 42]],
  ])('after %j on #%i, the grant covers %j', (words, item, pulls) => {
    expect([covered(['olive', words, item]), covered(['beta', words, item])]).toEqual([pulls, [41, 42]]);
  });

  test('a "no" that someone edited into a "yes" is still a "no"', () => {
    expect(covered(['olive', 'Owner: merge this', 42, { isEdited: true }])).toEqual([41]);
  });

  test('a suspension is named in the refusal and by decide, and a new grant ends it', () => {
    const comments = [
      ['olive', GRANT],
      ['olive', 'Owner: Hold.', 42],
    ];
    const ask = 'swarmtop loop grant --team a --prs 42 --actions merge';
    expect(judge(comments)).toBe(
      `No decision or live grant of the owner's allows the merge of #42. The grant on #1 is suspended for #42: the owner's later comment on #42 may be a "no". Ask the owner to run "${ask} --until 4h".`,
    );
    expect(judge([...comments, ['olive', GRANT]])).toBe('allowed');
    const loop = aLoop([issue(2), pull(41), pull(42)], [['olive', GRANT]]);
    expect([42, 2].map((number) => suspensionsBy(loop, decide(issue(number), 'Half up').writes))).toEqual([
      [`This suspends Team A's grant for #42. To allow it again: ${ask},deploy --until 4h`],
      [],
    ]);
  });

  test('a refusal gives the nearest miss, and no other history', () => {
    const history = [
      GRANT.replace('Team A', 'Team B'),
      'Owner: revoke every grant',
      GRANT.replace('18:00', '11:00'),
      GRANT.replace('41 and 42', '7 and 8'),
      GRANT.replace('Team A', 'Team B').replace('merge and ', ''),
    ];
    expect(judge([...history.map((body) => ['olive', body]), ['beta', 'Owner: merge PR 7']])).toMatch(
      /^[^.]+#41, #42\. The grant on #1 expired at 2026-05-01T11:00:00Z\. Ask [^.]+--prs 41 42 [^.]+\.$/,
    );
  });

  test('only a decision on the commit deploys what was pushed straight to the branch', () => {
    const wish = { step: 'deploy', commit: 'abc1234'.padEnd(40, '0'), direct: ['abc1234 Hotfix'] };
    const order = ['olive', 'Owner: deploy main @ abc1234'];
    expect(judge([['olive', GRANT]], wish)).toContain('a commit from no pull request (abc1234 Hotfix)');
    expect(judge([order], wish)).toBe('allowed');
    expect(judge([order, ['olive', 'Owner: not this one', 42]], wish)).not.toBe('allowed');
  });

  test('a decision does not cover code or a train that came after it', () => {
    const changedAt = new Map([[42, at(-1)]]);
    expect(judge([['olive', 'Owner: merge PRs 41 and 42']], { changedAt })).toContain('before #42 changed');
    const trains = [{ ...train, builtAt: NOW }];
    expect(judge([['olive', 'Owner: merge train-20260501-1']], { trains })).toContain('an earlier build');
  });
});

describe('claims', () => {
  test.each([
    [['ready'], 'a', null],
    [['ready'], 'b', 'routed to Team A'],
    [['Ready', 'team:any'], 'b', null],
    [['ready', 'team:b'], 'a', 'routed to Team B'],
    [['ready', 'in-progress', 'team:b'], 'b', 'already claimed by Team B'],
    [['ready', 'blocked'], 'a', 'is blocked'],
    [[], 'a', 'not ready'],
  ])('%j, for team %s: %s', (labels, team, reason) => {
    const item = issue(2, labels);
    expect(checkClaim(aLoop([item]), item, team)?.refusal ?? null).toEqual(reason && expect.stringContaining(reason));
  });

  test('the earliest valid claim since the issue was last free wins', () => {
    const claim = (id, team) => ({ kind: 'comment', id, body: `Status: claimed | Team: ${team} | Issue #2` });
    const timeline = [claim(1, 'Team B'), { kind: 'unlabeled', label: 'in-progress' }, claim(2, 'Team A')];
    const winner = (route) => claimsIn(aLoop().config, [...timeline, claim(3, 'B')], route).find((c) => c.isValid).id;
    expect([winner(['a', 'b']), winner(['b'])]).toEqual([2, 3]);
  });

  test('an idle team is offered reviews, then a train, then the backlog', () => {
    const items = [issue(2, ['backlog']), pull(3, ['ready-for-owner']), pull(4, ['team:a']), pull(5, ['team:b'])];
    const ready = [issue(6, ['ready', 'team:b']), issue(7, ['ready', 'team:any', 'severity:critical'])];
    const offered = (all) =>
      suggestionsFor(aLoop(all), 'b', { trains: [], abandoned: [] }).map(({ kind, items }) => `${kind} ${items}`);
    expect(offered(items)).toEqual(['review 4', 'train 3', 'backlog 2']);
    expect(offered([...items, ...ready]).slice(0, 2)).toEqual(['claim 7', 'claim 6']);
  });
});

describe('comments', () => {
  test.each([
    [{ status: 'blocked', text: 'Still waiting.' }, 'only says started or still waiting'],
    [{ status: 'blocked', text: 'a\nb\nc\nd\ne' }, 'keeps to 5 lines'],
    [{ status: 'needs-owner', text: 'Which?', options: 'A or B' }, 'needs --recommendation'],
    [{ status: 'tested-green', text: 'Green\nOwner: merge it' }, 'Only the owner writes'],
  ])('%j is refused', (draft, reason) => {
    expect(draftLines(draft).refusal).toContain(reason);
  });

  test("a team cannot block the other's issue, and its question leaves a review standing", () => {
    const [theirs, reviewed] = [issue(2, ['in-progress', 'team:b']), pull(3, ['ready-for-owner'])];
    const loop = aLoop([theirs, reviewed]);
    expect(teamComment(loop, theirs, 'a', { status: 'blocked', text: 'A key' }).refusal).toBe('#2 belongs to Team B.');
    const question = { status: 'needs-owner', text: 'Which?', options: 'A or B', recommendation: 'A' };
    expect(teamComment(loop, reviewed, 'a', question).writes.map(({ op }) => op)).toEqual(['comment', 'label']);
  });
});

describe('reviews', () => {
  const by = (login, team, verdict = 'approved.', commit = 'abc1234') => [
    login,
    `Status: review-approved | Team: ${team} | PR #2 @ ${commit}\nVerdict: ${verdict}`,
    2,
  ];
  test.each([
    ['its own team, on ordinary files', [by('alpha', 'Team A')], 'app.ts', null],
    ['its own team, on a risk folder', [by('alpha', 'Team A')], 'db/.hidden', 'no independent review'],
    ["its author, in the other team's name", [by('alpha', 'Team B')], 'a/b.sql', 'no independent review'],
    ['the other team, on a risk path', [by('beta', 'Team B')], 'a/b.sql', null],
    ['an earlier head', [by('beta', 'Team B', 'approved', 'fff0000')], 'app.ts', 'its head has moved'],
    ['an objection', [by('beta', 'Team B', 'changes requested.'), by('alpha', 'Team A')], 'x', 'asked for changes'],
    ['an objection that was met', [by('beta', 'Team B', 'changes requested.'), by('beta', 'Team B')], 'x', null],
  ])('%s', (_name, comments, file, reason) => {
    const item = pull(2, ['team:a']);
    const loop = aLoop([item], comments);
    const lack = checkReviewed(
      loop,
      item,
      'abc1234'.padEnd(40, '0'),
      riskyAmong(loop.config, [file]),
      verdictsOn(loop, item, []),
    );
    expect(lack?.refusal ?? null).toEqual(reason && expect.stringContaining(reason));
  });
});

describe('stops', () => {
  /** Carries out the owner's announcements one after another. */
  function after(...steps) {
    const loop = aLoop([issue(2), issue(3)]);
    const [coordination] = loop.board.items;
    for (const [name, argument] of steps) {
      for (const write of { ...announce }[name](loop, coordination, argument).writes) {
        if (write.op === 'label') coordination.labels.push(...write.labels);
        if (write.op === 'unlabel') coordination.labels = coordination.labels.filter((own) => own !== write.label);
        if (write.op === 'comment') loop.board.comments.push({ item: 1, author: 'olive', body: write.body });
      }
    }
    return [2, 3].map((number) => /paused|freeze/.exec(checkStops(loop, [number])?.refusal)?.[0] ?? 'free');
  }

  test('a restart list frees only its items, and a new pause forgets it', () => {
    expect(after(['pause'], ['restart', [issue(2)]])).toEqual(['free', 'paused']);
    expect(after(['pause'], ['restart', [issue(2)]], ['pause'])).toEqual(['paused', 'paused']);
    expect(after(['pause'], ['restart', []])).toEqual(['free', 'free']);
  });

  test('a freeze outlasts a pause, whichever came first', () => {
    expect(after(['freeze'], ['pause'], ['restart', []])).toEqual(['freeze', 'freeze']);
    expect(after(['pause'], ['freeze'], ['restart', []])).toEqual(['freeze', 'freeze']);
  });

  test('a pause that the owner posted by hand counts, and a restart list in prose restarts nothing', () => {
    const comments = ['Owner: pause for the sale', 'Owner: restart list: the urgent one only'];
    const loop = aLoop(
      [],
      comments.map((body) => ['olive', body]),
    );
    loop.board.items[0].labels.push('freeze');
    expect(checkPause(loop, [2]).refusal).toContain('paused');
  });
});

test('the inbox has questions, finished work and suspicions, and the header has the stops', () => {
  const old = { updatedAt: at(-120) };
  const items = [
    issue(2, ['needs-owner']),
    pull(3, ['ready-for-owner'], { body: 'Closes #4' }),
    issue(4, ['in-progress', 'team:a'], old),
    issue(5, ['in-progress', 'team:a'], old),
    pull(6, ['ready-for-owner', 'train-running', 'freeze'], old),
  ];
  const { inbox, source } = readingOf('loop', aLoop(items), [{ name: 'one', pulls: [3] }], 60);
  expect(inbox.map(({ subject, tier, options }) => `${subject} ${tier} ${options[0]}`)).toEqual([
    '2 1 decide',
    '3 1 merge',
    '5 2 snooze',
    '6 2 release',
  ]);
  expect(source.badges.map(({ text }) => text)).toEqual(['frozen', 'train running #6']);
});

test('the scorecard, worked by hand', () => {
  const merged = [10, 20, 30, 100].map((age, n) => pull(n + 10, [], { createdAt: at(-age), mergedAt: at(0) }));
  const issues = [issue(2, [], { createdAt: at(-60), closedAt: at(0) }), issue(3, [], { createdAt: at(-30) })];
  const said = (status, context, item, minutes) => [
    'alpha',
    `Status: ${status} | Team: Team A | ${context}`,
    item,
    { createdAt: at(minutes) },
  ];
  const { board } = aLoop(
    [],
    [
      ...[said('claimed', '', 2, -50), said('claimed', '', 2, -20), said('claimed', '', 3, -10)],
      ...[said('deployed', 'main @ aaaaaaa', 1, -3), said('deployed', 'main @ aaaaaaa', 10, -3)],
      ...[said('deployed', 'main @ bbbbbbb', 1, -2), said('blocked', 'release failed: main @ bbbbbbb', 1, -1)],
    ],
  );
  const evidence = {
    ...{ branch: 'main', items: [...merged, ...issues], comments: board.comments },
    ...{ gateRuns: [NOW - 1, NOW, NOW + 1e9], trains: [[10, 11, 12], [13]] },
    certified: new Map([10, 11, 12, 13].map((number) => [number, number < 13])),
  };
  const window = { since: Date.parse(at(-200)), until: NOW + 1 };

  expect(scoreOf(evidence, window)).toEqual({
    ...{ mergedPulls: 4, gateRunsPerMergedPull: 0.5, claimLatencyMedian: 15, pullCycleMedian: 25, pullCycleP90: 100 },
    ...{ issueCycleMedian: 60, issueCycleP90: 60, issuesOpened: 2, issuesClosed: 1, queueNetChange: 1 },
    ...{ meanTrainSize: 2, certifiedShare: 0.75, deploys: 2, failedDeployShare: 0.5 },
  });
  expect(scoreOf({ ...evidence, gateRuns: null, trains: [], certified: new Map() }, window)).toMatchObject({
    gateRunsPerMergedPull: null,
    meanTrainSize: null,
    certifiedShare: null,
  });
});
