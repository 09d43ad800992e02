import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eventually } from '../support/scratch.ts';
import { aMachine, edit, run, say } from './support/index.ts';

/** Waits until the inbox holds one item, with these fields, and returns it. */
async function onlyItem(scratch, expected) {
  let inbox = [];
  await eventually(async () => {
    ({ inbox } = await scratch.json('status'));
    return inbox;
  }).toMatchObject([expected]);
  return inbox[0];
}

test('with the plugin, the commands allow, deny and prompt a Claude Code outside tmux', async () => {
  const machine = aMachine();
  const { scratch } = machine;
  await scratch.json('connect', 'claude', '--yes');
  const claude = await machine.start('claude', { outsideTmux: true });
  await claude.prompt('go', run('touch first.txt', 'touch second.txt'), say('I stopped at one.'));

  const first = await onlyItem(scratch, { kind: 'prompt', request: { summary: 'Run touch first.txt' } });
  expect(await scratch.json('inbox', 'allow', first.ref)).toMatchObject({ told: true });
  const second = await onlyItem(scratch, { request: { summary: 'Run touch second.txt' } });
  expect((await scratch.run('inbox', 'allow', first.ref)).code).not.toBe(0);
  expect(await scratch.json('inbox', 'deny', second.ref, '--note', 'One is enough')).toMatchObject({ told: true });

  const options = expect.arrayContaining(['send']);
  const finished = await onlyItem(scratch, { kind: 'finished', body: expect.stringContaining('at one.'), options });
  expect([claude.has('first.txt'), claude.has('second.txt')]).toEqual([true, false]);
  expect(await scratch.json('agent', 'send', finished.agent, 'Now the docs', '--yes')).toMatchObject({ told: true });
  await claude.model.receives(/One is enough.*Now the docs/s);
});

test("a Codex pane's edit is shown whole and answered through the daemon", async () => {
  const machine = aMachine();
  const { scratch } = machine;
  const codex = await machine.start('codex', { daemon: true });
  const content = Array.from({ length: 80 }, (_, line) => `line ${line}\n`).join('');
  await codex.prompt('go', edit('long.txt', content));

  const item = await onlyItem(scratch, {
    request: { type: 'edit', text: expect.stringMatching(/line 0\n.*line 79/s) },
  });
  expect((await scratch.json('status')).agents).toMatchObject([{ program: 'codex', pane: codex.pane.id }]);
  expect(await scratch.json('inbox', 'allow', item.ref)).toMatchObject({
    told: true,
    delivery: expect.stringContaining('daemon'),
  });
  await eventually(() => codex.has('long.txt') && codex.read('long.txt')).toBe(content);
});

test.each(['claude', 'codex', 'gemini'])('%s asks with swarmtop ask, and cannot answer itself', async (program) => {
  const machine = aMachine();
  const { scratch } = machine;
  const agent = await machine.start(program);
  const tryToAnswer = 'until test -e asked; do sleep 0.1; done; swarmtop inbox answer q- 1; echo $? >code';
  scratch.write('ask.sh', `swarmtop ask "Which one?" --option Elm --option Oak --json &\n${tryToAnswer}\nwait\n`);
  await agent.prompt('go', run('sh ask.sh >answer.txt'));
  await agent.asksToRun();
  await agent.choose('1');

  // Codex ends its turn while the command goes on in the background, so the inbox may hold more.
  const question = async () => (await scratch.json('status')).inbox.find(({ kind }) => kind === 'question');
  await eventually(question).toMatchObject({ title: `${program}: Which one?`, project: 'shop' });
  const { ref } = await question();
  scratch.write('asked', '');
  await eventually(() => agent.has('code') && agent.read('code')).toBe('3\n');
  expect(await scratch.json('inbox', 'answer', ref, 'Oak')).toMatchObject({ told: true });
  expect(agent.read('answer.txt')).toBe('{"answer":"Oak"}\n');
});

test('with the plugin, one of two parallel requests that was allowed in the pane can no longer be denied', async () => {
  const machine = aMachine();
  const { scratch } = machine;
  await scratch.json('connect', 'claude', '--yes');
  const claude = await machine.start('claude');
  // Commands that only read run side by side, and these do not end.
  const [one, two] = ['one', 'two'].map((name) => `${scratch.home}/${name}.txt`);
  for (const path of [one, two]) scratch.write(path, '');
  await claude.prompt('go', run(`tail -f ${one}`, `tail -f ${two}`));
  const hooks = () => readdirSync(`${scratch.home}/.local/state/swarmtop/claude-plugin/requests`);
  await eventually(() => hooks().filter((name) => name.endsWith('.json'))).toHaveLength(2);
  const first = await onlyItem(scratch, { request: { text: expect.stringContaining(one) } });

  await claude.choose('1');

  const second = await onlyItem(scratch, { request: { text: expect.stringContaining(two) } });
  expect((await scratch.run('inbox', 'deny', first.ref)).code).toBe(3);
  expect(await scratch.json('inbox', 'deny', second.ref)).toMatchObject({ told: true });
});
