import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BarePaste, InputDecoder } from '../../src/ui/terminal/input.ts';

const key = (name) => ({ type: 'key', key: name });
const SENT = [
  ['j', key('j')],
  ['是', key('是')],
  ['\r', key('Enter')],
  ['\x03', key('Ctrl-c')],
  ['\x1b[A', key('Up')],
  ['\x1bOB', key('Down')],
  ['\x1b[6~', key('PageDown')],
  ['\x1b[Z', key('Shift-Tab')],
  ['\x1bx', key('Alt-x')],
  ['\x1b\x7f', key('Alt-Backspace')],
  ['\x1b[1;3D', key('Alt-Left')],
  ['\x1b\x1b[A', key('Alt-Up')],
  ['\x1b[0n', { type: 'drawn' }],
  ['\x1b[<0;10;5M', { type: 'mouse', action: 'click', x: 9, y: 4 }],
  ['\x1b]11;rgb:ffff/ffff/eeee\x1b\\', { type: 'background', light: true }],
  ['\x1b[200~x\r\x1b[Aq\x1b[201~', { type: 'paste', text: 'x\r\x1b[Aq' }],
];

test('what the terminal sends means the same wherever the link splits it', () =>
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...SENT)),
      fc.infiniteStream(fc.integer({ min: 1, max: 9 })),
      (sent, sizes) => {
        const decoder = new InputDecoder();
        const bytes = [...sent.map(([each]) => each).join('')];
        const events = [];
        while (bytes.length > 0) events.push(...decoder.feed(bytes.splice(0, sizes.next().value).join('')));
        expect(events).toEqual(sent.map(([, event]) => event));
      },
    ),
    { seed: 1 },
  ));

test('Esc is known by the silence after it, and an unknown sequence is no key', () => {
  const decoder = new InputDecoder();
  expect(decoder.feed('\x1b[?1;2c\x1b[I\x1b')).toEqual([]);
  expect(decoder.flush()).toEqual([key('Esc')]);
});

test("Esc before the terminal's answer is still Esc, and an old-style click is no key", () =>
  expect(new InputDecoder().feed('\x1b\x1b[0n\x1b[M xy')).toEqual([key('Esc'), { type: 'drawn' }]));

test.each([
  ['a held key', 'jjjjjjjjjjkkkk', false, false],
  ['a decision typed ahead', 'w\r', false, false],
  ['a filter typed ahead', '/payment\r', false, false],
  ['a sentence', 'exit now\r', false, true],
  ['a word from an input method', '好的\r', true, false],
  ['two lines in a text box', 'one\rtwo', true, true],
])('without bracketed paste, %s', (_, chunk, isTyping, isPaste) =>
  expect(new BarePaste().split(chunk, isTyping, 0).pasted).toBe(isPaste ? chunk : ''),
);

test('the short tail of a long bare paste is part of it, and a later key is not', () => {
  const paste = new BarePaste();
  paste.split('a long pasted text', false, 0);
  expect(paste.split('x\r', false, 5)).toEqual({ pasted: 'x\r', rest: '' });
  expect(paste.split('x', false, 500)).toEqual({ pasted: '', rest: 'x' });
});
