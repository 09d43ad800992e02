/** Real Claude Code as an agent team's scheduler, with a stand-in that has the agent-team plugin's name and layout. */
import { expect, test } from 'vitest';
import { openDashboard } from '../support/dashboard.ts';
import { mediatorFiles } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { aMachine } from './support/index.ts';

const CANDIDATE = '.agent-team/candidate.md';
const PLUGIN = {
  '../plugin/.claude-plugin/plugin.json': JSON.stringify({ name: 'agent-team', version: '0.0.1' }),
  '../plugin/commands/agent-team.md': `---
description: A stand-in for the agent team's command
argument-hint: start <task> | status | mode <commander|observer> | accept | reject | resume
---

THE COMMAND RAN WITH [$ARGUMENTS]
`,
};

async function aScheduler(args = []) {
  const tasks = { api: { status: 'failed' }, page: { status: 'failed' } };
  const scratch = aScratch({ ...mediatorFiles(tasks), ...PLUGIN, [CANDIDATE]: 'quality: passed\n' });
  const machine = aMachine({ scratch });
  const claude = await machine.start('claude', { args });
  machine.tmux.run('set-option', '-p', '-t', claude.pane.id, '@swarmtop-agent', 'mediator:scheduler');
  const state = async () => (await scratch.json('agent', 'list')).find(({ program }) => program)?.nativeState;
  const whenIdle = async (...command) => {
    await eventually(state).toBe('idle');
    return scratch.run(...command);
  };
  return { scratch, claude, whenIdle };
}

test("each decision runs the plugin's own command", async () => {
  const { scratch, claude, whenIdle } = await aScheduler(['--plugin-dir', '../plugin']);

  for (const [command, argument] of [
    [['candidate', 'accept', '--yes'], /\[accept\]/],
    [['candidate', 'reject', '--note', 'Wrong totals', '--yes'], /\[reject Wrong totals\]/],
    [['mode', 'commander'], /\[mode commander\]/],
    [['task', 'retry', 'api', '--note', 'New key'], /\[resume The owner decided to retry api \(New key\)/],
  ]) {
    expect((await whenIdle(...command)).stdout).toContain('typed to scheduler, who took it.');
    await claude.model.receives(new RegExp(`THE COMMAND RAN WITH ${argument.source}`));
  }

  scratch.config({ tmux: { typeDecisions: false } });
  await scratch.json('mode', 'observer');
  await whenIdle('status');
  const dashboard = await openDashboard(scratch);
  await dashboard.press('/', ...'observer', 'Enter');
  await dashboard.shows('S deliver');
  await dashboard.press('S');
  await dashboard.shows('Type this command');
  await dashboard.press('Enter');
  await dashboard.shows('Type "/agent-team:agent-team mode observer"');
  await dashboard.press('y');
  await claude.model.receives('THE COMMAND RAN WITH [mode observer]');
  expect(claude.model.received()).not.toContain('Message: /agent-team');
});

test('without the plugin, a decision goes as a message, and the command itself is not taken', async () => {
  const { claude, whenIdle } = await aScheduler();

  expect((await whenIdle('task', 'retry', 'api')).stdout).toContain('who took it as a message, because');
  await claude.model.receives('Message: /agent-team:agent-team resume The owner decided to retry api');

  const sent = await whenIdle('agent', 'send', 'scheduler', '--command', '/agent-team accept', '--yes');
  expect(sent.code).toBe(1);
  expect(sent.stdout + sent.stderr).toContain('the program has no command /agent-team');
});
