import { describe, expect, test } from 'vitest';
import { teamComment } from '../../../src/sources/loop/actions/comment.ts';
import { planFreeze, planPause, planRestart, planUnfreeze } from '../../../src/sources/loop/actions/stops.ts';
import { readingOf } from '../../../src/sources/loop/read.ts';
import { checkClaim, claimsIn } from '../../../src/sources/loop/rules/claims.ts';
import { draftLines } from '../../../src/sources/loop/rules/comments.ts';
import { suggestionsFor } from '../../../src/sources/loop/rules/next.ts';
import { checkReviewed } from '../../../src/sources/loop/rules/reviews.ts';
import { riskyAmong } from '../../../src/sources/loop/rules/risk.ts';
import { scoreOf } from '../../../src/sources/loop/rules/scorecard.ts';
import { checkPause, checkStops } from '../../../src/sources/loop/rules/stops.ts';
import { aLoop, at, hash, issue, NOW, pull } from './board.ts';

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
    const approval = ['beta', 'Status: review-approved | Team: Team B | PR #3 @ 3333333', 3];
    const offered = (all) =>
      suggestionsFor(aLoop(all, [approval]), 'b', { trains: [], abandoned: [] }).map(
        ({ kind, items }) => `${kind} ${items}`,
      );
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
    const lack = checkReviewed(loop, item, 'abc1234'.padEnd(40, '0'), riskyAmong(loop.config, [file]));
    expect(lack?.refusal ?? null).toEqual(reason && expect.stringContaining(reason));
  });
});

describe('a verdict written by hand', () => {
  const HEADER = 'Status: review-approved | Team: Team B | PR #2 @ 2222222';
  const item = pull(2, ['team:a']);
  const after = (...bodies) =>
    aLoop(
      [item],
      bodies.map((body) => [body.includes('Team: Owner') ? 'olive' : 'beta', body, 2]),
    );
  const lackAfter = (...bodies) => checkReviewed(after(...bodies), item, hash(2), [])?.refusal ?? null;
  const firstStep = (loop, team) => suggestionsFor(loop, team, { trains: [], abandoned: [] })[0].kind;

  test.each([
    ...[
      '',
      'Verdict: 通过',
      '结论：通过。',
      '**Verdict:** Approved ✅',
      '- Verdict: [approved].',
      'LGTM',
      'Findings: none',
    ],
    ...['Verdict: approved, no findings', 'Verdict: approved.\nFindings: low, it rejects a zero amount twice'],
    ...[
      'Verdict: approved\nFindings: non-blocking, a blocking read in the handler. No changes needed',
      'Verdict: approved\nBlocking issues: none\nRisk paths: rejected/orders.ts, Makefile and 2 more',
      'Risk paths: db/1.sql, db/2.sql',
      'Result: passed',
    ],
  ])('%j approves', (words) => {
    expect(lackAfter(`${HEADER}\n${words}`)).toBeNull();
  });

  test.each([
    ...['**Verdict:** changes requested', 'Verdict：changes requested', 'Changes requested: it crashes'].map(
      (words) => `${HEADER}\n${words}`,
    ),
    ...['结论：不通过，需要修改。', 'Verdict: not approved'].map((words) => `${HEADER}\n${words}`),
    `${HEADER} | changes requested`,
    HEADER.replace(' @', ' (changes requested) @'),
    HEADER.replace('PR', 'changes requested | PR'),
    HEADER.replace('@ 2222222', '- changes requested'),
    HEADER.replace('approved', 'failed'),
    ...['❌', 'Verdict: 👎', 'Risk paths: changes requested, db/1.sql loses rows'].map(
      (words) => `${HEADER}\n${words}`,
    ),
    `${HEADER.replace(/\w+:/g, '**$&**')}\nVerdict: changes requested`,
    `${HEADER.replaceAll(': ', '：')}\n结论：不通过`,
    HEADER.replace('review-approved', 'changes-requested'),
    `${HEADER.replace(' @ 2222222', '')}\nVerdict: changes requested`,
  ])('%j asks for changes, until that reviewer approves', (body) => {
    expect(lackAfter(HEADER, body)).toContain('Team B asked for changes to #2');
    expect(firstStep(after(body), 'a')).toBe('fix');
    expect(lackAfter(body, HEADER)).toBeNull();
  });

  test.each([
    ...[
      'Verdict: approved once the crash is fixed',
      'Verdict: passable',
      'Verdict: ~~approved~~',
      '- [ ] approved',
      'Verdict: none',
    ],
    ...[
      'Verdict: [approved / changes requested].',
      'It crashes on an empty cart',
      'Findings: high, it crashes',
      '修改后通过',
    ],
    ...[
      'Verdict: approved\nChanges requested: it crashes',
      'Verdict: approved\nVerdict: rejected',
      'Verdict: approved\nIt crashes, do not merge',
      'Вердикт: отклонено',
      'Verdict: approved ❌',
      'Result: passed\nIt crashes on an empty cart',
      'Risk paths: db/1.sql loses rows',
      'Verdict: approved\nonce the crash is fixed',
      'Verdict: approved\nFindings: please do not merge this yet',
      'Verdict: approved\nFindings: critical, the crash must be fixed',
      'Verdict: approved\nFindings: blocker: it crashes',
      '结论：通过\n问题：修复后才能合并',
    ],
  ])('%j approves nothing, the inbox says so, and its reviewer or the owner settles it', (words) => {
    const body = `${HEADER}\n${words}`;
    const why = `The verdict of Team B's review of #2 cannot be read, so it approves nothing: "${words.replace('\n', ' ')}".`;
    expect(lackAfter(body)).toBe(why);
    expect(readingOf('loop', after(body), [], 60).inbox).toMatchObject([{ subject: '2', tier: 1, why }]);
    expect(['a', 'b'].map((team) => firstStep(after(body), team))).toEqual(['wait', 'review']);
    expect([lackAfter(body, HEADER), lackAfter(body, HEADER.replace('Team B', 'Owner'))]).toEqual([null, null]);
  });
});

describe("a team's first step", () => {
  const claimed = issue(2, ['in-progress', 'team:a']);
  const [mine, theirs] = [pull(4, ['team:a'], { body: 'Closes #2' }), pull(5, ['team:b'], { author: 'beta' })];
  const reviewed = { ...mine, labels: ['team:a', 'ready-for-owner'] };
  const approval = ['beta', 'Status: review-approved | Team: Team B | PR #4 @ 4444444', 4];
  const question = ['alpha', 'Status: needs-owner | Team: Team A | Issue #2\nDecision: Which?', 2];
  test.each([
    ['its issue has no pull request', [claimed, theirs], [], 'continue 2'],
    ['that pull request is a draft', [claimed, { ...mine, isDraft: true }, theirs], [], 'continue 2'],
    ['that pull request was closed', [claimed, { ...mine, closedAt: at(-1) }, theirs], [], 'continue 2'],
    ['that pull request is open', [claimed, mine, theirs], [], 'review 5'],
    ['it has been reviewed', [claimed, reviewed], [approval], 'train 4'],
    ['the owner has approved it', [claimed, reviewed], [approval, ['olive', 'Owner: merge this', 4]], 'train 4'],
    ['the owner has answered in plain words', [claimed], [question, ['olive', 'Half up', 2]], 'decision 2'],
    [
      'a pull request has followed the decision',
      [claimed, { ...mine, createdAt: at(-1) }, theirs],
      [['olive', 'Owner: half up', 2]],
      'review 5',
    ],
  ])('when %s', (_name, items, comments, step) => {
    const [first] = suggestionsFor(aLoop(items, comments), 'a', { trains: [], abandoned: [] });
    expect(`${first.kind} ${first.items}`).toBe(step);
  });
});

describe('stops', () => {
  /** Carries out the owner's announcements one after another. */
  function after(...steps) {
    const coordination = issue(1, [], { title: 'Team loop coordination' });
    const said = [];
    const loopNow = () => {
      const loop = aLoop([issue(2), issue(3)], said);
      loop.board.items[0] = coordination;
      return loop;
    };
    const carryOut = (write) => {
      if (write.op === 'label') coordination.labels.push(...write.labels);
      if (write.op === 'unlabel') coordination.labels = coordination.labels.filter((own) => own !== write.label);
      if (write.op === 'comment') said.push(['olive', write.body]);
    };
    const plans = { freeze: planFreeze, unfreeze: planUnfreeze, pause: planPause, restart: planRestart };
    for (const [name, argument] of steps) plans[name](loopNow(), coordination, argument).writes.forEach(carryOut);
    return [2, 3].map((number) => /paused|freeze/.exec(checkStops(loopNow(), [number])?.refusal)?.[0] ?? 'free');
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
  const { inbox, source } = readingOf(
    'loop',
    aLoop(items, [['beta', 'Status: review-approved | Team: Team B | PR #3 @ 3333333', 3]]),
    [{ name: 'one', pulls: [3] }],
    60,
  );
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
