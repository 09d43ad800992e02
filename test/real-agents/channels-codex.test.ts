import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually } from '../support/scratch.ts';
import { theChannels } from './support/channels.ts';
import { aMachine, apiError, ask, edit, run, say, slow, usageLimit } from './support/index.ts';

const command = (name) => ({ state: 'asking', request: { type: 'command', summary: `Run touch ${name}` } });

async function codexInDaemon({ live = false, ...options } = {}) {
  const machine = aMachine();
  const codex = await machine.start('codex', { daemon: true, ...options });
  return { machine, codex, channels: theChannels(machine.scratch, { live }) };
}

test('through the daemon, Codex is prompted, allowed once of two, and denied with a note', async () => {
  const { machine, codex, channels } = await codexInDaemon();
  const fresh = await channels.report({ program: 'codex', folder: codex.dir, state: 'idle', hasFinishedTurn: false });
  codex.model.will(run('touch first', 'touch second'), say('I stopped at one.'));
  expect(await fresh.prompt('Make two files')).toMatchObject({ taken: true });

  const first = await channels.report({ state: 'asking', request: { type: 'command' } });
  const [allowed, denied] = first.request.summary.endsWith('first') ? ['first', 'second'] : ['second', 'first'];
  expect(first.request.choices.map(({ effect }) => effect)).toEqual(['allow', 'widen', 'deny']);
  await expect(fresh.prompt('Too late')).rejects.toMatchObject({ code: 'refused' });
  expect(await first.answer({ is: 'allow' })).toMatchObject({ taken: true });
  const second = await channels.report(command(denied));
  await expect(first.answer({ is: 'allow' })).rejects.toMatchObject({ code: 'refused' });
  await eventually(() => codex.has(allowed)).toBe(true);
  expect(await second.answer({ is: 'deny', note: 'One is enough' })).toMatchObject({ taken: true });

  await codex.model.receives('One is enough');
  await channels.report({ state: 'idle', hasFinishedTurn: true, lastWords: 'I stopped at one.' });
  expect(await channels.look()).toHaveLength(1);
  expect(codex.has(denied)).toBe(false);
  expect(existsSync(join(machine.scratch.home, '.codex/rules'))).toBe(false);
});

test('a dashboard follows a thread through its states, and outlives the daemon', async () => {
  const { machine, codex, channels } = await codexInDaemon({ live: true });
  await channels.report({ state: 'idle' });
  const thinking = slow(run('touch in-pane'));
  await codex.prompt('go', thinking, edit('notes.txt', 'hello\n'));
  await channels.report({ state: 'working' });
  thinking.release();

  const answeredInPane = await channels.report(command('in-pane'));
  await codex.asksToRun();
  await codex.choose('1');
  const write = await channels.report({ request: { type: 'edit', text: expect.stringContaining('+hello') } });
  await expect(answeredInPane.answer({ is: 'allow' })).rejects.toMatchObject({ code: 'refused' });
  expect(codex.has('notes.txt')).toBe(false);

  const both = await Promise.allSettled([write.answer({ is: 'allow' }), write.answer({ is: 'deny', note: null })]);
  expect(both.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  await channels.report({ state: 'idle' });
  expect(codex.has('notes.txt')).toBe(both[0].status === 'fulfilled');

  await codex.prompt('fail now', apiError('The model is unwell'));
  await channels.report({ state: 'failed', reason: expect.stringContaining('The model is unwell') });
  await codex.prompt('hit the limit', usageLimit());
  await channels.report({ state: 'limited', reason: expect.stringContaining('usage limit') });
  await machine.stopCodexDaemon();
  await eventually(channels.look).toEqual([]);
});

test("Codex's questions are answered or turned down through the daemon", async () => {
  const { codex, channels } = await codexInDaemon({ planMode: true });
  const database = { question: 'Which database?', options: ['Postgres', 'SQLite'] };
  await codex.prompt('go', ask(database, { question: 'Which name?', options: ['shop', 'store'] }), ask(database));

  const two = await channels.report({ request: { type: 'question', questions: [{}, {}] } });
  await expect(two.answer({ is: 'answers', answers: [{ choices: [1] }] })).rejects.toMatchObject({ code: 'usage' });
  await two.answer({ is: 'answers', answers: [{ choices: [1] }, { text: 'bazaar' }] });
  await codex.model.receives(/"question_1":\{"answers":\["SQLite"\]/);
  await codex.model.receives(/"question_2":\{"answers":\["bazaar"\]/);

  const one = await channels.report({ request: { type: 'question', questions: [{}] } });
  expect(await one.answer({ is: 'deny', note: 'Decide it yourself' })).toMatchObject({ taken: true });
  await codex.model.receives('Decide it yourself');
});

test('looking never starts the daemon', async () => {
  const machine = aMachine();
  await machine.start('codex');
  expect(await theChannels(machine.scratch).look()).toEqual([]);
  expect(existsSync(join(machine.scratch.home, '.codex/app-server-control'))).toBe(false);
});
