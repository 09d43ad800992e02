import { parseConfig } from '../../../src/sources/loop/formats/config-file.ts';

export const NOW = Date.parse('2026-05-01T12:00:00Z');
export const at = (minutes) => new Date(NOW + minutes * 60_000).toISOString();

export const issue = (number, labels = [], more = {}) => ({
  ...{ number, labels, title: `Item ${number}`, body: '', author: 'olive', url: '', isPull: false },
  ...{ createdAt: at(-10), updatedAt: at(-10), closedAt: null, mergedAt: null, ...more },
});
export const pull = (number, labels = [], more = {}) =>
  issue(number, labels, { isPull: true, author: 'alpha', ...more });

export const hash = (digit) => String(digit).padEnd(40, String(digit)).slice(0, 40);

/** A pull request's details. Its head is its number repeated, and was pushed before any comment. */
export const detailsOf = (number, more = {}) => ({
  ...{ number, state: 'open', head: hash(number), baseBranch: 'main', pushed: { at: at(-9) }, size: null },
  ...{ files: [], reviews: [], lineComments: [], requestedReviewers: [], isBlocked: false, ...more },
});

/** A review in the forge's own box. */
export const review = (author, state, commit, more = {}) => ({
  ...{ id: 1, author, state, commit, body: '', url: '', at: at(-4), isOfficial: true, dismissal: null, ...more },
});

/** A copy of the loop in which one pull request has other details, and its head has these checks. */
export function withPull(loop, number, more, checks = []) {
  const pulls = loop.board.pulls.map((each) => (each.number === number ? { ...each, ...more } : each));
  const { head } = pulls.find((each) => each.number === number);
  return { ...loop, board: { ...loop.board, pulls, checks: { ...loop.board.checks, [head]: { checks } } } };
}

/** A comment is `[author, body, item = 1, more]`. Issue 1 is the coordination issue. */
export function aLoop(items = [], comments = [], settings = '') {
  const pulls = items.filter(({ isPull }) => isPull).map(({ number }) => detailsOf(number));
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
      pulls,
      checks: Object.fromEntries([hash(0), ...pulls.map(({ head }) => head)].map((head) => [head, { checks: [] }])),
    },
  };
}
