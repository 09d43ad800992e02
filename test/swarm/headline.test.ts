import { expect, test } from 'vitest';
import { statusLine } from '../../src/cli/status-line.ts';
import { leadingItem } from '../../src/model/inbox.ts';

const NOW = Date.parse('2026-03-01T12:00:00Z');
const anItem = (title, seconds, tier = 1) => ({
  title,
  tier,
  kind: 'failed',
  since: seconds === null ? null : new Date(NOW - seconds * 1000).toISOString(),
});

test.each([
  ['the newest decision leads', [anItem('old', 9000), anItem('recent', 300), anItem('newest', 20)], 'newest'],
  ['after ten minutes, rank does', [anItem('top', 9000), anItem('later', 601)], 'top'],
  ['a burst goes by rank', [anItem('old', 9000), anItem('first', 23), anItem('second', 20)], 'first'],
  ['a suspicion is not news', [anItem('top', 9000), anItem('stalled', 1, 2)], 'top'],
  ['nor is an unknown time, or a wrong clock', [anItem('top', 9000), anItem('a', null), anItem('b', -3600)], 'top'],
  ['an empty inbox has none', [], undefined],
])('%s', (_, inbox, title) => expect(leadingItem(inbox, NOW)?.title).toBe(title));

test('the status line shows a new item that ranks last, and says that it is new', () => {
  const snapshot = { sources: [{}], tasks: [], problems: [], inbox: [anItem('Old', 9000), anItem('Fresh', 20)] };

  expect(statusLine(snapshot, NOW)).toBe('! 2 need you: failed Fresh (new)');
  expect(statusLine(snapshot, NOW + 600_000)).toBe('! 2 need you: failed Old');
});

test("the hosts' count has the age of the oldest", () => {
  const hosts = [{ needs: 2, at: NOW - 1000 }, { needs: 1, at: NOW - 300_000 }, null];

  expect(statusLine({ sources: [], tasks: [], problems: [], inbox: [] }, NOW, hosts)).toBe(
    'nothing needs you here | ! 3 remote, 5m ago | 1 host not heard',
  );
});

test('unread answers are counted apart, and never lead while something else waits', () => {
  const answers = Array.from({ length: 50 }, () => ({ ...anItem('Done', 9000, 2), kind: 'finished' }));
  const line = (inbox) => statusLine({ sources: [{}], tasks: [], problems: [], inbox }, NOW);

  expect(line(answers)).toBe('nothing needs you | 50 unread');
  expect(line([...answers, anItem('Later', 900, 2)])).toBe('! 1 needs you: failed Later | 50 unread');
});
