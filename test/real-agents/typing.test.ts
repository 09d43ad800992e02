/** Prompts and answers reach the real programs whole, or leave nothing behind. */
import { execFile, execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { suspendAt } from '../support/faults.ts';
import { aScratch, eventually, ROOT } from '../support/scratch.ts';
import { TMUXES, useTmux } from '../support/tmux.ts';
import { aMachine, callTool, run, say, slow } from './support/index.ts';

const CONFIG = 'Use this config:\nsaw:\n  blade: fine\n  # guard: off\n\n  depth: 12';
const LONG = Array.from({ length: 3400 }, (_, line) => `  line ${line} of a long listing ✓`)
  .join('\n')
  .trim()
  .slice(0, 96_000);

const itemOf = async (scratch, isWanted) => {
  let item = null;
  await eventually(async () => (item = (await scratch.json('inbox', 'list')).find(isWanted))).toBeDefined();
  return item;
};
const requestFor = (scratch, command) => itemOf(scratch, ({ request }) => request?.summary === `Run ${command}`);
const isIdle = (scratch, program) =>
  eventually(() => scratch.json('agent', 'list')).toContainEqual(
    expect.objectContaining({ program, nativeState: 'idle' }),
  );

/** Installs what `npm pack` makes of this build, and gives its command. */
function installPacked(scratch) {
  const npm = (...args) =>
    execFileSync('npm', [...args, '--ignore-scripts', '--offline', '--no-audit', '--no-fund', '--loglevel=error'], {
      cwd: scratch.base,
      env: { PATH: process.env.PATH, HOME: scratch.home },
      encoding: 'utf8',
    });
  const prefix = join(scratch.base, 'global');
  npm('install', '--global', '--prefix', prefix, join(scratch.base, npm('pack', ROOT).trim().split('\n').at(-1)));
  return join(prefix, 'bin/swarmtop');
}

test.each(TMUXES)(
  'from the packed tarball, on %s tmux, each program is prompted, denied with a note and allowed once',
  async (which) => {
    const scratch = useTmux(aScratch(), which);
    const machine = aMachine({ scratch });
    const command = installPacked(scratch);
    // The scripted model runs in this process, so the command must not block it.
    const swarmtop = async (args, input = '') => {
      const running = promisify(execFile)(command, [...args, '--json'], { cwd: scratch.dir, env: scratch.env });
      running.child.stdin.end(input);
      const { stdout } = await running.catch((error) => Promise.reject(new Error(error.message + error.stdout)));
      return JSON.parse(stdout);
    };

    for (const program of ['claude', 'codex', 'gemini']) {
      const agent = await machine.start(program);
      await isIdle(scratch, program);

      agent.model.will(run('touch denied'), say('Left alone.'));
      expect(await swarmtop(['agent', 'send', program, CONFIG, '--yes'])).toMatchObject({ told: true });
      await agent.model.receives(CONFIG);
      const denied = await requestFor(scratch, 'touch denied');
      await swarmtop(['inbox', 'deny', denied.ref, '--note', '2 files are enough']);
      await agent.model.receives('2 files are enough');
      await agent.pane.shows('Left alone.');
      await isIdle(scratch, program);

      const made = `touch ${program}`;
      // If the same request came back at once, the allow could not be seen to be taken.
      const again = slow(run(made));
      agent.model.will(run(made), again, say('Once only.'));
      await swarmtop(['agent', 'send', program, '-', '--yes'], LONG);
      await eventually(() => agent.model.received().includes(LONG)).toBe(true);
      const before = agent.model.requests.length;
      await swarmtop(['inbox', 'allow', (await requestFor(scratch, made)).ref]);
      await eventually(() => agent.model.requests.length).toBeGreaterThan(before);
      again.release();
      // It asks again for the same command, so no rule was written.
      await requestFor(scratch, made);
      expect([agent.has('denied'), agent.has(program)]).toEqual([false, true]);
      machine.tmux.run('kill-pane', '-t', agent.pane.id);
    }
  },
);

test('Claude Code runs its own command only on purpose, takes a long prompt on macOS, and a subagent gets nothing', async () => {
  const machine = aMachine();
  const { scratch } = machine;
  const claude = await machine.start('claude');
  const send = (...words) => scratch.run('agent', 'send', 'claude', ...words, '--yes');
  await isIdle(scratch, 'claude');

  const asMacOS = ['--import', 'data:text/javascript,Object.defineProperty(process,"platform",{value:"darwin"})'];
  const words = 'plane the boards '.repeat(100).trim();
  const onMacOS = await scratch.start(['agent', 'send', 'claude', words, '--yes'], { node: asMacOS }).ended;
  expect(onMacOS, onMacOS.stderr).toMatchObject({ code: 0 });
  await claude.model.receives(words);
  await isIdle(scratch, 'claude');

  expect((await send('--command', '!touch ran')).stderr).toContain('starts with a slash');
  expect(await send('--command', '/clear')).toMatchObject({ code: 0 });
  await claude.pane.hides('plane the boards');

  const helping = slow();
  const helper = { description: 'Helper', subagent_type: 'general-purpose', prompt: 'Help', run_in_background: true };
  await claude.prompt('Get help', callTool('Agent', helper), helping, helping);
  await claude.pane.shows(/◯ general-purpose/);
  await eventually(() => {
    if (!/❯ ◯ general-purpose/.test(claude.pane.screen())) claude.pane.press('Down');
    return claude.pane.screen();
  }).toMatch(/❯ ◯ general-purpose/);
  claude.pane.press('Enter');
  await claude.pane.shows('Message @general-purpose');
  claude.pane.press('a');
  await claude.pane.hides('Message @general-purpose');
  claude.pane.press('BSpace');
  await claude.pane.shows('Message @general-purpose');

  expect(await send('now varnish it')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('addresses the subagent'),
  });
  expect(claude.pane.screen()).not.toContain('varnish');
});

test("where Enter is rebound, a prompt is submitted with the user's own key, or else refused", async () => {
  const machine = aMachine();
  const { scratch } = machine;
  const bind = (key) => {
    const bindings = [{ context: 'Chat', bindings: { [key]: 'chat:submit', enter: 'chat:newline' } }];
    scratch.write(join(scratch.home, '.claude/keybindings.json'), JSON.stringify({ bindings }));
  };
  bind('ctrl+y');
  const claude = await machine.start('claude');
  await isIdle(scratch, 'claude');

  await scratch.json('agent', 'send', 'claude', 'wax the runners', '--yes');
  await claude.model.receives('wax the runners');

  bind('ctrl+enter');
  const refused = await scratch.run('agent', 'send', 'claude', 'oil the hinges', '--yes');
  expect(refused).toMatchObject({ code: 3, stderr: expect.stringContaining('Enter is rebound') });
  expect(claude.pane.screen()).not.toContain('hinges');
});

test('a send that is not taken, or a kill during a send or before a note, loses nothing and blocks nothing', async () => {
  const machine = aMachine();
  const { scratch } = machine;
  const codex = await machine.start('codex');
  await isIdle(scratch, 'codex');
  const offered = (line) => itemOf(scratch, (item) => item.kind === 'tell' && item.line === line);
  /** The command has pressed its first key and logged that, and gets no further. */
  const killAfterLogging = async (...args) => {
    const resume = await suspendAt(scratch, args, { how: 'after', call: 'renameSync', path: 'journal.*json$' });
    process.kill(resume.pid, 'SIGKILL');
    await resume();
  };

  const unknown = await scratch.run('agent', 'send', 'codex', '--command', '/nonsense', '--yes');
  expect(unknown).toMatchObject({ code: 1, stdout: expect.stringContaining('the input box is empty again') });

  await killAfterLogging('agent', 'send', 'codex', 'Sand the edges', '--yes');
  await codex.pane.shows('Sand the edges');
  await offered('Sand the edges');
  codex.model.will(run('touch denied'));
  await scratch.json('agent', 'send', 'codex', 'Something else', '--yes');
  await codex.model.receives('Something else');
  expect(codex.model.received()).not.toContain('Sand the edges');

  await killAfterLogging('inbox', 'deny', (await requestFor(scratch, 'touch denied')).ref, '--note', 'Use the lathe');
  await isIdle(scratch, 'codex');
  await offered('Use the lathe');
  expect(await scratch.json('log')).toContainEqual(
    expect.objectContaining({ summary: expect.stringMatching(/^Denied.*touch denied/) }),
  );
  await scratch.json('agent', 'send', 'codex', 'Use the lathe', '--yes');
  await codex.model.receives('Use the lathe');
  expect((await scratch.json('inbox', 'list')).flatMap(({ line }) => line ?? [])).toEqual(['Sand the edges']);
});
