import { describe, expect, test } from 'vitest';
import { HANDLERS } from '../../../src/sources/loop/actions/index.ts';
import { readingOf } from '../../../src/sources/loop/read.ts';
import { suggestionsFor } from '../../../src/sources/loop/rules/next.ts';
import { gateEvidence } from '../../../src/sources/loop/rules/scorecard.ts';
import { formatTrainReport } from '../../../src/sources/loop/rules/train-reports.ts';
import { aLoop, at, hash, issue, pull, review, withPull } from './board.ts';

const offer = (name, selection) => HANDLERS.find(({ action }) => action.name === name).offer(selection);
const GRANT = ['olive', 'Owner: Team A may merge and deploy PRs 2 and 3 until 2026-05-01T18:00:00Z'];
const OWN = [{ name: 'u1', pulls: [2, 3], builtAt: 0 }];

function report(result, pulls, more = {}) {
  const trainPulls = pulls.map((number) => ({ number, head: hash(number) }));
  const train = { name: 'u1', team: 'Team A', base: hash(0), tree: hash('e'), gateRan: result !== 'conflict' };
  return ['alpha', formatTrainReport({ ...train, result, trainPulls, cause: 'it broke', ...more }, 'main')];
}

/** Team A's #2 and #3, which Team B has reviewed. */
function aReviewedPair(comments, { moved = 0, tip = 0, labels = [], more = {} } = {}) {
  const items = [2, 3].map((number) => pull(number, ['team:a', 'ready-for-owner', ...labels], more));
  const reviews = [2, 3].map((n) => [
    'beta',
    `Status: review-approved | Team: Team B | PR #${n} @ ${hash(n).slice(0, 7)}`,
    n,
  ]);
  const loop = aLoop(items, [...reviews, ...comments], 'deploy_command: ship');
  const now = moved ? withPull(loop, moved, { head: hash(9), pushed: { at: at(-1) } }) : loop;
  return { ...now, board: { ...now.board, tip: hash(tip) } };
}

describe('the inbox, in a clone that built no train,', () => {
  test.each([
    ['has no report', [], {}, 'No train has gated it yet', 'train'],
    ['has a pass', [report('passed', [2, 3])], {}, "Team A's u1 (#2, #3) passed the gate", 'grant'],
    ['has a pass on an earlier base', [report('passed', [2, 3])], { tip: 1 }, 'No train has gated', 'train'],
    ['has a failure', [report('failed', [2, 3])], {}, "Team A's u1 (#2, #3) is void: it broke.", 'fail'],
    ['has a conflict', [report('conflict', [2])], { tip: 1 }, 'is void: it broke.', 'fail'],
    [
      'sees a new head',
      [report('passed', [2, 3])],
      { moved: 2 },
      /^#2 was reviewed at 2+, but its head has moved/,
      'review',
    ],
  ])('%s', (_name, comments, state, why, option) => {
    const [item] = readingOf('loop', aReviewedPair(comments, state), [], 60).inbox;
    expect([item.why, item.options[0]]).toEqual([
      typeof why === 'string' ? expect.stringContaining(why) : expect.stringMatching(why),
      option,
    ]);
  });

  test("offers the grant for the whole train, to the train's team, and then needs nobody", () => {
    const passed = report('passed', [2, 3], { team: 'Team B' });
    const view = readingOf('loop', aReviewedPair([passed]), [], 60);
    const { preset, choices } = offer('grant', { view, task: view.tasks[0] });
    expect([preset.prs, choices.team[0].value]).toEqual([['2', '3'], 'b']);
    expect(readingOf('loop', aReviewedPair([report('passed', [2, 3]), GRANT]), [], 60).inbox).toEqual([]);
  });
});

test('a decision that names a train of another clone takes it out of the inbox', () => {
  const decided = aReviewedPair([report('passed', [2, 3]), ['olive', 'Owner: merge train u1']]);
  expect(readingOf('loop', decided, [], 60).inbox).toEqual([]);
});

describe("the original's tested-green comment", () => {
  const GREEN = 'Status: tested-green | Team: Team A | train 2026-05-01-1 tree eeeeeee\nGate: make test passed.';
  const whys = (comments, state) =>
    readingOf('loop', aReviewedPair(comments, state), [], 60).inbox.map(({ why }) => why);

  test('is about the pull request that it is on, or else about all that waited', () => {
    expect(whys([['alpha', GREEN]])).toEqual(Array(2).fill(expect.stringContaining('2026-05-01-1 (#2, #3) passed')));
    expect(whys([['alpha', GREEN, 3]])).toEqual([
      expect.stringContaining('No train has gated'),
      expect.stringContaining('2026-05-01-1 (#3) passed'),
    ]);
  });

  test('ends with a later push', () => {
    expect(whys([['alpha', GREEN]], { moved: 2 })[1]).toContain('No train has gated');
  });

  test('does not tell which pull requests an order for its train covers, so the owner is asked', () => {
    const { inbox } = readingOf(
      'loop',
      aReviewedPair([
        ['alpha', GREEN],
        ['olive', 'Owner: merge train 2026-05-01-1'],
      ]),
      [],
      60,
    );
    expect(inbox.at(-1)).toMatchObject({ kind: 'unclear', options: ['confirm', 'dismiss'] });
  });
});

test("a train is not recommended while the owner's last word on one of its pull requests is no approval", () => {
  const { inbox } = readingOf('loop', aReviewedPair([report('passed', [2, 3]), ['olive', '税率还没确认', 3]]), [], 60);
  expect(inbox.map(({ options }) => options[0])).toEqual(['decide', 'decide']);
  expect(inbox.map(({ why }) => why)).toEqual([
    expect.stringContaining('last word on #3'),
    expect.stringContaining('税率还没确认'),
  ]);
});

test('the merge prompt and the detail show the evidence', () => {
  const said = [report('passed', [2, 3]), ['olive', 'Is the rounding right?', 2]];
  const more = { files: ['db/prices.sql', 'cart.ts'], size: { additions: 12, deletions: 3 } };
  const reviews = [review('olive', 'approved', hash(9))];
  const loop = withPull(aReviewedPair(said, { more: { url: 'https://forge.example/2' } }), 2, { ...more, reviews }, [
    { name: 'ci', state: 'failed' },
  ]);
  const view = readingOf('loop', loop, [], 60);
  const shown = [
    offer('merge', { view }).effect,
    view.tasks[0].facts.map(({ value }) => value).join('\n'),
    view.inbox[0].body,
  ];
  const evidence = ['https://forge.example/2', '2 files +12 -3', 'db/prices.sql, cart.ts', 'FAILED (ci)'];
  for (const part of [
    ...evidence,
    'Team B approved, olive approved (at the earlier 9999999)',
    'Is the rounding right?',
  ])
    expect(shown).toEqual(Array(3).fill(expect.stringContaining(part)));
  expect(shown[0].split('\n')[1]).toBe('! #2: its checks FAILED; olive wrote on #2: "Is the rounding right?"');
  expect(shown[0]).toContain('Risk paths: db/prices.sql.');
});

describe('next', () => {
  const merged = { more: { closedAt: at(-1), mergedAt: at(-1) } };
  const tip = (more = {}) => ({ tip: { commit: hash(0), direct: [], isCertified: true, ...more } });
  const CHANGES = ['beta', 'Status: review-approved | Team: Team B | PR #2 @ 2222222\nVerdict: changes requested', 2];
  const held = { labels: ['train-running'] };
  test.each([
    ['a moved head, for the reviewer', 'b', [], { moved: 2 }, {}, ['review 2', 'train 3']],
    ['a moved head, for the builder', 'a', [], { moved: 2 }, {}, ['train 3']],
    ['a failed gate', 'a', [report('failed', [2, 3])], {}, {}, ['train 2']],
    ['one that failed alone', 'a', [report('failed', [2, 3]), report('failed', [2])], {}, {}, ['fix 2', 'train 3']],
    ['a failed gate on an earlier base', 'a', [report('failed', [2, 3])], { tip: 1 }, {}, ['train 2,3']],
    ['a conflict', 'b', [report('conflict', [3])], {}, {}, ['train 2']],
    ["the other team's pass", 'b', [report('passed', [2, 3])], {}, {}, ['wait ']],
    ['a pass with no grant', 'a', [], {}, { trains: OWN }, ['wait ']],
    ['a pass with a grant', 'a', [GRANT], {}, { trains: OWN }, ['merge 2,3']],
    ['a grant in a freeze', 'a', [GRANT], { labels: ['freeze'] }, { trains: OWN }, ['wait ']],
    ['a merge with a grant to deploy', 'a', [GRANT], merged, tip(), ['deploy 2,3']],
    ['a merge that another clone gated', 'a', [GRANT], merged, tip({ isCertified: false }), ['gate 2,3']],
    ['a push straight to the branch', 'a', [GRANT], merged, tip({ direct: ['abc1234 Hotfix'] }), ['ask 2,3']],
    ['a decision on the commit', 'a', [['olive', 'Owner: deploy main @ 0000000']], merged, tip(), ['deploy 2,3']],
    ['a review that asks for changes, for the builder', 'a', [CHANGES], {}, {}, ['fix 2', 'train 3']],
    ['a review that asks for changes, for the reviewer', 'b', [CHANGES], {}, {}, ['train 3']],
    ["the owner's decision", 'a', [['olive', 'Owner: round half up', 2]], {}, {}, ['decision 2', 'train 2,3']],
    ['small talk after a grant', 'a', [GRANT, ['olive', 'Lunch?']], {}, { trains: OWN }, ['ask 2,3']],
    ['being sent back', 'a', [], { labels: ['blocked'] }, {}, ['fix 2', 'fix 3']],
    ['the changes', 'b', [CHANGES], { moved: 2 }, {}, ['review 2', 'train 3']],
    ["a merge with the other team's grant", 'b', [GRANT], merged, tip(), ['wait ']],
    ['its own killed train', 'a', [], held, { abandoned: [2, 3] }, ['clear 2,3']],
    ["another's train", 'a', [], held, {}, ['wait ']],
  ])('after %s', (_name, team, comments, state, clone, steps) => {
    const suggestions = suggestionsFor(aReviewedPair(comments, state), team, { trains: [], abandoned: [], ...clone });
    expect(suggestions.map(({ kind, items }) => `${kind} ${items}`)).toEqual(steps);
  });
});

describe("the scorecard's evidence", () => {
  const trees = new Map([
    [2, hash('d')],
    [3, hash('e')],
    [4, hash('f')],
  ]);
  const evidence = (comments, own = {}) => {
    const { board } = aLoop([issue(2)], comments);
    const { gateRuns, trains, certified } = gateEvidence(board.comments, trees, {
      passed: [],
      trains: [],
      gateRuns: [],
      ...own,
    });
    return [gateRuns?.length, trains, [2, 3, 4].map((number) => certified.get(number))];
  };
  const ONLY_THE_LAST = { passed: [hash('f')], trains: [{ tree: hash('f'), pulls: [4] }], gateRuns: [1] };

  test('is the same in every clone', () => {
    const comments = [
      ...[report('failed', [2, 3], { tree: hash('c') }), report('conflict', [4]), report('passed', [2, 3])],
      ...[report('passed', [3, 2], { gateRan: false }), report('passed', [4], { tree: hash('f') })],
    ];
    const expected = [3, [[2, 3], [4]], [true, true, true]];
    expect([evidence(comments), evidence(comments, ONLY_THE_LAST)]).toEqual([expected, expected]);
  });

  test('counts a merge outside the trains against the share, unless a team says that it was tested', () => {
    const prose = ['beta', 'Status: tested-green | Team: Team B | all fine', 4];
    expect(evidence([report('passed', [2, 3])])[2]).toEqual([true, true, false]);
    expect(evidence([report('passed', [2, 3]), prose])[2]).toEqual([true, true, undefined]);
  });

  test("is unknown from one clone's records of some merges", () => {
    expect(evidence([], ONLY_THE_LAST)).toEqual([undefined, [[4]], [undefined, undefined, true]]);
  });
});
