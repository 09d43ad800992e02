/** The real programs, answered from the dashboard by keys alone. */
import { expect, test } from 'vitest';
import { openDashboard } from '../support/dashboard.ts';
import { aMachine, ask, run, say } from './support/index.ts';

test.each(['claude', 'codex', 'gemini'])('%s is allowed once, denied, and given its next prompt', async (program) => {
  const machine = aMachine();
  const agent = await machine.start(program);
  const screen = await openDashboard(machine.scratch);

  await agent.prompt('Make two files', run('touch first.txt'), run('touch second.txt'), say('I made one of them.'));
  await screen.shows('Wants to run', 'touch first.txt');
  await screen.pressUntil(['Esc', 'y'], '[Allow once');
  await screen.press('Enter');
  await screen.shows('Delivered', 'touch second.txt');
  expect(agent.has('first.txt')).toBe(true);

  await screen.pressUntil(['Esc', 'n'], '[Deny');
  await screen.paste('One file is enough');
  await screen.press('Enter');
  await agent.model.receives('One file is enough');
  await screen.shows('✓ finished', 'I made one of them.');
  expect(agent.has('second.txt')).toBe(false);

  agent.model.will(say('Tested.'));
  await screen.pressUntil(['Esc', 'a'], '[Reply');
  await screen.paste('Now test it');
  await screen.press('Enter');
  await agent.model.receives('Now test it');
});

test("Claude Code's two questions take a choice and a typed answer", async () => {
  const machine = aMachine();
  const agent = await machine.start('claude');
  const screen = await openDashboard(machine.scratch);
  const questions = [
    { question: 'Which database?', header: 'Database', options: ['Postgres', 'SQLite'] },
    { question: 'Which host?', header: 'Host', options: ['North', 'South'] },
  ];

  await agent.prompt('Plan the storage', ask(...questions), say('Noted.'));
  await screen.shows('Which database?', '2 SQLite');
  await screen.pressUntil(['Esc', 'a'], '[Answer');
  await screen.press('2');
  await screen.shows('2 of 2  Which host?');
  await screen.paste('Wherever is cheapest');
  await screen.press('Enter');

  await agent.model.receives('Wherever is cheapest');
  await agent.model.receives('SQLite');
});
