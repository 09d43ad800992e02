import { parseConfig } from '../../src/sources/loop/config/config.ts';

export const NOW = Date.parse('2026-05-01T12:00:00Z');
export const at = (minutes) => new Date(NOW + minutes * 60_000).toISOString();

export const issue = (number, labels = [], more = {}) => ({
  ...{ number, labels, title: `Item ${number}`, body: '', author: 'olive', url: '', isPull: false },
  ...{ createdAt: at(-10), updatedAt: at(-10), closedAt: null, mergedAt: null, ...more },
});
export const pull = (number, labels = [], more = {}) =>
  issue(number, labels, { isPull: true, author: 'alpha', ...more });

/** A comment is `[author, body, item = 1, more]`. Issue 1 is the coordination issue. */
export function aLoop(items = [], comments = [], settings = '') {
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
