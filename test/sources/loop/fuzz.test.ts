import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ParseError } from '../../../src/model/errors.ts';
import { formatCertificate, parseCertificate } from '../../../src/sources/loop/formats/certificate.ts';
import { parseConfig } from '../../../src/sources/loop/formats/config-file.ts';
import { parsePairs } from '../../../src/sources/loop/formats/key-values.ts';
import { formatManifest, parseManifest } from '../../../src/sources/loop/formats/manifest.ts';
import { readingOf } from '../../../src/sources/loop/read.ts';
import { liveGrants } from '../../../src/sources/loop/rules/authority/verdict.ts';
import { suggestionsFor } from '../../../src/sources/loop/rules/next.ts';
import { formatTrainReport } from '../../../src/sources/loop/rules/train-reports.ts';
import { holds } from '../../support/property.ts';
import { aLoop, issue, NOW, pull } from './board.ts';

const junk = fc
  .tuple(
    fc.constantFrom(...'[]{}"\'|>&*!#,:-?=@% \t\n\r\0\u00a0\ufeff😀7x', '- ', ': ', '&a ', '*a', '\n---\n', ' and '),
    fc.constantFrom(0, 1, 1, 1, 2, 3, 100, 3000),
  )
  .map(([piece, count]) => piece.repeat(count));

/** Up to three stretches of the text, each replaced by junk. */
const damaged = (text) =>
  fc
    .array(fc.tuple(fc.nat(text.length), fc.constantFrom(0, 0, 1, 4, 50, 1000), junk), { minLength: 1, maxLength: 3 })
    .map((edits) => edits.reduce((now, [at, cut, added]) => now.slice(0, at) + added + now.slice(at + cut), text));

/** `null` for a fault that is reported as one. Any other error fails the test. */
function orNamedFault(parse) {
  try {
    return parse();
  } catch (error) {
    if (error instanceof ParseError) return null;
    throw error;
  }
}

const hash = (digit) => String(digit).repeat(40);
const trainPulls = [4, 5].map((number) => ({ number, head: hash(number), tree: hash(number + 2) }));

test('a damaged config is a named fault, or keeps the settings that the damage did not touch', () => {
  const rest = 'teams:\n  a: Red\n  b: Blue\ngate_command: "make check"\nlabels: {ready: go}\nwip_limit: 3\n';
  holds([damaged(rest)], (text) => {
    const config = orNamedFault(() =>
      parseConfig(`risk_paths: [db]\nrepository: a/b\nx: 1\n${text}\nowners: [ada]\n`, {}),
    );
    if (config) expect(config).toMatchObject({ riskPaths: ['db'], repository: 'a/b', owners: ['ada'] });
  });
});

test('a whole key=value line is read, whatever is around it', () => {
  holds([damaged('a=1\nb="2"\n'), damaged('c=3\n')], (before, after) => {
    expect(parsePairs(`${before}\nvoid=why\n${after}`)).toContainEqual(
      expect.objectContaining({ key: 'void', value: 'why' }),
    );
  });
});

test('a damaged manifest is a named fault, or has every pull request that it still names', () => {
  const manifest = formatManifest({ name: 'u1', base: hash(1), trainPulls, tree: hash(7) }, '2026-05-01T12:00:00Z');
  holds([damaged(manifest)], (text) => {
    const read = orNamedFault(() => parseManifest(text, '/u1.env'));
    if (!read) return;
    const named = [...text.matchAll(/^pr_(\d{1,9})_(?:head|tree)=/gm)].map(([, number]) => Number(number));
    expect(read.trainPulls.map(({ number }) => number)).toEqual([...new Set(named)]);
    expect(read.trainPulls.at(-1).tree).toBe(read.tree);
  });
});

test('no damage makes a certificate of a failure, or one for another tree', () => {
  const passed = formatCertificate(hash(1), hash(2), NOW, 'make');
  holds([damaged(passed), damaged(passed.replace('passed', 'failed'))], (good, bad) => {
    expect([parseCertificate(good, `/${hash(3)}`), parseCertificate(bad, `/${hash(1)}`)]).toEqual([null, null]);
  });
});

const GRANT = 'Owner: Team A may merge PRs 4 and 5 until 2026-05-01T18:00:00Z';

test('a damaged grant allows no other team or step, and no pull request that it does not name', () => {
  holds([damaged(GRANT)], (body) => {
    for (const { team, steps, pulls } of liveGrants(aLoop([pull(4), pull(5), pull(47)], [['olive', body]]))) {
      expect([team, steps]).toEqual(['a', ['merge']]);
      expect(body.match(/\d+/g).map(Number)).toEqual(expect.arrayContaining(pulls));
    }
  });
});

test('a damaged "no" on a pull request still suspends its grant', () => {
  holds([damaged('Hold. Do not ship this.')], (words) => {
    const loop = aLoop(
      [pull(4), pull(5)],
      [
        ['olive', GRANT],
        ['olive', `Owner: ${words}`, 4],
      ],
    );
    // Damage can leave an approval: "ship this".
    if (/hold|not/i.test(words) || !/ship|merge|deploy/i.test(words))
      expect(liveGrants(loop).flatMap(({ pulls }) => pulls)).not.toContain(4);
  });
});

test('damaged comments take nothing out of the inbox', () => {
  const train = {
    name: 'u1',
    team: 'Team A',
    result: 'passed',
    trainPulls,
    base: hash(1),
    tree: hash(7),
    gateRan: true,
  };
  const said = [
    [formatTrainReport(train, 'main'), 1],
    ['Status: deployed | Team: Team A | main @ 1111111', 1],
    ['Status: needs-owner | Team: Team A | Issue #2\nDecision: Which?\nOptions: A, B\nRecommendation: A', 2],
    ['Status: review-approved | Team: Team B | PR #4 @ 4444444\nVerdict: approved.', 4],
    ['Owner: restart list: #4, #5', 1],
  ];
  holds(
    said.map(([body]) => damaged(body)),
    (...bodies) => {
      const items = [issue(2, ['needs-owner']), pull(4, ['ready-for-owner']), pull(5, ['ready-for-owner'])];
      const loop = aLoop(
        items,
        bodies.map((body, index) => ['olive', body, said[index][1]]),
      );
      Object.assign(loop.board, { tip: hash(1) });
      expect(readingOf('loop', loop, [], 60).inbox.map(({ subject }) => subject)).toEqual(
        expect.arrayContaining(['2', '4', '5']),
      );
      expect(suggestionsFor(loop, 'a', { trains: [], abandoned: [] })).not.toEqual([]);
    },
  );
});
