import { readdirSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ParseError } from '../../../src/model/errors.ts';
import { snapshotSchema } from '../../../src/model/snapshot.ts';
import { parseAgentFile } from '../../../src/sources/mediator/formats/agent-file.ts';
import { parseCandidate } from '../../../src/sources/mediator/formats/candidate-file.ts';
import { setFields } from '../../../src/sources/mediator/formats/edit-fields.ts';
import { escalationText, parseEscalation } from '../../../src/sources/mediator/formats/escalation-file.ts';
import { updateIndex } from '../../../src/sources/mediator/formats/index-file.ts';
import { parseLog } from '../../../src/sources/mediator/formats/log-file.ts';
import { parseState, withMode } from '../../../src/sources/mediator/formats/state-file.ts';
import { parseTaskFile } from '../../../src/sources/mediator/formats/task-file.ts';
import { parseTeamConfig } from '../../../src/sources/mediator/formats/team-config.ts';
import { resolverOf } from '../../../src/sources/mediator/view/dependencies.ts';
import { agentFile, indexFile, SHOP_TASKS, shopFiles, taskFile } from '../../support/mediator-files.ts';
import { anyText } from '../../support/mediator-text.ts';
import { holds } from '../../support/property.ts';
import { aScratch } from '../../support/scratch.ts';

const hasLine = (text, line) => text.split('\n').includes(line);
/** Whether the damage began only after `part` of the clean file. */
const isWholeThrough = (text, clean, part) => text.startsWith(clean.slice(0, clean.indexOf(part) + part.length));
const hasFences = (text) => /^---\n(?!---)(?:.*\n)+?---\n/.test(text);

const TASK = taskFile('a', { after: ['b', 'c'], notes: ['d'] });
const AGENT = agentFile('ada', { write: ['b'] });
const CONFIG =
  '# Shop\n\n## team-config\n\n```yaml\nkind: office\nretry:\n  max_attempts: 5\nmode_default: observer\n```\n';
const CANDIDATE = 'quality: passed\nconflicts: [x.ts]\nrollback_hint: Revert it\n';
const INDEX = indexFile(SHOP_TASKS);
const FAILURES = {
  schema: '- 2026-01-05 09:31 failed schema attempts=3: the schema broke',
  payments: '- 2026-01-05 09:32 failed payments attempts=1 by=backend: the payments broke',
  search: '- 2026-01-05 09:33 escalate search reason=timeout attempts=1 by=scheduler: the search broke',
};
const ACCEPTED = '- 2026-01-05 09:40 accepted';
const ESCALATION = {
  version: 1,
  id: '20260105T093100-a',
  number: 1,
  kind: 'escalate',
  task_id: 'a',
  agent_name: 'backend',
  reason: 'timeout',
  attempts: 1,
  last_error: 'The sandbox took longer than ten minutes to answer, twice',
  files_scope: ['src/**'],
  context: { project_dir: '/srv/shop', mode: 'observer', kind: null },
  created_at: '2026-01-05T09:31:00.000Z',
  abort_reports: 0,
  waiter: { pid: 1, host: 'box' },
  decision: { answer: { user_decision: 'skip' }, at: '2026-01-05T09:32:00.000Z', left: { status: null, attempts: 1 } },
  delivered_at: null,
};

const row = { id: '06-docs', title: 'x', owner: 'a', status: 'skipped', attempts: 0, dependsOn: [], was: null };
const resolve = resolverOf(new Map(Object.keys(SHOP_TASKS).map((id) => [id, { path: null }])));

function isSoundEscalation(text) {
  try {
    return (
      isDeepStrictEqual({ ...JSON.parse(text), last_error: '' }, { ...ESCALATION, last_error: '' }) &&
      /"last_error": "/.test(text)
    );
  } catch {
    return false;
  }
}

/** `check` says what must survive in whatever is read. Only a parser with a `mayRefuse` may throw, and only then. */
const PARSERS = {
  task: {
    clean: TASK,
    mayRefuse: (text) => !hasFences(text) || !isWholeThrough(text, TASK, 'id: a\n'),
    check(text) {
      const parse = (text) => parseTaskFile(text, '/t/a.md');
      const file = parse(text);
      expect(file.status !== null || file.warnings.length > 0).toBe(true);
      if (isWholeThrough(text, TASK, '\nnext_steps:')) expect(file).toMatchObject({ id: 'a', dependsOn: ['b', 'c'] });
      const edited = parse(setFields(text, { status: 'skipped' }));
      expect({ ...edited, warnings: [] }).toEqual({ ...file, status: 'skipped', written: 'skipped', warnings: [] });
    },
  },
  agent: {
    clean: AGENT,
    mayRefuse: (text) => !hasFences(text),
    check(text) {
      const { name, write } = parseAgentFile(text, '/a.md');
      expect(name).not.toBe('');
      if (isWholeThrough(text, AGENT, 'description:')) expect(name).toBe('ada');
      if (isWholeThrough(text, AGENT, 'read:')) expect(write).toEqual(['b']);
    },
  },
  state: {
    clean: 'mode: observer\na: b\n',
    check(text) {
      if (hasLine(text, 'mode: observer')) expect(parseState(text).mode).toBe('observer');
      const switched = withMode(text, 'commander');
      expect(parseState(switched).mode).toBe('commander');
      if (hasLine(text, 'a: b')) expect(switched).toContain('a: b');
    },
  },
  config: {
    clean: CONFIG,
    check(text) {
      const config = parseTeamConfig(text);
      expect(config.maxAttempts).toBeGreaterThan(0);
      if (isWholeThrough(text, CONFIG, 'mode_default:'))
        expect(config).toMatchObject({ kind: 'office', maxAttempts: 5 });
    },
  },
  log: {
    clean: `${[...Object.values(FAILURES), ACCEPTED].join('\n')}\n`,
    check(text) {
      const { failures, verdict } = parseLog({ text, start: 1 });
      for (const [id, line] of Object.entries(FAILURES)) {
        // An indented line below a failure continues its error, so only the first line is certain.
        if (hasLine(text, line)) expect(failures.get(id)?.error.split('\n')[0]).toBe(`the ${id} broke`);
      }
      if (text.endsWith(`\n${ACCEPTED}\n`)) expect(verdict.at.ms).toBe(new Date(2026, 0, 5, 9, 40).getTime());
    },
  },
  candidate: {
    clean: CANDIDATE,
    check(text) {
      const result = parseCandidate(text);
      expect(result.markdown).toContain(text.replaceAll('\r\n', '\n').trim());
      if (isWholeThrough(text, CANDIDATE, 'conflicts:')) expect(result.quality).toBe('passed');
      if (isWholeThrough(text, CANDIDATE, 'rollback_hint:')) expect(result.conflicts).toEqual(['x.ts']);
    },
  },
  escalation: {
    clean: escalationText(ESCALATION),
    mayRefuse: (text) => !isSoundEscalation(text),
    check: (text) => expect(parseEscalation(text)).toEqual(JSON.parse(text)),
  },
  index: {
    clean: INDEX,
    check(text) {
      const updated = updateIndex(text, { rows: [row], ready: [], resolve });
      expect(updated).toMatch(/⤼|skipped/);
      const others = INDEX.split('\n').filter((line) => /^\| 0[1-5]/.test(line) && hasLine(text, line));
      expect(others.filter((line) => !hasLine(updated, line))).toEqual([]);
    },
  },
};

const splice = (text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut);

describe.each(Object.entries(PARSERS))('the %s parser', (_, { clean, check, mayRefuse }) => {
  const attempt = (text) => {
    try {
      check(text);
    } catch (error) {
      if (!(error instanceof ParseError && mayRefuse?.(text))) throw error;
    }
  };

  test('keeps what damage has not reached, and refuses only with cause', () => {
    check(clean);
    const damage = fc.array(fc.tuple(fc.nat(clean.length), fc.nat(8), anyText), { minLength: 1, maxLength: 4 });
    holds([damage], (edits) => attempt(edits.reduce(splice, clean)), 1000);
  });

  // Something quadratic takes seconds on each of these, which adds up to the test's time limit.
  test('does the same with very long lines', () => {
    const places = [...clean.matchAll(/^(?!\| 0[2-5])|: \[?/gm)].map(({ index, 0: found }) => index + found.length);
    for (const piece of [' ', '"', "' ", '[', ' #\n', '-', '|', '`a', '\n']) {
      for (const at of places.filter((_, index) => index % 2 === 0 || places.length < 8)) {
        attempt(splice(clean, [at, 0, `${piece.repeat(60_000)}x`]));
      }
    }
  });
});

test('any value in a field of an escalation is refused by name, or gives a valid snapshot', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('escalate', '03', { reason: 'timeout', error: 'Slow' });
  const [name] = readdirSync(scratch.path('.agent-team/escalations'));
  const path = `.agent-team/escalations/${name}`;
  const stored = JSON.parse(scratch.read(path));
  const swarm = await scratch.open();
  const likely = fc.constantFrom(undefined, null, { pid: 1 }, { pid: 2 ** 40, host: 1 }, { pid: 1, name: {} }, [
    stored.created_at,
  ]);
  const value = fc.oneof(likely, fc.jsonValue({ maxDepth: 2 }));
  holds([fc.constantFrom(...Object.keys(stored)), value], (field, odd) => {
    const text = JSON.stringify({ ...stored, [field]: odd });
    try {
      parseEscalation(text);
    } catch (error) {
      expect(error).toBeInstanceOf(ParseError);
      expect(error.message).toContain(field);
      return;
    }
    scratch.write(path, text);
    swarm.sources[0].freshView();
    swarm.changed();
    const { inbox, problems } = snapshotSchema.parse(swarm.snapshot);
    expect([inbox.map(({ subject }) => subject).sort(), problems]).toEqual([['02-payment-api', '03-cart-page'], []]);
  });
});
