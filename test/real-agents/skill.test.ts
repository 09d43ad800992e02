import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually } from '../support/scratch.ts';
import { aMachine, callTool, run } from './support/index.ts';

/** How each program's model opens a skill that the program has listed for it. */
const OPEN_SKILL = {
  claude: () => callTool('Skill', { skill: 'swarmtop' }),
  codex: (dir) =>
    callTool('exec_command', {
      cmd: `cat ${join(dir, '.agents/skills/swarmtop/SKILL.md')}`,
      sandbox_permissions: 'require_escalated',
      justification: 'Read it',
    }),
  gemini: () => callTool('activate_skill', { name: 'swarmtop' }),
};

test.each(['claude', 'codex', 'gemini'])('%s loads the skill from where init put it', async (program) => {
  const machine = aMachine();
  machine.install(program);
  await machine.scratch.json('init', 'mediator', '--agents', 'backend');
  const agent = await machine.start(program);

  await agent.prompt('You are the worker backend', OPEN_SKILL[program](agent.dir));

  expect(JSON.stringify(agent.model.requests[0].body)).toMatch(/- swarmtop: |<name>swarmtop</);
  // Some of the programs ask before they open a skill.
  const opened = async () => {
    const request = (await machine.scratch.json('status')).inbox.find(({ kind }) => kind === 'prompt');
    if (request) await machine.scratch.run('inbox', 'allow', request.ref);
    return agent.model.received();
  };
  await eventually(opened).toContain('Never edit the shared files by hand');
});

test("under Codex's daemon, an agent cannot link a pane by mistake", async () => {
  const machine = aMachine();
  const other = machine.tmux.open('exec cat');
  const codex = await machine.start('codex', { daemon: true });
  const { TMUX, TMUX_PANE } = other.env;
  // A daemon that another pane's Codex started has that pane's variables.
  await codex.prompt('go', run(`TMUX=${TMUX} TMUX_PANE=${TMUX_PANE} swarmtop agent link backend --as backend`));
  await codex.asksToRun();
  await codex.choose('1');
  await codex.model.receives('cannot tell which pane');
  expect(other.format('#{@swarmtop-agent}')).toBe('');
});
