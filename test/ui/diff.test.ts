import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffDocument } from '../../src/ui/pages/diff.ts';
import { matchingLines } from '../../src/ui/text/document.ts';
import { lineWidth } from '../../src/ui/text/line.ts';
import { parseDiff } from '../../src/ui/text/parse-diff.ts';
import { holds } from '../support/property.ts';

const NO_NOTES = { summary: '', notes: [], choices: [], shown: null };
const linesOf = (document) => Array.from({ length: document.length }, (_, index) => document.at(index));
const textOf = (line) => line.map(({ text }) => text).join('');

test('lines that look like headers stay in their hunk, with their true numbers', () => {
  const line = fc.constantFrom('-- a/x', '++ b/y', 'diff --git a/z b/z', '@@ -1 +1 @@', '', 'plain', '\\ odd');
  const file = fc.array(line, { minLength: 1 });
  holds([file, file], (before, after) => {
    const patch = (name) =>
      createTwoFilesPatch(`a/${name}`, `b/${name}`, `${before.join('\n')}\n`, `${after.join('\n')}\n`);
    const files = parseDiff(patch('one') + patch('two'));

    expect(files.map(({ path }) => path)).toEqual(['one', 'two']);
    for (const { added, removed, lines } of files) {
      expect(added - removed).toBe(after.length - before.length);
      for (const { kind, text, number } of lines.filter((each) => each.number)) {
        expect(text.slice(1)).toBe((kind === 'removed' ? before : after)[number - 1]);
      }
    }
  });
});

test('new, deleted, renamed and binary files are named so, and a change of mode shows', () => {
  const files = parseDiff(`diff --git a/new.js b/new.js
new file mode 100644
--- /dev/null
+++ b/new.js
@@ -0,0 +1 @@
+one
\\ No newline at end of file
diff --git a/old.js b/old.js
deleted file mode 100644
--- a/old.js
+++ /dev/null
@@ -1 +0,0 @@
-one
diff --git a/a b.js b/c d.js
rename from a b.js
rename to c d.js
diff --git a/logo.png b/logo.png
Binary files a/logo.png and b/logo.png differ
diff --git a/run.sh b/run.sh
old mode 100644
new mode 100755
`);
  expect(files.map(({ path, change }) => `${path} ${change}`.trim())).toEqual([
    'new.js new',
    'old.js deleted',
    'c d.js renamed',
    'logo.png binary',
    'run.sh',
  ]);
  expect(files.at(-1).lines.map(({ text }) => text)).toContain('new mode 100755');
});

test('any text shows within the width and with no control character', () =>
  holds([fc.string({ unit: 'binary', size: 'medium' }), fc.integer({ min: 20, max: 90 })], (text, width) => {
    const diff = parseDiff(`${text}\ndiff --git a/${text} b/${text}\n@@ -1 +1 @@\n-\x1b[2J${text}\n+\t购${text}\n`);
    for (const line of linesOf(diffDocument(diff, NO_NOTES, width))) {
      expect(lineWidth(line)).toBeLessThanOrEqual(width);
      expect(textOf(line)).not.toMatch(/\p{Cc}/u);
    }
  }));

test('a long line is broken with nothing lost, and a word across the break is still found', () => {
  const code = `+${'x'.repeat(26)}needle  end`;
  const document = diffDocument(parseDiff(`diff --git a/a b/a\n@@ -0,0 +1 @@\n${code}\n`), NO_NOTES, 30);
  const lines = linesOf(document).map(textOf);
  expect(lines.slice(-2)).toEqual([` ${code.slice(0, 29)}`, `…${code.slice(29)}`]);
  expect(matchingLines(document, 'NEEDLE')).toEqual([lines.length - 2]);
});

test('every line of a long hunk shows once, in order and with its number, from whichever end it is read', () => {
  const line = fc.constantFrom('', 'short', 'x'.repeat(53), 'x'.repeat(54), '购'.repeat(40), '\tcase 1:\r', 'a\rb');
  holds([fc.array(line, { minLength: 1, maxLength: 8 }), fc.constantFrom(1, 200)], (some, times) => {
    const added = Array(times).fill(some).flat();
    const text = `diff --git a/a b/a\n@@ -0,0 +1,${added.length} @@\n${added.map((each) => `+${each}\n`).join('')}`;
    const document = diffDocument(parseDiff(text), NO_NOTES, 60);
    const rows = Array.from({ length: document.length }, (_, back) => document.at(document.length - 1 - back));

    const shown = rows.reverse().map(textOf).join('\n').replace(/\n +…/g, '').split('\n').slice(4);
    const expected = added.map((each) => each.replace(/\r$/, '').replace('\t', '    ').replace('\r', '^M'));
    expect(shown).toEqual(expected.map((each, index) => `${`${index + 1}`.padStart(5)} +${each}`));
  });
});

test('a name that holds " b/" is read whole', () => {
  const files = parseDiff(`diff --git a/plan b/logo.png b/plan b/logo.png
Binary files a/plan b/logo.png and b/plan b/logo.png differ
diff --git a/plan b/x b/plan b/y
rename from plan b/x
rename to plan b/y
`);
  expect(files.map(({ path }) => path)).toEqual(['plan b/logo.png', 'plan b/y']);
});

test('a file that is cut off is shown as it is, beside the whole ones and their functions', () => {
  const whole = 'diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@ function pay() {\n-old\n+new\n';
  const [first, second] = parseDiff(`${whole}diff --git a/b b/b\n--- a/b\n+++ b/b\n@@ -0,0 +1,3 @@\n+rm -rf data\n`);

  expect(first.lines.map(({ text }) => text)).toEqual(['@@ -1 +1 @@ function pay() {', '-old', '+new']);
  expect(second.path).toBe('(not a whole diff)');
  expect(second.lines.map(({ text }) => text)).toEqual(expect.arrayContaining(['+++ b/b', '+rm -rf data']));
});
