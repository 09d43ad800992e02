import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SKILL } from '../../src/cli/skill-text.ts';
import { ACTIONS } from '../../src/swarm/actions.ts';
import { argumentsOf, commandOf, everyCommand } from '../support/commands.ts';
import { aScratch, ROOT } from '../support/scratch.ts';

function expectComplete(line) {
  const words = commandOf(line);
  const action = ACTIONS.find(({ command }) => command === words);
  const needed = action?.inputs.filter(({ required, positional }) => required && !positional) ?? [];
  expect(argumentsOf(line), line).toEqual(expect.arrayContaining(needed.map(({ name }) => `--${name}`)));
}

test("every command's help ends in an example of that very command, with all that it needs", () => {
  const commands = everyCommand();
  expect(commands.map(({ words }) => words.join(' '))).toEqual(
    expect.arrayContaining(ACTIONS.map(({ command }) => command)),
  );
  for (const { words, command } of commands) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const [, example] = help.match(/\nExample:\n {2}(swarmtop .*)\n$/) ?? [];
    expect(example, words.join(' ')).toBeDefined();
    expect(commandOf(example).split(' ').slice(0, words.length), example).toEqual(words);
    expectComplete(example);
  }
});

test('help can be asked for either way, and an unknown command says so', async () => {
  const scratch = aScratch();
  const asked = await scratch.run('help', 'task', 'retry');

  expect(asked).toMatchObject({ code: 0, stdout: expect.stringContaining('--note') });
  expect(await scratch.run('task', 'retry', '--help')).toEqual(asked);
  expect(await scratch.run('help', 'tsak')).toMatchObject({ code: 2, stderr: expect.stringContaining('"tsak"') });
  expect(await scratch.run('tsak')).toMatchObject({ code: 2, stderr: expect.stringContaining('neither a command') });
});

test('the reference lists the command of every action', () => {
  const page = readFileSync(join(ROOT, 'docs/reference.md'), 'utf8');

  for (const { command } of ACTIONS) expect(page).toMatch(new RegExp(`^\\| \`${command}[ \`]`, 'm'));
});

test("the skill's commands all exist, and have what they need", () => {
  const lines = SKILL.match(/^swarmtop .*/gm);

  expect(lines.length).toBeGreaterThan(15);
  for (const line of lines) {
    expect(commandOf(line), line).not.toBe('');
    expectComplete(line);
  }
});

test("installing the skill keeps the user's own text unless told to replace it", async () => {
  const scratch = aScratch();
  const install = (...flags) => scratch.run('skill', '--install', 'skills', ...flags);
  const path = 'skills/swarmtop/SKILL.md';

  expect([(await install('--dry-run')).code, (await install('--read-only')).code]).toEqual([0, 3]);
  expect(scratch.tree()).toEqual({});
  await install();
  expect(scratch.read(path)).toBe((await scratch.run('skill')).stdout);

  scratch.write(path, 'Mine');
  expect(await install()).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });
  expect(scratch.read(path)).toBe('Mine');
  await install('--yes');
  expect(scratch.read(path)).toBe(SKILL);
});
