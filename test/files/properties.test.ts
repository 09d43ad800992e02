import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, encode, UTF8 } from '../../src/files/encoding.ts';
import { FreshFiles } from '../../src/files/fresh.ts';
import { parseJson, parseJsonTree } from '../../src/files/json.ts';
import { editJson } from '../../src/files/json-edit.ts';
import { revertText } from '../../src/files/revert.ts';
import { stepsOf } from '../../src/files/steps.ts';
import { readPage } from '../../src/files/tail.ts';
import { ParseError } from '../../src/model/errors.ts';
import { holds } from '../support/property.ts';
import { aScratch } from '../support/scratch.ts';

const encodings = fc.constantFrom(
  UTF8,
  ...['utf-8', 'utf-16le', 'utf-16be'].map((charset) => ({ charset, mark: true })),
);
const plain = (value) => JSON.parse(JSON.stringify(value));

function orParseError(read) {
  try {
    return read();
  } catch (error) {
    expect(error).toBeInstanceOf(ParseError);
    expect(error.line).toBeGreaterThan(0);
    return undefined;
  }
}

test('any bytes are refused with a line, or decode to text that encodes to the same bytes', () => {
  const starts = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff], [65, 0], [0, 65]);
  holds([starts, fc.uint8Array({ maxLength: 6 })], (start, rest) => {
    const bytes = Buffer.from([...start, ...rest]);
    const read = orParseError(() => decode(bytes));
    if (read) expect(encode(read.text, read.encoding)).toEqual(bytes);
  });
});

test('the pages of a log, in any encoding, join to the whole log', () => {
  const scratch = aScratch();
  const lines = fc.array(fc.string({ unit: fc.constantFrom('a', ' ', '测', '🌙', '\u0a0a', '\u0100'), maxLength: 12 }));
  holds([lines, encodings], (rest, encoding) => {
    const text = `${['Log', ...rest].join('\n')}\n`;
    scratch.write('log', encode(text, encoding));
    let joined = '';
    for (let end = Infinity; end !== 0; ) {
      const page = readPage(scratch.path('log'), end, 64);
      expect(page.damage).toBeNull();
      [joined, end] = [page.text + joined, page.start];
    }
    expect(joined).toBe(text);
  });
});

test('whatever a log holds, an append reads back as a line of its own', () => {
  const scratch = aScratch();
  const path = scratch.path('log');
  const line = '- 2026-12-01 09:41 早上好\n';
  const written = fc.tuple(fc.constantFrom('a', 'Log\n', '2026-01-01 old\n'), encodings);
  const part = fc.oneof(
    written.map(([text, encoding]) => encode(text, encoding)),
    fc.uint8Array({ maxLength: 3 }),
    fc.constantFrom(Buffer.alloc(1), Buffer.from('\n')),
  );
  holds([fc.array(part, { maxLength: 4 })], (parts) => {
    const before = Buffer.concat(parts);
    scratch.write(path, before);
    const [{ bytes }] = stepsOf([{ op: 'append', path, text: line }], new FreshFiles());
    scratch.write(path, Buffer.concat([before, bytes]));
    expect(`\n${readPage(path).text}`.slice(-line.length - 1)).toBe(`\n${line}`);
  });
});

test('damaged JSON is a value or an error with a line, and both parsers agree', () => {
  const junk = fc.string({ unit: fc.constantFrom(...'{}[]",:/*\\\n 1a'), maxLength: 6 });
  holds([fc.json({ maxDepth: 3 }), fc.nat(), fc.nat(3), junk], (json, place, cut, piece) => {
    const at = place % json.length;
    const text = json.slice(0, at) + piece + json.slice(at + cut);
    expect(orParseError(() => parseJsonTree(text)) === undefined).toBe(
      orParseError(() => parseJson(text)) === undefined,
    );
  });
});

test('no comment or string hides nesting from its limit', () => {
  for (const start of ['', '// "\n', '// \r', '/* " */', '["a\r,', '["\\\\",', '[/*/ */']) {
    expect(() => parseJsonTree(start + '['.repeat(100_000))).toThrow(ParseError);
  }
  expect(parseJson(`{"a": "${'['.repeat(100)}", /* ${'{'.repeat(100)} */}`)).toHaveProperty('a');
});

test('setting or removing a JSON member changes that member alone, and keeps every comment', () => {
  const keys = fc.constantFrom('a', 'b', 'c', 'd"//');
  const gaps = fc.constantFrom('', ' ', '\n  ', '\r\n\t', ' /* note */ ', ' // note\n', ' // "note"\n  ');
  const member = fc.tuple(keys, fc.jsonValue({ maxDepth: 1 }), gaps, gaps);
  const members = fc.uniqueArray(member, { selector: ([key]) => key });
  holds(
    [members, fc.boolean(), gaps, keys, fc.option(fc.jsonValue({ maxDepth: 1 }), { nil: undefined })],
    (list, trailing, gap, key, value) => {
      const parts = list.map(
        ([name, old, before, after]) => `${before}${JSON.stringify(name)}: ${JSON.stringify(old)}${after}`,
      );
      const text = `{${parts.join(',')}${trailing && list.length > 0 ? ',' : ''}${gap}}`;
      const edited = editJson(text, [key], value);
      expect(plain(parseJson(edited))).toEqual(plain({ ...parseJson(text), [key]: value }));
      expect(edited.split('note').length).toBe(text.split('note').length);
    },
  );
});

test('the line end that closes a comment stays when the member after it goes', () => {
  expect(parseJson(editJson('{ // a "note"\n  "a": 1}', ['a'], undefined))).toEqual({});
});

test("a revert takes back our lines and keeps another's, or refuses", () => {
  const edits = fc.array(fc.constantFrom('keep', 'keep', 'keep', 'change', 'insert', 'drop'), {
    minLength: 6,
    maxLength: 6,
  });
  const edit = (lines, how, who) =>
    lines.flatMap(
      (line, at) => ({ keep: [line], change: [who + at], insert: [line, who + at], drop: [] })[how[at] ?? 'keep'],
    );
  holds([edits, edits, fc.constantFrom('', '\n'), fc.constantFrom('', '\n')], (ours, theirs, oldEnd, newEnd) => {
    const before = [...'abcdef'];
    const after = edit(before, ours, 'ours');
    const now = edit(after, theirs, 'theirs');
    const [old, ourText] = [before.join('\n') + oldEnd, after.join('\n') + newEnd];
    expect(revertText(old, ourText, ourText)).toBe(old);
    const lines = revertText(old, ourText, now.join('\n') + newEnd)?.split('\n');
    if (!lines) return;
    expect(lines.filter((line) => !/^([a-f]|theirs\d|)$/.test(line))).toEqual([]);
    expect(lines.filter((line) => line.length > 1)).toEqual(now.filter((line) => line.startsWith('theirs')));
    expect(lines).toEqual(expect.arrayContaining(before.filter((line) => !after.includes(line) || now.includes(line))));
  });
});
