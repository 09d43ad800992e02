import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fit, lineWidth, span, wrap } from '../../src/ui/text/line.ts';
import { markdownLines } from '../../src/ui/text/markdown.ts';
import { THEMES } from '../../src/ui/theme.ts';

const PIECES = [
  ' ',
  '\n',
  '购',
  '👩‍💻',
  '\x1b[31m',
  '\x9b',
  '\u202e',
  '**',
  '`',
  '- ',
  '> ',
  '# ',
  '|',
  '---',
  '[a](b)',
  '&#27;',
];
const anyText = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: 'binary', maxLength: 6 })), { size: 'medium' })
  .map((parts) => parts.join(''));
const textOf = (line) => line.map(({ text }) => text).join('');

test('any text fits its width exactly, and wraps without losing a character', () =>
  fc.assert(
    fc.property(anyText, fc.integer({ min: 2, max: 60 }), (text, width) => {
      const line = [span(text)];
      expect(lineWidth(fit(line, width))).toBe(width);
      const lines = wrap(line, width);
      expect(Math.max(0, ...lines.map(lineWidth))).toBeLessThanOrEqual(width);
      const visible = (shown) => shown.replace(/[ \p{M}]/gu, '');
      expect(visible(lines.map(textOf).join(''))).toBe(visible(textOf(line)));
    }),
    { seed: 2 },
  ));

test('no Markdown gives a control character', () =>
  fc.assert(
    fc.property(anyText, (text) => {
      expect(markdownLines(text, 30).map(textOf).join('')).not.toMatch(/[\p{Cc}\u202e]/u);
    }),
    { seed: 3, numRuns: 300 },
  ));

test('Markdown loses its marks and keeps its words', () => {
  const text = '# Plan\n\n1. Use `npm ci` in C:\\new\n- [x] **done**\n\n| a | b |\n|---|---|\n| 1 | 22 |';
  expect(markdownLines(text, 40).map((line) => textOf(line).trimEnd())).toEqual([
    'Plan',
    '',
    '1. Use npm ci in C:\\new',
    '[x] done',
    '',
    'a  b',
    '1  22',
  ]);
});

test('every theme gives every colour, and the 16-colour one uses names alone', () => {
  for (const theme of Object.values(THEMES)) expect(Object.keys(theme)).toEqual(Object.keys(THEMES.dark));
  expect(Object.values(THEMES['16-colour']).filter((colour) => colour !== null && !/^[a-zA-Z]+$/.test(colour))).toEqual(
    [],
  );
});
