import { expect, test } from 'vitest';
import { complete } from '../../src/cli/complete.ts';
import { createProgram } from '../../src/cli/program.ts';
import { shopFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { pondFiles } from '../support/pond-files.ts';
import { aScratch } from '../support/scratch.ts';

async function wordsAfter(line) {
  const { words } = await complete(createProgram(), line.split(' '));
  return words.map(({ word }) => word);
}

test.each([
  ['ta', ['task', 'takeover']],
  ['--json task re', ['retry', 'reopen']],
  ['task retry 02 --not', ['--note']],
  ['task list --status f', ['failed']],
  ['escalate 02 --reason m', ['max_attempts']],
  ['completion z', ['zsh']],
  ['--theme high', ['high-contrast', 'high-contrast-light']],
  ['lin', []],
])('"%s" completes to %j', async (line, words) => {
  expect(await wordsAfter(line)).toEqual(words);
});

test('ids are offered from --dir, but none that a shell would read as more than a word', async () => {
  const scratch = aScratch(shopFiles()).write(taskPath('0;date'), taskFile('0;date'));

  expect(await wordsAfter(`--dir ${scratch.dir} task show 0`)).toHaveLength(6);
  expect(await wordsAfter(`--dir ${scratch.dir} inbox snooze `)).toEqual(['02-payment-api']);
  expect(await wordsAfter(`--dir ${scratch.dir}/nowhere task show `)).toEqual([]);
});

test("--agent offers only those of the named task's source", async () => {
  const scratch = aScratch({ ...shopFiles(), ...pondFiles() });
  const { agents } = (await scratch.open()).snapshot;
  const own = agents.filter(({ source }) => source === 'mediator').map(({ id }) => id);

  expect(own.length).toBeLessThan(agents.length);
  expect(await wordsAfter(`--dir ${scratch.dir} task swap 02 --agent `)).toEqual(own);
});
