import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../src/sources/loop/config/config.ts';
import { authorise, liveGrants } from '../../src/sources/loop/rules/authority.ts';
import { checkClaim, claimsIn } from '../../src/sources/loop/rules/claims.ts';
import { draftLines, formatStatus, parseStatus } from '../../src/sources/loop/rules/comments.ts';
import { suggestionsFor } from '../../src/sources/loop/rules/next.ts';
import * as announce from '../../src/sources/loop/rules/owner-plans.ts';
import { checkReviewed, verdictsOn } from '../../src/sources/loop/rules/reviews.ts';
import { scoreOf } from '../../src/sources/loop/rules/scorecard.ts';
import { checkPause, checkStops } from '../../src/sources/loop/rules/stops.ts';
import { readingOf } from '../../src/sources/loop/view/reading.ts';

const NOW = Date.parse('2026-05-01T12:00:00Z');
const at = (minutes) => new Date(NOW + minutes * 60_000).toISOString();

const issue = (number, labels = [], more = {}) => ({
  ...{ number, labels, title: `Item ${number}`, body: '', author: 'olive', url: '', isPull: false },
  ...{ createdAt: at(-10), updatedAt: at(-10), closedAt: null, mergedAt: null, ...more },
});
const pull = (number, labels = [], more = {}) => issue(number, labels, { isPull: true, author: 'alpha', ...more });

/** A comment is `[author, body, item = 1, more]`. Issue 1 is the coordination issue. */
function aLoop(items = [], comments = [], settings = '') {
  return {
    config: parseConfig(`repository: olive/shop\nrisk_paths: [db, "**/*.sql"]\n${settings}`, {}),
    now: NOW,
    board: {
      items: [issue(1, [], { title: 'Team loop coordination' }), ...items],
      comments: comments.map(([author, body, item = 1, more = {}], id) => ({
        ...{ id, author, body, item, url: '', createdAt: at(-5), isEdited: false, ...more },
      })),
      admins: ['olive'],
      tip: null,
    },
  };
}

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

  test('a decision does not cover code or a train that came after it', () => {
    const changedAt = new Map([[42, at(-1)]]);
    expect(judge([['olive', 'Owner: merge PRs 41 and 42']], { changedAt })).toContain('before #42 changed');
    const trains = [{ ...train, builtAt: NOW }];
    expect(judge([['olive', 'Owner: merge train-20260501-1']], { trains })).toContain('an earlier build');
  });

  test('a grant that swarmtop writes is one that it reads', () => {
    const pulls = fc.uniqueArray(fc.integer({ min: 1, max: 99_999 }), { minLength: 1 });
    const names = fc.constantFrom('Team A', '红队', 'May (merge)', 'PR 7 until dawn');
    fc.assert(
      fc.property(pulls, names, (numbers, name) => {
        const loop = aLoop([], [], `teams: {a: "${name}"}`);
        const wish = { team: 'a', pulls: numbers, actions: 'deploy,merge', until: '90m' };
        const [{ body }] = announce.grant(loop, issue(1), wish).writes;
        expect(liveGrants({ ...aLoop([], [['olive', body]]), config: loop.config })).toMatchObject([
          { team: 'a', pulls: numbers, steps: ['merge', 'deploy'], until: Date.parse(at(90)) },
        ]);
      }),
      { seed: 4, numRuns: 40 },
    );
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
    const offered = (all) => suggestionsFor(aLoop(all), 'b', []).map(({ kind, items }) => `${kind} ${items}`);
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

  test('no value can add a line or change the header', () => {
    const piece = fc.constantFrom('\n', '\r', '\u2028', '|', 'Status: deployed', 'Team: B', '\x1b[2J', 'x');
    const text = fc.array(piece).map((pieces) => `Plan: ${pieces.join('')}`);
    fc.assert(
      fc.property(text, text, (context, line) => {
        const read = parseStatus(formatStatus({ status: 'claimed', team: 'A', context, lines: [line] }));
        expect(read).toMatchObject({ status: 'claimed', team: 'A', lines: [expect.stringMatching(/^Plan:/)] });
      }),
      { seed: 4 },
    );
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
    const lack = checkReviewed(loop, item, 'abc1234'.padEnd(40, '0'), [file], verdictsOn(loop, item, []));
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
