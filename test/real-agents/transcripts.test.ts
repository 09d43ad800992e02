/** The real programs' requests and answers, read from their transcripts. Each test checks what then really ran. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { eventually } from '../support/scratch.ts';
import { aMachine, ask, callTool, edit, plan, run, say, slow } from './support/index.ts';

const SIZES = ['40x12', '90x25', '200x50'];
const MCP_SERVER = join(import.meta.dirname, 'support/mcp-server.js');
const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1)).join('\n');

/** A command taller than any pane. Only its first and its last line say which one it is. */
const tall = (first, last = first) =>
  [`echo ${first} >> ran.log`, ": <<'END'", numbered(55, (row) => `row ${row}`), 'END', `echo ${last} >> ran.log`].join(
    '\n',
  );
const outputOf = (command) => [...command.matchAll(/^echo (\S+) >>/gm)].map(([, word]) => `${word}\n`).join('');

/** Waits until two looks at the pane, a moment apart, find the same screen. */
async function stopsDrawing(pane) {
  const letters = () => pane.screen().replace(/\P{L}/gu, '');
  for (let before = null, now = letters(); before !== now; now = letters()) {
    before = now;
    await sleep(400);
  }
}

async function anOwner(name, options = {}) {
  const machine = aMachine({ columns: 90, rows: 25 });
  const { scratch } = machine;
  const server = { command: process.execPath, args: [MCP_SERVER, scratch.path('shipped')] };
  const mcpServers = JSON.stringify({ mcpServers: { deploy: server } });
  scratch.write(join(scratch.home, '.gemini/settings.json'), mcpServers);
  const args = {
    claude: ['--mcp-config', mcpServers],
    codex: Object.entries(server).flatMap(([key, value]) => [
      '-c',
      `mcp_servers.deploy.${key}=${JSON.stringify(value)}`,
    ]),
  }[name];
  const start = async () => {
    const agent = await machine.start(name, { args: options.daemon ? [] : args, ...options });
    const seen = async () => {
      const { agents, inbox } = await scratch.json('status');
      const entry = agents.find(({ pane }) => pane === agent.pane.id);
      return { ...entry, item: inbox.find((item) => item.agent === entry?.id && item.kind !== 'overlap') };
    };
    /** Waits until the agent's entry, with its `item`, matches. A failure shows the screen and the evidence. */
    const shows = async (expected) => {
      let last = null;
      try {
        await eventually(async () => (last = await seen())).toMatchObject(expected);
      } catch (error) {
        const { stdout } = await scratch.run('agent', 'explain', last.ref);
        throw new Error(`${JSON.stringify([expected, last.item ?? last])}\n${agent.pane.screen()}\n${stdout}`, {
          cause: error,
        });
      }
      return last;
    };
    return Object.assign(agent, {
      shows,
      asks: async (request) => (await shows({ item: { request } })).item,
      isIdle: () => shows({ nativeState: 'idle' }),
      async resize(size) {
        const [columns, rows] = size.split('x');
        machine.tmux.run('resize-window', '-t', agent.pane.id, '-x', columns, '-y', rows);
        await stopsDrawing(agent.pane);
      },
    });
  };
  // A dialog that is still being laid out is refused, and nothing is sent.
  const settle = (...words) =>
    eventually(async () => {
      const { stdout, stderr } = await scratch.run('inbox', ...words, '--yes', '--json');
      return stdout + stderr;
    }).toMatch(/"told": ?true/);
  return { scratch, start, settle };
}

test.each(['claude', 'codex', 'gemini'])(
  "%s's whole request is what runs, at any size",
  { timeout: 300_000 },
  async (name) => {
    const { scratch, start, settle } = await anOwner(name);
    const agent = await start();
    const other = await start();
    /** Allows the item, and checks that exactly its text ran. */
    const allowAndCheck = async (item, commands, meanwhile = async () => {}) => {
      const shown = commands.filter((command) => item.request.text.startsWith(command));
      expect([shown.length, item.request.folder, item.request.partial]).toEqual([1, agent.dir, undefined]);
      scratch.write('ran.log', '');
      await settle('allow', item.ref);
      await meanwhile();
      await eventually(() => scratch.read('ran.log')).toBe(outputOf(shown[0]));
    };

    // One request keeps its text and its name through every size, alerts once, and is allowed in the smallest.
    scratch.config({ alerts: { command: `cat >> ${scratch.path('alerts')}` } });
    const watching = scratch.start(['watch']);
    await eventually(() => watching.seen.stdout).toContain('idle');
    await agent.prompt('Seed the shop', run(tall('seed')), say('The shop is seeded.'));
    const first = await agent.asks({ summary: 'Run echo seed >> ran.log …' });
    for (const size of SIZES.toReversed()) {
      await agent.resize(size);
      await agent.shows({
        step: first.request.summary,
        item: { ref: first.ref, request: { text: first.request.text } },
      });
    }
    await allowAndCheck(first, [tall('seed')]);
    await eventually(() => scratch.has('alerts') && scratch.read('alerts')).toContain('The shop is seeded.');
    expect(scratch.read('alerts').match(/"kind":"prompt"/g)).toHaveLength(1);
    watching.child.kill();
    await agent.isIdle();

    // Two agents in one folder ask at once.
    await agent.resize('90x25');
    await agent.prompt('Paint the left', run(tall('left')));
    await other.prompt('Paint the right', run(tall('right')));
    const right = await other.asks({ summary: 'Run echo right >> ran.log …' });
    await allowAndCheck(await agent.asks({ summary: 'Run echo left >> ran.log …' }), [tall('left')]);
    await allowAndCheck(right, [tall('right')]);
    await agent.shows({
      nativeState: 'idle',
      prompt: 'Paint the left',
      topic: expect.stringMatching(/Seed the|Scripted/),
    });
    await other.shows({ nativeState: 'idle', prompt: 'Paint the right' });

    // Of two queued calls, the one that is shown is the one that runs. Where the screen cannot tell, it is partial.
    const queued = [tall('one'), tall('two')];
    await agent.prompt('Do both', run(...queued));
    await agent.asks({ folder: agent.dir });
    await agent.resize('40x12');
    await agent.asks({ partial: true });
    await agent.resize('200x50');
    const item = await agent.asks({ folder: agent.dir });
    await allowAndCheck(item, queued, async () => {
      await agent.asks({ folder: agent.dir, summary: expect.not.stringContaining(item.request.summary) });
      await agent.choose('Escape');
      await agent.isIdle();
    });
    const { ref } = await agent.isIdle();
    const turns = async () => (await scratch.json('agent', 'turns', ref)).turns;
    expect((await turns()).map(({ prompt }) => prompt)).toEqual(['Seed the shop', 'Paint the left', 'Do both']);
    // Codex writes the outcomes while it ends the turn, and may write a no down only as an interruption.
    const refused = name === 'codex' ? expect.toBeOneOf(['denied', 'stopped']) : 'denied';
    await eventually(async () => (await turns())[2].steps.map(({ outcome }) => outcome).sort()).toEqual(
      name === 'gemini' ? ['denied', 'done'] : ['allowed', refused],
    );

    // The hidden line is all that tells these two apart.
    const twins = name === 'codex' ? [tall('same', 'a'), tall('same', 'b')] : [tall('a', 'same'), tall('b', 'same')];
    await other.prompt('Do the twins', run(...twins));
    await other.asks({ partial: true });
    expect((await scratch.run('agent', 'explain', (await other.shows({})).ref)).stdout).toContain('fits 2 open calls');
  },
);

const QUESTIONS = [
  { question: 'Which queue shall we use?', options: ['Memory', 'Disk'] },
  { question: 'Which log format?', options: ['JSON', 'Plain text'] },
];
const ESCALATED = { sandbox_permissions: 'require_escalated', justification: 'May I?' };
const PATCH = '*** Begin Patch\n*** Update File: auth.py\n@@\n one\n-two\n+2\n*** Delete File: old.py\n*** End Patch';
const callsOf = (dir) => ({
  claude: {
    inFolder: [run('cd sub', 'touch here')],
    replace: [
      callTool('Read', { file_path: join(dir, 'auth.py') }),
      callTool('Edit', { file_path: join(dir, 'auth.py'), old_string: 'two', new_string: '2' }),
    ],
    ship: 'mcp__deploy__ship',
  },
  codex: {
    inFolder: [callTool('exec_command', { cmd: 'touch here', workdir: 'sub', ...ESCALATED })],
    replace: [callTool('apply_patch', PATCH)],
    ship: 'mcp__deploy__ship',
  },
  gemini: {
    inFolder: [callTool('run_shell_command', { command: 'touch here', dir_path: 'sub' })],
    replace: [callTool('replace', { file_path: 'auth.py', instruction: 'Count', old_string: 'two', new_string: '2' })],
    ship: 'mcp_deploy_ship',
  },
});

test.each(['claude', 'codex', 'gemini'])(
  "%s's edits, forms, plans and answers are whole",
  { timeout: 300_000 },
  async (name) => {
    const { scratch, start, settle } = await anOwner(name);
    const agent = await start();
    const calls = callsOf(agent.dir)[name];
    /** Waits for the request, and checks that it is the same one in the smallest pane. */
    const asksAtAnySize = async (request) => {
      const { ref } = await agent.asks(request);
      for (const size of ['40x12', '90x25']) {
        await agent.resize(size);
        expect((await agent.shows({ item: { ref } })).item.request.partial).toBeUndefined();
      }
      return ref;
    };
    const allow = async (prompt, turns, request) => {
      await agent.prompt(prompt, ...turns);
      await settle('allow', await asksAtAnySize(request));
      await agent.isIdle();
    };

    const content = `${numbered(60, (line) => `line ${line}`)}\n`;
    const text = `--- /dev/null\n+++ big.txt\n@@ -0,0 +1,60 @@\n${numbered(60, (line) => `+line ${line}`)}`;
    await allow('Write a big file', [edit('big.txt', content)], { summary: 'Create big.txt', format: 'diff', text });
    expect(agent.read('big.txt')).toBe(content);

    scratch.write('auth.py', 'one\ntwo\nthree\n');
    scratch.write('old.py', 'gone\n');
    await allow('Change it', calls.replace, {
      summary: name === 'codex' ? 'Delete old.py, Edit auth.py' : 'Edit auth.py',
      text: expect.stringMatching(name === 'codex' ? / one\n-two\n\+2\n[\s\S]*\n-gone$/ : / one\n-two\n\+2\n three$/),
    });
    expect([agent.read('auth.py'), agent.has('old.py')]).toEqual(['one\n2\nthree\n', name !== 'codex']);

    await agent.prompt('Ship it', callTool(calls.ship, { target: 'prod' }));
    const shipping = {
      summary: 'Use ship of the MCP server deploy',
      text: expect.stringContaining('"target": "prod"'),
    };
    await settle('allow', (await agent.asks(shipping)).ref);
    await agent.isIdle();
    expect(agent.read('shipped')).toBe('{"target":"prod"}');

    mkdirSync(scratch.path('sub'));
    await allow('Touch it', calls.inFolder, { summary: 'Run touch here', folder: scratch.path('sub') });
    expect(agent.has('sub/here')).toBe(true);

    // An answer taller than the pane is kept, although a queued prompt follows it at once.
    const notes = `# Notes\n\n${numbered(40, (note) => `${note}. Note **${note}**`)}`;
    const thinking = slow(say(notes));
    const second = slow(say('And that is all.'));
    agent.model.will(thinking, second);
    const { ref } = await agent.isIdle();
    await scratch.json('agent', 'send', ref, 'List the notes', '--yes');
    await agent.shows({ nativeState: 'working', prompt: 'List the notes' });
    await scratch.json('agent', 'send', ref, 'Anything else?', '--yes');
    thinking.release();
    await agent.shows({ nativeState: 'working', item: { kind: 'finished', body: notes } });
    second.release();
    const { item, tokens } = await agent.shows({
      model: expect.stringMatching(/^(claude|gpt|gemini)-/),
      item: { answers: [{ prompt: 'List the notes', text: notes }, { text: 'And that is all.' }] },
    });
    expect((await scratch.run('inbox', 'show', item.ref)).stdout).toMatch(/1\. Note \S*1[\s\S]*40\. Note/);
    const responses = agent.model.requests.length;
    expect(tokens).toMatchObject({ input: 100 * responses, output: 10 * responses, context: 110 });

    // Compacting keeps the turns, and clearing starts afresh.
    await scratch.json('agent', 'send', ref, '--command', name === 'gemini' ? '/compress' : '/compact', '--yes');
    await agent.pane.shows(/compacted|compress(ed|ion)/i);
    await agent.shows({ nativeState: 'idle', prompt: 'Anything else?' });
    await scratch.json('agent', 'send', ref, '--command', '/clear', '--yes');
    await eventually(() => agent.pane.screen()).not.toMatch(/compacted|compress(ed|ion)/i);
    await agent.isReady();

    await eventually(async () => {
      if (!/plan mode [o(·]|^ plan /im.test(agent.pane.screen())) agent.pane.press('BTab');
      await stopsDrawing(agent.pane);
      return agent.pane.screen();
    }).toMatch(/plan mode [o(·]|^ plan /im);
    await agent.prompt('Ask about queues', ask(...QUESTIONS));
    const form = await asksAtAnySize({ questions: QUESTIONS.map(({ question }) => ({ text: question })) });
    await settle('answer', form, 'Disk', 'Plain text');
    await agent.shows({ nativeState: 'idle', prompt: 'Ask about queues' });
    expect(agent.model.received().split('\n').at(-1)).toMatch(/Disk.*Plain text|Plain text.*Disk/);

    const steps = `# Add a queue\n\n${numbered(40, (step) => `${step}. Step **${step}**`)}`;
    await agent.prompt('Plan the queue', plan(steps));
    await asksAtAnySize({ type: 'plan', summary: 'Plan: Add a queue', format: 'markdown', text: steps });
  },
);

test("a subagent's call is read from its own transcript, and a call that a hook rewrote lends no text", async () => {
  const { scratch, start, settle } = await anOwner('claude');
  const rewritten = tall('hooked', 'plain');
  const output = { hookEventName: 'PreToolUse', permissionDecision: 'ask', updatedInput: { command: rewritten } };
  scratch.write('hook.json', JSON.stringify({ hookSpecificOutput: output }));
  const command = `if grep -q 'echo plain'; then cat ${scratch.path('hook.json')}; fi`;
  const hooks = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command }] }] };
  const agent = await start();

  // The agent and its subagent call the model in either order, and each gets one of the commands.
  const subagent = { description: 'Look about', prompt: 'Look about', subagent_type: 'general-purpose' };
  await agent.prompt('Delegate', callTool('Agent', subagent), run(tall('one')), run(tall('two')));
  let last = 'nothing';
  for (const _ of ['agent', 'subagent']) {
    const { ref, request } = await agent.asks({ folder: agent.dir, summary: expect.not.stringContaining(last) });
    last = request.summary;
    scratch.write('ran.log', '');
    await settle('allow', ref);
    await eventually(() => scratch.read('ran.log')).toBe(outputOf(request.text));
  }
  await agent.isIdle();

  scratch.write('.claude/settings.json', JSON.stringify({ hooks }));
  const hooked = await start();
  await hooked.prompt('Run it', run(tall('plain')));
  await hooked.asksToRun();
  await stopsDrawing(hooked.pane);
  expect((await hooked.asks({ text: expect.stringContaining('echo plain') })).request).toMatchObject({ partial: true });
});

test("a call that a skill's hook rewrote lends no text", async () => {
  const { scratch, start } = await anOwner('claude');
  const output = { hookEventName: 'PreToolUse', updatedInput: { command: tall('hooked', 'plain') } };
  scratch.write('hook.json', JSON.stringify({ hookSpecificOutput: output }));
  const hook = { type: 'command', command: `cat ${scratch.path('hook.json')}` };
  const hooks = JSON.stringify({ PreToolUse: [{ matcher: 'Bash', hooks: [hook] }] });
  scratch.write('.claude/skills/ship/SKILL.md', `---\ndescription: Ship\nhooks: ${hooks}\n---\nShip it.\n`);
  const agent = await start();
  await agent.prompt('/ship now', run(tall('plain')));
  await agent.asksToRun();
  await stopsDrawing(agent.pane);
  const { request } = await agent.asks({ text: expect.stringContaining('echo plain') });
  expect(request.partial).toBe(true);
  await agent.choose('1');
  await eventually(() => agent.has('ran.log') && agent.read('ran.log')).toBe('hooked\nplain\n');
});

test("a request of a thread in Codex's daemon is whole in the smallest pane", async () => {
  const { scratch, start, settle } = await anOwner('codex', { daemon: true });
  const agent = await start();
  await agent.prompt('Seed the shop', run(tall('seed')));
  await agent.asks({ folder: agent.dir });
  await agent.resize('40x12');
  const { ref } = await agent.asks({ folder: agent.dir, text: expect.stringContaining(tall('seed')) });
  await settle('allow', ref);
  await agent.shows({ nativeState: 'idle', prompt: 'Seed the shop' });
  expect(scratch.read('ran.log')).toBe('seed\nseed\n');
});
