/**
 * The same scenarios for every built-in program, in a pane of 80x24. Each checks the world: the files, and what the model
 * was told. What passes makes the program's row in the manual's table, which SWARMTOP_TEST_WRITE_TABLE=1 writes.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFailed, test } from 'vitest';
import { BUILT_IN } from '../../src/sources/agents/programs/index.ts';
import { aRepository } from '../support/git-repository.ts';
import { taskFile, taskPath } from '../support/mediator-files.ts';
import { ROOT } from '../support/scratch.ts';
import { aMachine, apiError, ask, edit, run, say, slow } from './support/index.ts';
import { PROGRAMS } from './support/programs.ts';
import { startCommand, withPrograms } from './support/start-commands.ts';

const soon = (read) => expect.poll(read, { timeout: 120_000, interval: 300 });
const containing = (text) => expect.stringContaining(text);
const lines = (count, line) => Array.from({ length: count }, (_, at) => `${line}${at}`).join('\n');
const showsOnlyItsScreen = ({ program }) => PROGRAMS[program].lacks?.includes('whole requests');

/** The owner of one agent, who knows only swarmtop's commands. */
function ownerOf(machine, agent) {
  const { scratch } = machine;
  const look = async () => (await scratch.open()).snapshot;
  const items = (kind) => async () => (await look()).inbox.filter((item) => item.kind === kind);
  const owner = {
    look,
    items,
    is: (nativeState) => soon(async () => (await look()).agents).toMatchObject([{ nativeState }]),
    ref: async () => (await look()).agents[0].ref,
    does: async (...words) => expect(await scratch.json(...words)).toMatchObject({ told: true }),
    async sends(text, ...turns) {
      await owner.is('idle');
      agent.model.will(...turns);
      await owner.does('agent', 'send', await owner.ref(), text, '--yes');
      await agent.model.receives(text.split('\n').at(-1));
    },
    async isAsked(request) {
      // A request gets another name if its call is written down only after its dialog is drawn.
      const refs = [];
      const settled = async () => {
        const found = await items('prompt')();
        refs.unshift(found[0]?.ref);
        return refs[0] === refs[2] ? found : [];
      };
      await soon(settled).toMatchObject([{ request }]);
      return refs[0];
    },
    /** Waits until the model has had its last turn, and the agent has stopped. */
    reads: (words) => soon(items('finished')).toMatchObject([{ tier: 2, body: containing(words) }]),
    /** The last things that the model was told by the user or a tool. */
    lastTold: () => PROGRAMS[agent.program].api.inputsOf(agent.model.requests.at(-1)).slice(-2).join('\n'),
  };
  return owner;
}

const WOOD = { question: 'Which wood?', header: 'Wood', options: ['Oak', 'Birch', 'Elm'] };
const FINISH = { question: 'Which finish?', header: 'Finish', options: ['Oil', 'Wax'] };

const SCENARIOS = {
  async state({ machine, agent, owner }) {
    await soon(owner.look).toMatchObject({
      agents: [{ program: agent.program, project: 'shop', branch: 'main', state: 'idle' }],
      inbox: [],
    });
    const answer = `The **top** is smooth.\n\n${lines(40, '- board ')}`;
    const turn = slow(say(answer));
    await owner.sends('Sand the top\nof the table', turn);
    await owner.is('working');
    turn.release();
    await owner.reads(answer);
    expect((await owner.look()).agents[0].topic).toMatch(/^(Sand the top|Scripted work)/);

    // A finished turn is seen once its pane has been looked at.
    const client = await machine.tmux.attach({ columns: 80, rows: 25 });
    machine.tmux.run('select-window', '-t', agent.pane.id);
    await soon(() => client.press('End') || owner.items('finished')()).toEqual([]);
    machine.tmux.run('select-window', '-t', 'main:0');
    expect(await owner.items('finished')()).toEqual([]);
    machine.tmux.run('detach-client', '-s', 'main');
  },

  async commands({ machine: { scratch }, agent, owner }) {
    const asked = (file) => owner.isAsked({ type: 'command', text: containing(`touch ${file}`), folder: agent.dir });
    await owner.sends('Make a file', run('touch refused'));
    const first = await asked('refused');
    expect((await scratch.run('agent', 'send', await owner.ref(), 'no', '--yes')).stderr).toContain('inbox answer');
    await owner.does('inbox', 'answer', first, 'no');

    // The same command asks again, so no rule was written.
    await owner.sends('Make it twice', run('touch once'), run('touch once twice'));
    await owner.does('inbox', 'allow', await asked('once'));
    await owner.does('inbox', 'deny', await asked('once twice'), '--note', 'Yes, 1 is enough');
    await agent.model.receives('Yes, 1 is enough');

    const long = `touch start\n${lines(40, 'echo line')}\ntouch end`;
    await owner.sends('Run the long one', run(long), say('It ran.'));
    if (showsOnlyItsScreen(agent))
      await owner.does(
        'inbox',
        'allow',
        await owner.isAsked({ text: containing('touch end'), partial: true }),
        '--yes',
      );
    else await owner.does('inbox', 'allow', await owner.isAsked({ text: containing(long) }));
    await owner.reads('It ran.');
    expect(['refused', 'once', 'twice', 'start', 'end'].filter(agent.has)).toEqual(['once', 'start', 'end']);
  },

  async edits({ agent, owner }) {
    const diff = showsOnlyItsScreen(agent) ? {} : { type: 'edit', text: containing('+oak') };
    const asked = (file) => owner.isAsked({ summary: containing(file), ...diff });
    await owner.sends('Write two files', edit('first.txt', 'oak\n'), edit('second.txt', 'oak\n'));
    await owner.does('inbox', 'allow', await asked('first.txt'));
    await owner.does('inbox', 'deny', await asked('second.txt'), '--note', 'Keep to one file');
    await agent.model.receives('Keep to one file');
    expect([agent.read('first.txt'), agent.has('second.txt')]).toEqual(['oak\n', false]);
  },

  async questions({ agent, owner }) {
    const asked = (label) =>
      owner.isAsked({ type: 'question', choices: expect.arrayContaining([expect.objectContaining({ label })]) });
    // Codex asks questions only in its plan mode.
    if (agent.program === 'codex') {
      await owner.is('idle');
      agent.pane.press('BTab');
      await agent.pane.shows(/Plan mode/);
    }
    await owner.sends('Ask me twice', ask(WOOD, FINISH), say('Both noted.'));
    await owner.does('inbox', 'answer', await asked('Birch'), 'Birch');
    await owner.does('inbox', 'answer', await asked('Wax'), '2');
    await owner.reads('Both noted.');
    expect(
      owner
        .lastTold()
        .match(/Oak|Birch|Elm|Oil|Wax/g)
        .sort(),
    ).toEqual(['Birch', 'Wax']);

    await owner.sends('Ask me again', ask({ ...WOOD, question: 'What else?' }), say('Words noted.'));
    await owner.does('inbox', 'answer', await owner.isAsked({ summary: 'What else?' }), 'Walnut, please');
    await owner.reads('Words noted.');
    expect(owner.lastTold()).toContain('Walnut, please');

    await owner.sends('Ask me a third time', ask(FINISH));
    await owner.does('inbox', 'deny', await asked('Oil'), '--note', 'Choose it yourself');
    await agent.model.receives('Choose it yourself');
  },

  async 'check boxes'({ agent, owner }) {
    if (PROGRAMS[agent.program].lacks?.includes('check boxes')) return 'has none';
    await owner.sends('Ask for several', ask({ ...WOOD, multiSelect: true }), say('Several noted.'));
    await owner.does('inbox', 'answer', await owner.isAsked({ questions: [{ multiple: true }] }), 'Birch, Elm');
    await owner.reads('Several noted.');
    expect([...new Set(owner.lastTold().match(/Oak|Birch|Elm/g))]).toEqual(['Birch', 'Elm']);
  },

  async queue({ machine: { scratch }, agent, owner }) {
    const turn = slow();
    await owner.sends('Take your time', turn);
    await owner.is('working');
    const sent = await scratch.run('agent', 'send', await owner.ref(), 'Then sweep up', '--yes');
    turn.release();
    if (PROGRAMS[agent.program].lacks?.includes('queue')) {
      expect(sent).toMatchObject({ code: 3, stderr: containing('no safe key that queues a prompt') });
      return 'refused';
    }
    expect(sent).toMatchObject({ code: 0 });
    await agent.model.receives('Then sweep up');
  },

  async interrupt({ machine: { scratch }, agent, owner }) {
    await owner.sends('Think for ever\nand a day', slow());
    await owner.is('working');
    await scratch.json('agent', 'interrupt', await owner.ref());
    await owner.sends('Stop thinking', say('I have stopped.'));
    await owner.reads('I have stopped.');
    expect(agent.model.received()).toMatch(/^Stop thinking/m);
  },

  async failure({ owner }) {
    await owner.sends('Try the broken one', apiError('The lathe is broken'));
    await soon(async () => (await owner.look()).agents).toMatchObject([
      { nativeState: 'failed', activity: containing('The lathe is broken') },
    ]);
  },

  async resume({ machine: { scratch }, agent, owner }) {
    scratch.config({ start: { commands: { [agent.program]: startCommand(scratch, agent.program, agent.model) } } });
    const ref = await owner.ref();
    await scratch.json('agent', 'stop', ref, '--yes');
    await owner.is('gone');
    expect((await scratch.json('agent', 'resume', ref)).warnings ?? []).toEqual([]);
    await soon(async () => (await owner.look()).agents[0].nativeState).toMatch(/idle|failed/);
    agent.model.will(say('I remember.'));
    await owner.does('agent', 'send', ref, 'Do you remember?', '--yes');
    await owner.reads('I remember.');
    expect(JSON.stringify(agent.model.requests.at(-1).body)).toContain('is smooth.');
    await scratch.json('agent', 'stop', ref, '--yes');
  },

  async start({ machine: { scratch }, agent: { program, model } }) {
    const prompt = `--version $(touch ran) #{pid};\n${'A long line of the task.\n'.repeat(4000)}The end;`;
    await scratch.json('agent', 'start', '--program', program, '--name', 'one', '--worktree', '--', prompt);
    await soon(() => model.received().includes('The end;')).toBe(true);
    expect(model.received().includes(prompt), model.received().slice(0, 200)).toBe(true);
    await scratch.json('agent', 'stop', 'one');
  },

  /** A run starts the program in a worktree, and reads its result from its last answer. */
  async run({ agent: { program } }) {
    const shop = aRepository({
      [taskPath('1-shelf')]: taskFile('1-shelf', { owner: 'maker' }),
      '.gitignore': '.agent-team\n',
    });
    const { models } = await withPrograms(shop, program);
    await shop.json('agent', 'add', 'maker', '--program', program);
    models[program].will(run('echo oak > shelf.txt'), say('I made **it**.\n\nRESULT: done'));
    const runner = shop.start(['run', '--yes']);
    onTestFailed(() => console.log(runner.seen));
    const inbox = async () => (await shop.open()).snapshot.inbox;
    await soon(inbox).toMatchObject([
      { request: { text: containing('echo oak > shelf.txt'), folder: containing('1-shelf') } },
    ]);
    expect(models[program].received()).toContain('That is your task, 1-shelf.');
    await shop.json('inbox', 'allow', (await inbox())[0].ref);
    await soon(inbox).toMatchObject([{ kind: 'review' }]);
    await shop.json('candidate', 'accept', '--yes');
    expect(await runner.ended).toMatchObject({ code: 0 });
    expect(shop.git('show', 'main:shelf.txt').trim()).toBe('oak');
  },
};

const MANUAL = join(ROOT, 'docs/agent-programs.md');
const rowOf = (cells) => `| ${cells.join(' | ')} |`;

function holdTableTo(title, cells) {
  const [head, row] = [rowOf(['Program', 'Version', ...Object.keys(SCENARIOS)]), rowOf([title, ...cells])];
  const manual = () => readFileSync(MANUAL, 'utf8');
  if (process.env.SWARMTOP_TEST_NEWEST_AGENTS) return console.log(row);
  if (process.env.SWARMTOP_TEST_WRITE_TABLE) {
    const [table, old] = /^\| Program \| Version .*\n.*\n((?:\|.*\n)*)/m.exec(manual());
    const rows = [row, ...old.split('\n')];
    const sorted = BUILT_IN.flatMap(({ about }) => rows.find((each) => each.startsWith(`| ${about?.title} |`)) ?? []);
    const rule = `|${'---|'.repeat(cells.length + 1)}`;
    writeFileSync(MANUAL, manual().replace(table, `${[head, rule, ...sorted].join('\n')}\n`));
  }
  expect(manual().split('\n')).toEqual(expect.arrayContaining([head, row]));
}

test.each(BUILT_IN.filter(({ about }) => about).map(({ name, about }) => [name, about]))(
  '%s does what the manual says',
  async (name, about) => {
    const machine = aMachine({ columns: 80, rows: 24 });
    const agent = await machine.start(name);
    const owner = ownerOf(machine, agent);
    const { report } = await machine.scratch.json('agent', 'explain', await owner.ref());
    const manifest = join(process.env.SWARMTOP_TEST_AGENTS, 'node_modules', about.package, 'package.json');
    const { version } = JSON.parse(readFileSync(manifest, 'utf8'));
    expect(report).toMatchObject({ release: { version }, tmux: containing('pane 80x24') });

    const cells = [version];
    for (const [scenario, play] of Object.entries(SCENARIOS)) {
      const outcome = await play({ machine, agent, owner }).catch(async (error) => {
        const { stdout } = await machine.scratch.run('agent', 'explain', await owner.ref());
        console.log(`${name} failed at "${scenario}".\n${stdout}`);
        throw error;
      });
      cells.push(outcome ?? '✓');
    }
    holdTableTo(about.title, cells);
  },
);
