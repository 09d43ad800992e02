import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatStatus, parseStatus } from '../../src/sources/loop/rules/comments.ts';
import * as announce from '../../src/sources/loop/rules/owner-plans.ts';
import { liveGrants } from '../../src/sources/loop/rules/standing.ts';
import { seeded } from '../support/property.ts';
import { aLoop, at, issue } from './board.ts';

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
