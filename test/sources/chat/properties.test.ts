import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ParseError } from '../../../src/model/errors.ts';
import { sameName } from '../../../src/model/text.ts';
import { bodyOf, chatEntry, journalEntry, parseChat } from '../../../src/sources/chat/formats/entries.ts';
import { parseHeals } from '../../../src/sources/chat/formats/heal-records.ts';
import { parseQueue } from '../../../src/sources/chat/formats/queue.ts';
import { afterTurn, rotatedQueueText } from '../../../src/sources/chat/formats/queue-edit.ts';
import { isUsableName, nearName } from '../../../src/sources/chat/names.ts';
import { queueText } from '../../support/chat-files.ts';
import { seeded } from '../../support/property.ts';

const NOW = new Date(2026, 4, 7, 12, 30).getTime();
const PIECES = [
  '\n',
  '\r',
  '\r\n',
  '\u2028',
  '\u0085',
  ' ',
  '\t',
  '\\',
  '#',
  '## ',
  '2026-01-01 00:00',
  '## 2026-01-01 00:00 — IRIS',
  '### 2026-01-01 00:00',
  '### Dec 1, 2026 09:41 — IRIS',
  '## 09:41 — IRIS',
  '\ufeff',
  '\ufffd',
  '```',
  '$&',
  '\u001b[2J',
  '\u202e',
  '"',
  ',',
  '[',
  '{',
];
const anyText = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: 'grapheme', maxLength: 3 })), { maxLength: 14 })
  .map((parts) => parts.join(''));
const anyName = fc.oneof(
  fc.constantFrom('nova', 'Straße', '小明', 'code-bot 2', '__proto__'),
  fc.string().filter(isUsableName),
);

test('any text is one entry by its own author, and reads back as written', () => {
  fc.assert(
    fc.property(anyName, anyText, (name, text) => {
      const written = chatEntry(name, text, NOW);
      const [entry, ...rest] = parseChat({ text: written + chatEntry('atlas', 'Next', NOW), start: 0 });
      expect([sameName(entry.author, name), entry.time.ms, entry.text]).toEqual([true, NOW, bodyOf(text)]);
      expect(entry.doubt).toBeUndefined();
      expect(rest).toMatchObject([{ author: 'ATLAS', text: 'Next' }]);
      for (const one of [written, journalEntry(text, NOW, true)]) expect(one.match(/^\s*#+\s*\d{4}/gm)).toHaveLength(1);
    }),
    seeded(500),
  );
});

test('a turn changes only the order and one time; a full round of passes restores every byte', () => {
  const names = fc.uniqueArray(anyName, { minLength: 1, maxLength: 5, selector: (name) => name.toLowerCase() });
  const times = fc.constantFrom(undefined, null, {}, { other: 1 });
  fc.assert(
    fc.property(names, times, fc.constantFrom('', '\t', 4), (queue, last_write, indent) => {
      const text = JSON.stringify({ note: '$&', queue, current: 3, last_write }, null, indent);
      const [first, ...rest] = queue;
      expect(JSON.parse(afterTurn(parseQueue(text), first, NOW))).toEqual({
        note: '$&',
        queue: [...rest, first],
        current: 3,
        last_write: { ...last_write, [first]: '2026-05-07T12:30:00' },
      });
      expect(queue.reduce((old) => rotatedQueueText(parseQueue(old)), text)).toBe(text);
    }),
    seeded(500),
  );
});

test('a damaged queue is an error with a line, or a list of names', () => {
  const clean = queueText({ nova: 1, atlas: 2 });
  fc.assert(
    fc.property(fc.nat(clean.length), fc.nat(20), anyText, (at, length, added) => {
      const text = clean.slice(0, at) + added + clean.slice(at + length);
      expect(parseHeals(text)).toEqual([]);
      try {
        for (const name of parseQueue(text).order) expect(name).toMatch(/\S/);
      } catch (error) {
        expect(error).toBeInstanceOf(ParseError);
        expect(error.line).toBeGreaterThan(0);
      }
    }),
    seeded(1500),
  );
});

test('in any log, a line that follows a heading is in some entry', () => {
  fc.assert(
    fc.property(anyText, anyText, anyText, fc.nat(1), (lead, head, tail, start) => {
      const entries = parseChat({ text: `${lead}${chatEntry('nova', 'x', NOW)}${head}\nneedle\n${tail}`, start });
      expect(entries.some(({ text }) => text.includes('needle'))).toBe(true);
    }),
    seeded(500),
  );
});

test.each([' ', '#', '\\', '\n', '-', ' -'])('half a megabyte of %j hangs nothing', (piece) => {
  const long = piece.repeat(500_000 / piece.length);
  expect(
    parseChat({ text: `${long}x\n## 2026-01-01 00:00${long}x${chatEntry('a', `x\n${long}x`, NOW)}`, start: 0 }),
  ).toHaveLength(2);
});

test('a near name is one or two slips away, and never just another number', () => {
  const near = (name) => nearName(['ezeziel', 'atlas', 'worker1'], name);
  expect(['Ezekiel', 'altas', 'atla', 'worker2', 'iris'].map(near)).toEqual([
    'ezeziel',
    'atlas',
    'atlas',
    undefined,
    undefined,
  ]);
});
