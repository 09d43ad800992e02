import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ParseError } from '../../../src/model/errors.ts';
import { taskSchema } from '../../../src/model/snapshot.ts';
import { parseTaskFile } from '../../../src/sources/pond/formats/task-file.ts';
import { aPond, pondTask, pondText } from '../../support/pond-files.ts';
import { seeded } from '../../support/property.ts';

const CLEAN = pondText([
  { id: '01', title: '导出 \\ 🎉', status: 'done', createdAtMs: 1796115600000, updatedAtMs: 1796115600000 },
]);

test('every entry becomes a valid task or a problem', () => {
  const fields = Object.keys(pondTask('a', { claimedByAgentId: '', failureReason: '' }));
  const value = fc.oneof(fc.constantFrom('a', 'a~2', 'failed', '__proto__', 1e300, -1), fc.jsonValue({ maxDepth: 2 }));
  const entry = fc.oneof(fc.dictionary(fc.constantFrom(...fields, 'extra'), value), value);
  const property = fc.property(fc.array(entry, { maxLength: 5 }), (entries) => {
    const { tasks, problems } = parseTaskFile('pond', pondText(entries), 'file');
    expect(tasks.length + problems.filter(({ severity }) => severity === 'error').length).toBe(entries.length);
    expect(new Set(tasks.map((task) => taskSchema.parse(task).id)).size).toBe(tasks.length);
  });
  fc.assert(property, seeded(500));
});

test('damaged text gives its task or a problem, and is refused only with cause', () => {
  const property = fc.property(
    fc.nat(CLEAN.length),
    fc.nat(30),
    fc.string({ unit: fc.constantFrom(...'{}[]",:/*\\\n0a') }),
    (at, cut, junk) => {
      const text = CLEAN.slice(0, at) + junk + CLEAN.slice(at + cut);
      try {
        const { tasks, problems } = parseTaskFile('pond', text, 'file');
        expect(tasks.length).toBeLessThan(2);
        if (text.includes('"title"')) expect(tasks.length + problems.length).toBeGreaterThan(0);
      } catch (error) {
        expect(error).toBeInstanceOf(ParseError);
        expect(() => JSON.parse(text).tasks.values()).toThrow();
      }
    },
  );
  fc.assert(property, seeded(2000));
});

test('no damage to a config shows a secret or breaks the reading', async () => {
  const config = "{gateway: {auth: {token: 'ЖЖЖЖ'}}, agents: {list: [{id: 'main'}, {id: 'b'}]}}";
  const scratch = aPond();
  const swarm = await scratch.open();
  const junk = fc.string({ unit: fc.constantFrom(...'{}[]\'",:/*\\\n'), maxLength: 3 });
  const property = fc.property(fc.nat(config.length), fc.nat(4), junk, (at, cut, added) => {
    scratch.write('openclaw.json', config.slice(0, at) + added + config.slice(at + cut));
    const [open] = swarm.sources;
    // A fresh fault is held back for a moment, in case its writer has not finished.
    vi.setSystemTime(Date.now() + 5000);
    const view = open.freshView();
    expect(view.tasks).toHaveLength(4);
    expect(JSON.stringify(view)).not.toMatch(/Ж|could not read/);
  });
  onTestFinished(() => void vi.useRealTimers());
  fc.assert(property, seeded(300));
});
