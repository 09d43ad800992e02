import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { ParseError } from '../../src/model/errors.ts';
import { oneLine } from '../../src/model/text.ts';
import { resolverOf } from '../../src/sources/mediator/dependencies.ts';
import { parseAgentFile } from '../../src/sources/mediator/formats/agent-file.ts';
import { parseCandidate } from '../../src/sources/mediator/formats/candidate-file.ts';
import { setFields } from '../../src/sources/mediator/formats/edit-fields.ts';
import { parseEscalation } from '../../src/sources/mediator/formats/escalation-file.ts';
import { updateIndex } from '../../src/sources/mediator/formats/index-file.ts';
import { logLine, parseLog } from '../../src/sources/mediator/formats/log-file.ts';
import { parseState, withMode } from '../../src/sources/mediator/formats/state-file.ts';
import { parseTaskFile } from '../../src/sources/mediator/formats/task-file.ts';
import { parseTeamConfig } from '../../src/sources/mediator/formats/team-config.ts';
import { undo } from '../../src/swarm/act/undo.ts';
import {
  agentFile,
  INDEX,
  indexFile,
  LOG,
  SHOP_TASKS,
  shopFiles,
  taskFile,
  teamConfig,
} from '../support/mediator-files.ts';
import { aScratch } from '../support/scratch.ts';

const runs = (numRuns) => ({ seed: 7, numRuns });
const PIECES = [
  ...'\n\r\t "\'\\#:|,[]{}->`*@~0a文\u2028\u0085\u001b',
  ...['---', '\n---\n', 'status: done', '\nowner: x', '$&', '$1', '✅', 'ready: ', ' by=user', 'accept', 'null', ' # '],
];
const anyText = fc.oneof(
  fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join('')),
  fc.string({ unit: 'binary' }),
);
const parse = (text) => parseTaskFile(text, '/t/a.md');

test('an edit changes only the bytes of its value', () => {
  const style = fc.record({
    eol: fc.constantFrom('\n', '\r\n'),
    key: fc.constantFrom('status:', 'Status :', '"status":'),
    gap: fc.constantFrom(' ', '\t', '   '),
    quote: fc.constantFrom('', '"', "'"),
    after: fc.constantFrom('', '  ', ' # a "b" status: done', '\t#x'),
    body: anyText,
  });
  const file = ({ eol, key, gap, quote, after, body }, status) =>
    ['---', 'quality_gate:', '  status: failed', key + gap + quote + status + quote + after, '---', body].join(eol);
  fc.assert(
    fc.property(style, fc.constantFrom('failed', 'In Progress', '✅ done'), (form, old) => {
      expect(setFields(file(form, old), { status: 'skipped' })).toBe(file(form, 'skipped'));
    }),
    runs(300),
  );
});

test('any value reads back as written, here and in a strict YAML parser, and forges no key', () => {
  fc.assert(
    fc.property(anyText.filter(Boolean), fc.constantFrom('x', '"x"', "'x'", '', '|\n  x'), (title, old) => {
      const text = setFields(`---\ntitle: ${old}\nstatus: failed\n---\n`, { title });
      expect(parse(text)).toMatchObject({ title, status: 'failed', owner: null, body: '', flaws: [] });
      expect(parseYaml(text.slice(4, -4))).toEqual({ title, status: 'failed' });
    }),
    runs(2000),
  );
});

test('no name or note forges a log line or an event', () => {
  fc.assert(
    fc.property(anyText, anyText.filter(oneLine), (actor, note) => {
      const text = logLine(0, actor, { action: 'failed', subject: 'a b', fields: { attempts: 1 }, note });
      expect(text).toMatch(/^[^\p{Cc}\u2028\u2029]+\n$/u);
      const { failures, verdict } = parseLog({ text, start: 0 });
      expect([[...failures], verdict]).toEqual([[['a b', { error: oneLine(note), changesSince: 0 }]], null]);
    }),
    runs(1000),
  );
});

test('any title and hint survive as text, add one row, and are undone to the byte', async () => {
  await fc.assert(
    fc.asyncProperty(anyText.filter(oneLine), anyText, fc.boolean(), async (title, note, isTable) => {
      const scratch = aScratch({ ...shopFiles(), ...(!isTable && { [INDEX]: '- ✅ 01-schema\nready: [06-docs]\n' }) });
      const before = scratch.tree();
      const lines = (path) => scratch.read(path).split('\n').length;
      const [rows, events] = [lines(INDEX), lines(LOG)];
      const { id } = (await scratch.act('add', null, { title })).data;
      await scratch.act('skip', id, { note });
      expect(scratch.read(INDEX)).toMatch(/⤼ (skipped|07\S+ skipped)/);
      await scratch.act('retry', id, { note });
      const [{ tasks, problems }] = (await scratch.open()).views;
      expect([tasks.at(-1), problems]).toMatchObject([{ id, title: oneLine(title), status: 'open', agent: null }, []]);
      expect([lines(INDEX), lines(LOG)]).toEqual([rows + 1, events + 3]);
      for (const _ of 'abc') await undo(await scratch.open(), { actor: { name: 'user' }, confirmed: 'flag' }, {});
      expect({ ...scratch.tree(), [LOG]: null }).toEqual({ ...before, [LOG]: null });
    }),
    runs(6),
  );
});

const row = { id: '06-docs', title: 'x', owner: 'a', status: 'skipped', attempts: 0, dependsOn: [], was: null };
const resolve = resolverOf(new Map(Object.keys(SHOP_TASKS).map((id) => [id, { path: null }])));

/** Each with a clean file, and with what must hold of whatever it accepts. */
const PARSERS = {
  task: [
    taskFile('a', { after: ['b', 'c'], notes: ['d'] }),
    (text) => {
      const file = parse(text);
      expect(file.status !== null || file.flaws.length > 0).toBe(true);
      const edited = parse(setFields(text, { status: 'skipped' }));
      expect({ ...edited, flaws: [] }).toEqual({ ...file, status: 'skipped', written: 'skipped', flaws: [] });
    },
  ],
  agent: [agentFile('a', { write: ['b'] }), (text) => expect(parseAgentFile(text, '/a.md').name).not.toBe('')],
  state: ['mode: observer\na: b\n', (text) => expect(parseState(withMode(text, 'commander')).mode).toBe('commander')],
  config: [teamConfig(), (text) => expect(parseTeamConfig(text).maxAttempts).toBeGreaterThan(0)],
  log: [shopFiles()[LOG], (text) => expect(parseLog({ text, start: 1 }).verdict).toBeDefined()],
  candidate: ['quality: passed\nconflicts: [{a: b}]\n', (text) => expect(parseCandidate(text).quality).not.toBe('')],
  escalation: ['{"version": 1, "decision": {}}', (text) => expect(() => parseEscalation(text)).toThrow(ParseError)],
  index: [
    indexFile(SHOP_TASKS),
    (text) => expect(updateIndex(text, { rows: [row], ready: [], resolve })).toMatch(/⤼|skipped/),
  ],
};

test.each(Object.entries(PARSERS))('the %s parser takes any damage, and very long lines', (_, [clean, check]) => {
  const attempt = (text) => {
    try {
      check(text);
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
    }
  };
  const splice = (text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut);
  const damage = fc.array(fc.tuple(fc.nat(clean.length), fc.nat(8), anyText), { maxLength: 4 });
  fc.assert(
    fc.property(damage, (edits) => attempt(edits.reduce(splice, clean))),
    runs(1000),
  );
  // Something quadratic takes seconds on each of these, which adds up to the test's time limit.
  const places = [...clean.matchAll(/^(?!\| 0[2-5])|: \[?/gm)].map(({ index, 0: found }) => index + found.length);
  for (const piece of [' ', '"', "' ", '[', ' #\n', '-', '|', '`a', '\n']) {
    for (const at of places.filter((_, index) => index % 2 === 0 || places.length < 8)) {
      attempt(splice(clean, [at, 0, `${piece.repeat(60_000)}x`]));
    }
  }
});
