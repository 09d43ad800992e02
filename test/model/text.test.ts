import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escapeControls, oneLine, printableJson, shellQuote, shorten } from '../../src/model/text.ts';
import { holds } from '../support/property.ts';

const sharp = fc.constantFrom(...'\r\n\u001b\u007f\u0085\u009b\u2028\u202e\'"$`\\!~*=# ');
const texts = fc.string({ unit: fc.oneof(sharp, fc.string({ unit: 'binary', minLength: 1, maxLength: 1 })) });

test('harmless text has no control but tab and line feed, and one line has neither', () => {
  holds([texts], (text) => {
    expect(escapeControls(text).replace(/[\t\n]/g, '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u);
    expect(oneLine(text)).not.toMatch(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u);
    expect(escapeControls(escapeControls(text))).toBe(escapeControls(text));
  });
  expect(escapeControls('a\u001b[2J\u009b 测试 שלום 👩‍💻')).toBe('a^[[2J<9b> 测试 שלום 👩‍💻');
});

test('printable JSON reads back exactly, and holds no control', () => {
  holds([texts], (text) => {
    expect(JSON.parse(printableJson(text))).toBe(text);
    expect(printableJson(text)).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  });
});

test('shortening never splits a character', () => {
  holds([texts, fc.integer({ min: 1, max: 12 })], (text, most) => {
    expect(shorten(text, most).isWellFormed()).toBe(true);
    expect([...shorten(text, most)]).toHaveLength(Math.min(most, [...text].length));
  });
});

test('a real shell gives a quoted word back', () => {
  const words = fc.sample(texts, { seed: 7, numRuns: 300 }).map((word) => word.replaceAll('\0', ''));
  const printed = execFileSync('sh', ['-c', `printf '%s\\0' ${words.map(shellQuote).join(' ')}`], { encoding: 'utf8' });

  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});
