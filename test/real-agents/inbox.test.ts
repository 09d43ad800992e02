/** The real programs, found with no set-up and answered by commands. */
import { expect, test } from 'vitest';
import { mediatorFiles } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { aMachine, run, slow } from './support/index.ts';

/** Leaves out a request that Claude Code has recorded, and not drawn yet. */
const itemsOf = (scratch, kind) => async () =>
  (await scratch.json('inbox', 'list')).filter((item) => item.kind === kind && !item.ref.endsWith('-unread'));
const statesOf = (scratch) => async () => (await scratch.json('agent', 'list')).map(({ nativeState }) => nativeState);

async function aScheduler() {
  const machine = aMachine({
    scratch: aScratch(mediatorFiles({ api: { status: 'failed' }, page: { status: 'failed' } })),
  });
  const claude = await machine.start('claude');
  machine.tmux.run('set-option', '-p', '-t', claude.pane.id, '@swarmtop-agent', 'mediator:scheduler');
  return { scratch: machine.scratch, claude };
}

test('a retry is typed to an idle scheduler, which is one agent', async () => {
  const { scratch, claude } = await aScheduler();
  const running = (await scratch.json('agent', 'list')).filter(({ program }) => program);
  expect(running).toMatchObject([{ ref: 'mediator:scheduler', program: 'claude' }]);

  expect(await scratch.json('task', 'retry', 'api', '--note', 'The key is renewed')).toMatchObject({ told: true });

  await claude.model.receives('The key is renewed');
  expect(await itemsOf(scratch, 'tell')()).toEqual([]);

  scratch.config({ tmux: { typeDecisions: false } });
  await eventually(statesOf(scratch)).toContain('idle');
  expect(await scratch.json('task', 'retry', 'page', '--note', 'Kept back')).toMatchObject({ told: false });
  expect(claude.pane.screen()).not.toContain('Kept back');
});

test('a decision waits for a busy scheduler, and two watchers type it once', async () => {
  const { scratch, claude } = await aScheduler();
  const turn = slow();
  await claude.prompt('Think', turn);
  await eventually(statesOf(scratch)).toContain('working');

  expect(await scratch.json('task', 'retry', 'api', '--note', 'Second try')).toMatchObject({ told: false });
  const watchers = [1, 2].map(() => scratch.start(['watch', '--json']));
  await eventually(() => watchers.every(({ seen }) => seen.stdout.includes('"tell"'))).toBe(true);
  expect(claude.pane.screen()).not.toContain('Second try');
  turn.release();

  await claude.model.receives('Second try');
  await eventually(itemsOf(scratch, 'tell')).toEqual([]);
  await eventually(itemsOf(scratch, 'finished')).toHaveLength(1);
  // Without the plugin, Claude Code turns its command down, and the line is then sent as a message.
  expect(claude.pane.screen().match(/Unknown command|^❯ .*Second try/gm)).toHaveLength(2);
});

test.each(['claude', 'codex', 'gemini'])(
  '%s: a request that was refused in the pane leaves a name that allows no later one',
  async (program) => {
    const machine = aMachine();
    const { scratch } = machine;
    const agent = await machine.start(program);
    const filler = Array.from({ length: 60 }, (_, line) => `echo line${line}`).join('\n');
    const long = (file) => `${filler}\ntouch ${file}\n${filler}`;

    for (const [seen, unseen] of [
      ['touch keep.old', 'touch keep .old'],
      [long('harmless'), long('unseen')],
    ]) {
      await agent.prompt('First', run(seen));
      await eventually(itemsOf(scratch, 'prompt')).toHaveLength(1);
      const [{ ref }] = await itemsOf(scratch, 'prompt')();
      // No swarmtop looks at the pane between the two requests.
      await agent.choose('Escape');
      await agent.pane.hides(/1\. (Yes|Allow)/);
      await agent.isReady();
      await agent.prompt('Second', run(unseen));
      await agent.pane.shows(/1\. (Yes|Allow)/);

      // A request that is partly off screen may get as far as asking for a confirmation, which exits with 2.
      expect((await scratch.run('inbox', 'allow', ref)).code).toBeOneOf(seen.includes('\n') ? [2, 3] : [3]);

      await eventually(itemsOf(scratch, 'prompt')).toHaveLength(1);
      const [next] = await itemsOf(scratch, 'prompt')();
      await scratch.json('inbox', 'deny', next.ref);
      await eventually(statesOf(scratch)).toEqual(['idle']);
    }
    expect(['keep', 'unseen'].filter(agent.has)).toEqual([]);
  },
);

test('a suspended agent keeps its id, says so, and is typed nothing', async () => {
  const machine = aMachine();
  const { scratch } = machine;
  const claude = await machine.start('claude');
  const [{ ref }] = await scratch.json('agent', 'list');

  claude.pane.press('C-z');

  await eventually(() => scratch.json('agent', 'list')).toMatchObject([
    { ref, nativeState: 'unknown', activity: expect.stringContaining('suspended') },
  ]);
  expect((await scratch.run('agent', 'send', ref, 'touch ran', '--yes')).code).toBe(3);
  expect(claude.pane.screen()).not.toContain('touch ran');
});
