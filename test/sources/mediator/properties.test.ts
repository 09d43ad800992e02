import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { oneLine } from '../../../src/model/text.ts';
import { setFields } from '../../../src/sources/mediator/formats/edit-fields.ts';
import { logLine, parseLog } from '../../../src/sources/mediator/formats/log-file.ts';
import { parseTaskFile } from '../../../src/sources/mediator/formats/task-file.ts';
import { undo } from '../../../src/swarm/act/undo.ts';
import { INDEX, LOG, shopFiles } from '../../support/mediator-files.ts';
import { anyText } from '../../support/mediator-text.ts';
import { seeded } from '../../support/property.ts';
import { aScratch } from '../../support/scratch.ts';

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
    seeded(300),
  );
});

test('any value reads back as written, here and in a strict YAML parser, and forges no key', () => {
  fc.assert(
    fc.property(anyText.filter(Boolean), fc.constantFrom('x', '"x"', "'x'", '', '|\n  x'), (title, old) => {
      const text = setFields(`---\ntitle: ${old}\nstatus: failed\n---\n`, { title });
      expect(parse(text)).toMatchObject({ title, status: 'failed', owner: null, body: '', warnings: [] });
      expect(parseYaml(text.slice(4, -4))).toEqual({ title, status: 'failed' });
    }),
    seeded(2000),
  );
});

test('no name or note forges a log line or an event', () => {
  fc.assert(
    fc.property(anyText, anyText.filter(oneLine), (actor, note) => {
      const text = logLine(0, actor, { action: 'failed', subject: 'a b', fields: { attempts: 1 }, note });
      expect(text).toMatch(/^[^\p{Cc}\u2028\u2029]+\n$/u);
      const { failures, verdict } = parseLog({ text, start: 0 });
      const error = note.split('\n').map(oneLine).filter(Boolean).join('\n');
      expect([[...failures], verdict]).toEqual([[['a b', { error, changesSince: 0 }]], null]);
    }),
    seeded(1000),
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
    seeded(6),
  );
});
