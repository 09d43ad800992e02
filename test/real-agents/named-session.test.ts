import { expect, test } from 'vitest';
import { eventually } from '../support/scratch.ts';
import { aMachine, plan, run, say } from './support/index.ts';

test('Claude Code is read and answered after a plan is accepted, and with a name as wide as its pane', async () => {
  const machine = aMachine({ columns: 70 });
  const { scratch } = machine;
  const claude = await machine.start('claude', { planMode: true });
  const allow = async (summary) => {
    const item = async () => (await scratch.open()).snapshot.inbox.find(({ request }) => request);
    // The transcript names a request before its dialog is drawn, and until then it cannot be allowed.
    await eventually(item).toMatchObject({ request: { summary }, options: expect.arrayContaining(['allow']) });
    await scratch.json('inbox', 'allow', (await item()).ref, '--yes');
  };

  await claude.prompt('go', plan('# Add a queue\n\n1. Write it\n'), run('touch one'), say('Queued.'));
  await allow('Plan: Add a queue');
  await allow('Run touch one');
  await claude.pane.shows('Queued.');
  const [{ ref }] = await scratch.json('agent', 'list');
  await eventually(async () => (await scratch.open()).snapshot.agents[0].nativeState).toBe('idle');
  claude.pane.type(`/rename ${'a long name '.repeat(7)}`);
  await claude.choose('Enter');
  await claude.pane.shows(/^ a long name .*… ─$/m);
  claude.model.will(run('touch two'), say('Done.'));
  await scratch.json('agent', 'send', ref, 'One more', '--yes');
  await allow('Run touch two');

  await claude.pane.shows('Done.');
  expect([claude.has('one'), claude.has('two')]).toEqual([true, true]);
});
