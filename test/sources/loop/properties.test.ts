import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planGrant } from '../../../src/sources/loop/actions/grant.ts';
import { mergeComments, mergeItems } from '../../../src/sources/loop/forge/load/merge-readings.ts';
import { judgeRelease, liveGrants } from '../../../src/sources/loop/rules/authority/verdict.ts';
import { formatStatus, parseStatus } from '../../../src/sources/loop/rules/comments.ts';
import { seeded } from '../../support/property.ts';
import { aLoop, at, hash, issue, pull, review, withPull } from './board.ts';

test('a grant that swarmtop writes is one that it reads', () => {
  const pulls = fc.uniqueArray(fc.integer({ min: 2, max: 99_999 }), { minLength: 1 });
  const names = fc.constantFrom('Team A', '红队', 'May (merge)', 'PR 7 until dawn');
  fc.assert(
    fc.property(pulls, names, (numbers, name) => {
      const loop = aLoop([], [], `teams: {a: "${name}"}`);
      const request = { team: 'a', pulls: numbers, actions: 'deploy,merge', until: '90m' };
      const [{ body }] = planGrant(loop, issue(1), request).writes;
      expect(
        liveGrants({
          ...aLoop(
            numbers.map((number) => pull(number)),
            [['olive', body]],
          ),
          config: loop.config,
        }),
      ).toMatchObject([{ team: 'a', pulls: numbers, steps: ['merge', 'deploy'], until: Date.parse(at(90)) }]);
    }),
    seeded(40),
  );
});

test('no value can add a line or change the header', () => {
  const piece = fc.constantFrom('\n', '\r', '\u2028', '|', 'Status: deployed', 'Team: B', '\x1b[2J', 'x');
  const text = fc.array(piece).map((pieces) => `Plan: ${pieces.join('')}`);
  fc.assert(
    fc.property(text, text, (context, line) => {
      const read = parseStatus(formatStatus({ status: 'claimed', team: 'A', context, lines: [line] }));
      expect(read).toMatchObject({ status: 'claimed', team: 'A', lines: [expect.stringMatching(/^Plan:/)] });
    }),
    seeded(100),
  );
});

const GRANT = 'Owner: Team A may merge and deploy PRs 4 and 5 until 2026-05-01T18:00:00Z';
const ITEMS = [issue(2), issue(3), pull(4, ['team:a'], { body: 'Closes #3' }), pull(5, ['team:a'])];
const anyItem = fc.integer({ min: 1, max: 5 });
const anyPull = fc.constantFrom(4, 5);
const KNOWN_WORDS = [GRANT, GRANT.replace('Team A', 'Team B'), 'Owner: merge this', 'Owner: merge and deploy PR 5'];
const STOPS = ['Owner: freeze.', 'Owner: unfreeze.', 'Owner: No merges today', 'Owner: 4 worries me', '等等', 'LGTM'];
const ownerSays = fc.tuple(fc.constant('olive'), fc.constantFrom(...KNOWN_WORDS, ...KNOWN_WORDS, ...STOPS), anyItem);
const history = fc.array(ownerSays, { minLength: 1, maxLength: 4 }).map((comments) => aLoop(ITEMS, comments));

/** Everything that some team may do, as text. */
const authorityIn = (loop) =>
  ['a', 'b'].flatMap((team) =>
    ['merge', 'deploy'].flatMap((step) =>
      [4, 5].flatMap((number) =>
        judgeRelease(loop, { step, team, pulls: [number], commit: hash(0) }).allowed ? `${team} ${step} ${number}` : [],
      ),
    ),
  );
const expectNoWider = (before, after) =>
  expect(authorityIn(before)).toEqual(expect.arrayContaining(authorityIn(after)));

const withBoard = (loop, changes) => ({ ...loop, board: { ...loop.board, ...changes } });
function withComment(loop, author, body, item) {
  const comment = {
    id: loop.board.comments.length + 100,
    author,
    body,
    item,
    url: '',
    createdAt: at(-2),
    isEdited: false,
  };
  return withBoard(loop, { comments: [...loop.board.comments, comment] });
}

/** Approving words with one stretch of anything else among them. */
const unrecognised = fc
  .tuple(
    fc.array(fc.constantFrom('Owner: ', 'yes, ', 'merge ', '#4 ', 'this ', '可以', '合并', '. '), { maxLength: 4 }),
    fc.constantFrom('not', 'later', 'nein', '不', '?', '🙅', 'unless', 'нет', '~~'),
    fc.oneof(fc.string(), fc.constantFrom(' merge', ' merge this', ' merge PR 4', '合并')),
  )
  .map(([start, unknown, rest]) => `${start.join('')}${unknown} ${rest}`);

test("an owner's unrecognised comment never widens authority, and on a pull request it ends all of that one's", () => {
  fc.assert(
    fc.property(history, unrecognised, anyItem, (loop, words, item) => {
      const after = withComment(loop, 'olive', words, item);
      expectNoWider(loop, after);
      const stopped = { 1: /\d/, 3: /4/, 4: /4/, 5: /5/ }[item];
      if (stopped) expect(authorityIn(after).join()).not.toMatch(stopped);
    }),
    seeded(200),
  );
});

const push = (loop, number) => withPull(loop, number, { head: hash(9), pushed: { at: at(-1) } });

test('a push or a failed check never widens authority, and leaves no team able to merge that pull request', () => {
  const fail = (loop, number) => withPull(loop, number, {}, [{ name: 'ci', state: 'failed' }]);
  fc.assert(
    fc.property(history, fc.constantFrom(push, fail), anyPull, (loop, change, number) => {
      expectNoWider(loop, change(loop, number));
      expect(authorityIn(change(loop, number)).join()).not.toContain(`merge ${number}`);
    }),
    seeded(100),
  );
});

const isOwner = (login) => login === 'olive';
const changeItem = (loop, number, changes) =>
  withBoard(loop, { items: mergeItems(loop.board.items, [{ ...loop.board.items[number - 1], ...changes }]) });
const headOf = (loop, number) => loop.board.pulls.find((each) => each.number === number).head;

/** What a team with write access can do on a forge. */
const TEAM_MOVES = [
  (loop, { item, words }) => withComment(loop, 'alpha', words, item),
  (loop, { number }) => push(loop, number),
  (loop, { number }) => withPull(loop, number, { reviews: [review('beta', 'approved', headOf(loop, number))] }),
  (loop, { number }) =>
    withComment(loop, 'beta', `Status: review-approved | Team: B | PR @ ${headOf(loop, number)}`, number),
  (loop, { item }) => changeItem(loop, item, { title: 'Renamed', body: '' }),
  (loop, { item }) => changeItem(loop, item, { closedAt: at(-1) }),
  (loop, { index }) =>
    withBoard(loop, { comments: mergeComments(loop.board.comments, [], isOwner, ({ id }) => id === index) }),
  (loop, { index, words }) => {
    const edited = loop.board.comments
      .filter(({ id }) => id === index)
      .map((old) => ({ ...old, body: words, isEdited: true, editedAt: at(-1) }));
    return withBoard(loop, { comments: mergeComments(loop.board.comments, edited, isOwner) });
  },
];

test('nothing that a team does restores authority', () => {
  const words = fc.constantFrom(...KNOWN_WORDS, ...STOPS, 'Status: blocked | Team: Team A | PR');
  const move = fc.tuple(
    fc.constantFrom(...TEAM_MOVES),
    fc.record({ item: anyItem, number: anyPull, index: fc.nat(3), words }),
  );
  fc.assert(
    fc.property(history, fc.array(move, { minLength: 1, maxLength: 5 }), (loop, moves) => {
      expectNoWider(
        loop,
        moves.reduce((now, [act, choices]) => act(now, choices), loop),
      );
    }),
    seeded(400),
  );
});
