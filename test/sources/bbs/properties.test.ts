import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ParseError } from '../../../src/model/errors.ts';
import { lineAt, oneLine } from '../../../src/model/text.ts';
import { planDeletion } from '../../../src/sources/bbs/actions/close.ts';
import { draftOf } from '../../../src/sources/bbs/changes/draft.ts';
import { planPost } from '../../../src/sources/bbs/changes/post-message.ts';
import { parseBoard } from '../../../src/sources/bbs/formats/board.ts';
import { escapeValue } from '../../../src/sources/bbs/formats/escapes.ts';
import { undo } from '../../../src/swarm/act/undo.ts';
import { BOARD, boardText, someMessages } from '../../support/bbs-files.ts';
import { seeded } from '../../support/property.ts';
import { aScratch } from '../../support/scratch.ts';

const PIECES = [
  '\n',
  '\r\n',
  '\r',
  '\u2028',
  '\u0085',
  '  ',
  '- id: m-1',
  '- date: 1',
  'to: user',
  'risk：',
  '|',
  '</message>',
  '<message>',
  '</history>',
  '<history>',
  '<',
  '\\',
  '\\1',
  '\\n',
  '\u2060',
  '$&',
  '\u001b[2J',
  '<!--',
  '-->',
];
const anyText = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: 'grapheme', maxLength: 4 })), { maxLength: 12 })
  .map((parts) => parts.join(''));
const someText = anyText.filter((text) => oneLine(text) !== '');
const anyBoard = fc
  .tuple(fc.nat(6), fc.constantFrom('\n', '\r\n', '\n\n'), fc.constantFrom('', 'Notes\n'))
  .map(([count, eol, title]) => (title + boardText(someMessages(count))).replaceAll('\n', eol));
const fresh = (text) => ({ ...parseBoard(text), folder: '/board', path: '/board/bbs.md', names: [] });

test('any text reads back as one message, forges nothing, and deleting it restores every byte', () => {
  fc.assert(
    fc.property(anyBoard, someText, someText, (before, summary, other) => {
      const draft = draftOf({ from: 'dev', to: 'test', type: other, summary, verify: other }, 0);
      const { text } = planPost(fresh(before), draft).edits[0];
      const board = fresh(text);
      const posting = board.postings.at(-1);
      expect(posting).toMatchObject({ to: 'test', type: oneLine(other), summary: oneLine(summary) });
      expect(posting.fields).toEqual({ verify: oneLine(other) });
      expect(board.flaws).toEqual([]);
      // The way that bbs.py looks.
      expect(text.match(/^-\s+(id|date):/gm)).toHaveLength(fresh(before).postings.length + 1);
      expect(text.match(/<\/?(message|history)>/g)).toHaveLength(4);
      expect(planDeletion(board, posting).edits[0].text).toBe(before);
    }),
    seeded(400),
  );
});

test('an escape that bbs.py would turn into structure is defused, and no other backslash is touched', () => {
  for (const text of ['\\1', '\\g<0>', '\\074/message>', '\\n- id: x', '\\r\\tto: user']) {
    expect(escapeValue(text)).toBe(`\\\u2060${text.slice(1)}`);
  }
  for (const text of ['C:\\new\\report.csv', "grep '\\d+\\.'", '\\\\server\\share'])
    expect(escapeValue(text)).toBe(text);
});

test('undo restores the file after any action', async () => {
  const scratch = aScratch();
  const actor = { name: 'user', isOwner: true, isCertain: true };
  const action = fc.constantFrom(
    ['post', null],
    ['reply', 'm-20261201-01'],
    ['handled', 'm-20261201-01'],
    ['clear', null],
  );
  await fc.assert(
    fc.asyncProperty(
      anyBoard.filter((text) => text.includes('- id')),
      action,
      someText,
      async (text, [name, id], summary) => {
        const before = scratch.write(BOARD, text).tree();
        await scratch.act(name, id, { from: 'user', to: 'dev', type: 'risk', summary, overflow: true });
        expect(scratch.tree()).not.toEqual(before);
        await undo(await scratch.open(), { actor, confirmed: 'flag' }, {});
        expect(scratch.tree()).toEqual(before);
      },
    ),
    seeded(20),
  );
});

test('a damaged board is an error with a line, or each core key is a field or has a warning of its own', () => {
  const damage = fc.array(fc.tuple(fc.nat(600), fc.nat(12), anyText), { maxLength: 4 });
  fc.assert(
    fc.property(anyBoard, damage, (clean, cuts) => {
      const text = cuts.reduce((old, [at, length, added]) => old.slice(0, at) + added + old.slice(at + length), clean);
      let board: ReturnType<typeof parseBoard>;
      try {
        board = parseBoard(text);
      } catch (error) {
        expect(error).toBeInstanceOf(ParseError);
        expect(error.line).toBeGreaterThan(0);
        return;
      }
      const { messageBlock, postings, flaws } = board;
      const seen = new Set();
      for (const { 1: key, index } of text.matchAll(/(?<=^|\n)[ -]*(id|from|to|type|summary):/g)) {
        if (index < messageBlock.start || index >= messageBlock.end) continue;
        const field = `${key} of ${postings.find(({ start, end }) => start <= index && index < end).line}`;
        if (seen.has(field)) expect(flaws.map(({ line }) => line)).toContain(lineAt(text, index));
        seen.add(field);
      }
    }),
    seeded(2000),
  );
});

test('however the start of a message is mangled, deleting the one before it is refused or keeps it', () => {
  const lead = fc.oneof(anyText, fc.constantFrom('', '2. ', '- **', '> ')).filter((text) => !text.includes('<'));
  const clean = boardText(someMessages(2));
  fc.assert(
    fc.property(lead, fc.nat(8), fc.nat(6), (added, cut, indent) => {
      const at = clean.indexOf('- id: m-20261201-02');
      const second = (added + clean.slice(at + cut)).replace(/^(?=[- ])/gm, ' '.repeat(indent));
      const board = fresh(clean.slice(0, at) + second.replace(/\r(?!\n)/g, ''));
      const plan = planDeletion(board, board.postings[0]);
      if (plan.refusal) expect(board.flaws).not.toEqual([]);
      else expect(plan.edits[0].text).toMatch(/from: dev\s+to: test\s+type: handoff\s+summary: Part 2/);
    }),
    seeded(1000),
  );
});

test.each([' ', '-', '\\n', '<', 'a', 'token:', '['])('half a megabyte of %j hangs nothing', (piece) => {
  const long = piece.repeat(500_000 / piece.length);
  expect(parseBoard(boardText([{ id: 'a', to: long, files: long }])).postings.length).toBeGreaterThan(0);
  expect(draftOf({ from: 'a', to: 'b', type: 'c', summary: `x${long}x`, overflow: true }, 0)).toBeTypeOf('object');
});

test('a board of over 100,000 entries is refused with the limit', () => {
  expect(() => parseBoard(`<message>\n${'- id: x\n'.repeat(100_001)}</message>`)).toThrow('over 100000 entries');
});
