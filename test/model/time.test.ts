import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTime, shortAge, toIso } from '../../src/model/time.ts';
import { holds } from '../support/property.ts';

const NOON = Date.UTC(2026, 4, 7, 12);

test.each([
  NOON,
  NOON / 1000,
  ` ${NOON / 1000} `,
  '2026-05-07T12:00:00Z',
  '2026-05-07 12:00 UTC',
  '2026/5/7 20:00:00+0800',
  '2026.05.07 06:30:00,000 -05:30',
  '2026年5月7日 12:00 PM GMT',
])('%j is noon in UTC', (written) => expect(parseTime(written)).toBe(NOON));

test('a time with no zone is local', () =>
  expect(parseTime('2026-05-07 12:00')).toBe(new Date(2026, 4, 7, 12).getTime()));

test.each(['07/05/2026', '2026-02-30', '2026-05-07 24:00', '', -1, 1e18, Number.NaN, null, {}])(
  '%j is no time',
  (written) => expect(parseTime(written)).toBeNull(),
);

test('damaged text is no time, or one that can be written and read again', () => {
  const junk = fc.string({ unit: fc.constantFrom(...'0189-+:. TZ'), maxLength: 4 });
  holds([fc.nat(28), fc.nat(4), junk], (at, cut, piece) => {
    const clean = '2026-05-07T12:00:00.000+02:00';
    const ms = parseTime(clean.slice(0, at) + piece + clean.slice(at + cut));
    if (ms !== null) expect(Date.parse(toIso(ms))).toBe(ms);
  });
});

test('a time in the future has no negative age', () => expect(shortAge(toIso(NOON + 1e7), NOON)).toBe('now'));
