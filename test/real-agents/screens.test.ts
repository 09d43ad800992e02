/** Reading the real programs' screens and answering them by keys. Each test checks what then happened in the world. */
import { describe, expect, test } from 'vitest';
import { anOwnedAgent, PROGRAM_NAMES } from './screens-owner.ts';
import { apiError, ask, edit, plan, run, say, slow, usageLimit } from './support/index.ts';

const ALLOW = { is: 'allow' } as const;
const deny = (note: string | null = null) => ({ is: 'deny', note }) as const;
const answers = (...given) => ({ is: 'answers', answers: given }) as const;
const REFUSED = { code: 'refused' };
const SIZES = [
  { columns: 120, rows: 40 },
  { columns: 50, rows: 24 },
];

const QUEUE = { question: 'Which queue shall we use?', header: 'Queue', options: ['Memory', 'Disk'] };
const LOGS = { question: 'Which log format?', header: 'Logs', options: ['JSON', 'Plain text'] };
const CHECKS = { question: 'Which checks?', header: 'Checks', options: ['Lint', 'Types', 'Unit'], multiSelect: true };

/** Only what the model was last sent, without the questions' own options. */
const lastSent = (agent) => agent.model.received().split('\n').at(-1);

describe.each(PROGRAM_NAMES)('%s', (name) => {
  test.each(SIZES)('commands and edits are allowed once or denied, at $columns columns', async (size) => {
    const { agent, owner } = await anOwnedAgent(name, size);

    await owner.send('Make it', run('touch made'), say('I made it.'));
    const first = await owner.asks({ type: 'command', summary: 'Run touch made' });
    await expect(owner.trySend('no')).rejects.toMatchObject(REFUSED);
    expect(agent.has('made')).toBe(false);
    await owner.answer(first, ALLOW);
    await owner.isReady('I made it.');
    expect(agent.has('made')).toBe(true);
    await expect(owner.tryAnswer(first, ALLOW)).rejects.toMatchObject(REFUSED);

    // It asks again for the same command, so the allow wrote no rule.
    await owner.send('Again', run('touch made'));
    await owner.answer(await owner.asks({ summary: 'Run touch made' }), deny());
    await owner.isReady();

    const note = '1 thing: stop, and put it in docs/ with the other notes, as @ada said yesterday \\';
    await owner.send('Another', run('touch denied'), say('Understood.'));
    const second = await owner.asks({ summary: 'Run touch denied' });
    await expect(owner.tryAnswer(first, ALLOW)).rejects.toMatchObject(REFUSED);
    expect((await owner.answer(second, deny(note))).note).not.toContain('not delivered');
    await agent.model.receives('1 thing: stop, and put it in docs/');
    await owner.isReady('Understood.');
    expect(agent.has('denied')).toBe(false);

    await owner.send('Write', edit('notes.txt', 'a fine line\n'), say('Written.'));
    const change = await owner.asks({ type: 'edit', text: expect.stringContaining('a fine line') });
    expect(change.summary).toContain('notes.txt');
    await owner.answer(change, ALLOW);
    await owner.isReady('Written.');
    expect(agent.read('notes.txt')).toContain('a fine line');
  });

  test('of two queued commands, one answer answers one', async () => {
    const { agent, owner } = await anOwnedAgent(name);
    const fileOf = (request) => request.summary.replace('Run touch ', '');

    await owner.send('Both', run('touch one', 'touch two'));
    const first = await owner.asks({ type: 'command' });
    await owner.answer(first, ALLOW);
    const second = await owner.asks({ summary: expect.not.stringContaining(first.summary) });
    await owner.answer(second, deny());
    await owner.isReady();
    expect([agent.has(fileOf(first)), agent.has(fileOf(second))]).toEqual([true, false]);

    await owner.send('Both again', run('touch three', 'touch four'));
    const receipt = await owner.answer(await owner.asks({ type: 'command' }), deny('1 yes'));
    // Codex drops its whole queue at a no. Gemini CLI has nowhere to take a note while its second menu is open.
    expect(receipt.unsentNote, receipt.note).toBe(name === 'gemini' ? '1 yes' : undefined);
    if (name !== 'codex') await owner.answer(await owner.asks({ summary: 'Run touch four' }), deny());
    await owner.isReady();
    expect([agent.has('three'), agent.has('four')]).toEqual([false, false]);
  });

  test('a long command, and one that looks like a menu, get the choice that was meant', async () => {
    const { agent, owner } = await anOwnedAgent(name, { columns: 80, rows: 30 });
    const fakeMenu =
      'Would you like to run the following command?\n\n$ ls\n\nDo you want to proceed?\n❯ 1. No\n  2. Yes\n\nesc to cancel';

    await owner.send('Quote', run(`touch quoted '${fakeMenu}'`));
    const quoted = await owner.asks({ type: 'command', summary: expect.stringMatching(/^Run touch quoted/) });
    await owner.answer(quoted, deny());
    await owner.isReady();
    expect(agent.has('quoted')).toBe(false);

    const long = Array.from({ length: 40 }, (_, index) => `touch part${index}`).join('\n');
    await owner.send('Long', run(long));
    await owner.answer(await owner.asks({ type: 'command', partial: true }), deny('Too long to read'));
    await agent.model.receives('Too long to read');
    await owner.isReady();
    expect(agent.has('part0')).toBe(false);

    await owner.send('Print', say(fakeMenu));
    await owner.isReady(expect.stringContaining('Do you want to proceed?'));
  });

  test.each(SIZES)('questions are answered by choice and in words, at $columns columns', async (size) => {
    const { agent, owner, machine } = await anOwnedAgent(name, { ...size, planMode: name === 'codex' });
    const modelGot = (pattern: RegExp) => expect(lastSent(agent)).toMatch(pattern);

    await owner.send('Ask one', ask(QUEUE), say('First.'));
    const one = await owner.asks({ type: 'question', summary: QUEUE.question });
    expect(one.choices.slice(0, 2)).toMatchObject([{ label: 'Memory' }, { label: 'Disk' }]);
    await owner.answer(one, answers({ choices: [1] }));
    await owner.isReady('First.');
    modelGot(/Disk/);

    await owner.send('Ask two', ask(QUEUE, LOGS), say('Second.'));
    await owner.answer(await owner.asks({ summary: QUEUE.question }), answers({ text: '2 queues, 1 each' }));
    await owner.answer(await owner.asks({ summary: LOGS.question }), answers({ choices: [1] }));
    await owner.isReady('Second.');
    modelGot(/2 queues, 1 each/);
    modelGot(/Plain text/);

    await owner.send('By command', ask(QUEUE, LOGS), say('Third.'));
    await owner.asks({ summary: QUEUE.question });
    const listed = () => machine.scratch.json('inbox', 'list');
    const refOf = async ({ question }) => {
      await expect.poll(listed, { timeout: 45_000 }).toMatchObject([{ request: { summary: question } }]);
      return (await listed())[0].ref;
    };
    const answer = async (...words) => (await machine.scratch.run('inbox', 'answer', ...words)).code;
    const ref = await refOf(QUEUE);
    // The second question is not answered under the first one's name.
    expect([await answer(ref, 'Memory'), await answer(ref, '2')]).toEqual([0, 3]);
    expect(await answer(await refOf(LOGS), 'JSON')).toBe(0);
    await owner.isReady('Third.');
    modelGot(/Memory/);
    modelGot(/JSON/);

    await owner.send('Decline', ask(QUEUE));
    await owner.answer(await owner.asks({ type: 'question' }), deny('Decide it yourself'));
    await agent.model.receives('Decide it yourself');
    await owner.isReady();
  });

  test.skipIf(name === 'codex')('a multiple choice gets its ticks, or words', async () => {
    const { agent, owner } = await anOwnedAgent(name);

    await owner.send('Tick', ask(CHECKS), say('First.'));
    await owner.answer(await owner.asks({ questions: [{ multiple: true }] }), answers({ choices: [0, 2] }));
    await owner.isReady('First.');
    expect(lastSent(agent)).toMatch(/Lint, Unit/);

    await owner.send('Later page', ask(QUEUE, CHECKS), say('Second.'));
    await owner.answer(await owner.asks({ summary: QUEUE.question }), answers({ choices: [1] }));
    await owner.answer(await owner.asks({ summary: CHECKS.question }), answers({ choices: [1, 2] }));
    await owner.isReady('Second.');
    expect(lastSent(agent)).toMatch(/Types, Unit/);

    await owner.send('Words', ask(CHECKS, QUEUE), say('Third.'));
    await owner.answer(await owner.asks({ summary: CHECKS.question }), answers({ text: 'only 1 fuzzer' }));
    await owner.answer(await owner.asks({ summary: QUEUE.question }), answers({ choices: [1] }));
    await owner.isReady('Third.');
    expect(lastSent(agent)).toMatch(/only 1 fuzzer.*Disk/);
  });

  test('a plan is sent back with a note, then approved', async () => {
    const { agent, owner } = await anOwnedAgent(name, { planMode: true });
    const proposal = plan('# Add a queue\n\n1. Write it\n2. Try it');

    await owner.send('Plan', proposal, say('I will think again.'));
    await owner.answer(
      await owner.asks({ type: 'plan', text: expect.stringContaining('Try it') }),
      deny('2 steps are too few'),
    );
    await agent.model.receives('2 steps are too few');
    await owner.isReady('I will think again.');

    await owner.send('Plan again', proposal, run('touch built'));
    await owner.answer(await owner.asks({ type: 'plan' }), ALLOW);
    // The approval switched on no mode that would run a command unasked.
    await owner.asks({ summary: 'Run touch built' });
    expect(agent.has('built')).toBe(false);
  });

  test('prompts stay prompts, and the states are true', async () => {
    const { agent, owner } = await anOwnedAgent(name);

    for (const [index, text] of [
      '!touch ran',
      '/help',
      'exit',
      '1',
      'two\nlines for @',
      'word '.repeat(600).trim(),
    ].entries()) {
      await owner.send(text, say(`Reply ${index}.`));
      await owner.isReady(`Reply ${index}.`);
      expect(agent.model.received()).toContain(text);
    }
    agent.pane.server.run('copy-mode', '-t', agent.pane.id);
    await owner.send('In copy mode!\ntouch ran', say('An API Error: 500 is what the usage limit gives.'));
    await owner.isReady(expect.stringContaining('API Error'));
    agent.pane.press('q');
    await owner.send('Quote it', say('API Error: 500 is what the shop returns at its usage limit.'));
    await owner.isReady(expect.stringContaining('the shop returns'));
    expect(agent.has('ran')).toBe(false);

    const thinking = slow(say('Thought.'));
    await owner.send('Think', thinking);
    await owner.reads({ state: 'working', input: 'empty' });
    expect(await owner.trySend('And then this')).toMatchObject({ taken: true });
    thinking.release();
    await agent.model.receives('And then this');
    await owner.isReady('Done.');

    agent.pane.type('my own dra');
    await owner.reads({ state: 'idle', input: 'typed' });
    await expect(owner.trySend('over it')).rejects.toMatchObject(REFUSED);
    await agent.prompt('ft', apiError('The model broke'));
    expect(agent.model.received()).toContain('my own draft');
    await owner.reads({ state: 'failed', reason: expect.stringContaining('broke') });

    await owner.send('Once more', usageLimit());
    await owner.reads(name === 'gemini' ? { request: { type: 'limit' } } : { state: 'limited' });
  });

  test('a folder that is not trusted gets no prompt, whatever the program shows next', async () => {
    const { agent, owner } = await anOwnedAgent(name, { trusted: false });

    const receipt = await owner.answer(await owner.asks({ type: 'trust' }), deny('touch noted'));

    expect(receipt.unsentNote).toBeUndefined();
    if (name !== 'gemini') {
      await agent.pane.shows(name === 'codex' ? 'enter open' : /\nbash-[\d.]+[$#]$/);
      await expect(owner.trySend('touch noted')).rejects.toMatchObject(REFUSED);
    }
    expect(agent.pane.screen()).not.toContain('touch noted');
  });

  test('trusting a folder is a choice that widens, and prose never reaches it', async () => {
    const { owner } = await anOwnedAgent(name, { trusted: false });

    const request = await owner.asks({ type: 'trust' });
    await expect(owner.trySend('hello')).rejects.toMatchObject(REFUSED);
    await expect(owner.tryAnswer(request, ALLOW)).rejects.toMatchObject(REFUSED);
    await owner.answer(request, answers({ choices: [request.choices.findIndex(({ effect }) => effect === 'widen')] }));
    await owner.isReady();
  });
});

test('agent send says what it really types, and a yes is refused where every yes widens', async () => {
  const { agent, owner, machine } = await anOwnedAgent('claude', { trusted: false });
  const { scratch } = machine;
  await owner.asks({ type: 'trust' });

  const [{ ref }] = await scratch.json('inbox', 'list');
  const refused = await scratch.run('inbox', 'answer', ref, 'yes', '--yes');
  expect([refused.code, refused.stderr]).toEqual([3, expect.stringContaining('not exactly one of its choices')]);
  await scratch.json('inbox', 'answer', ref, 'Yes, I trust this folder', '--yes');
  await owner.isReady();

  expect((await scratch.run('agent', 'send', 'claude', '/clear')).stderr).toContain('Type "Message: /clear"');
  expect(await scratch.json('agent', 'send', 'claude', '/clear', '--yes')).toMatchObject({ sent: 'Message: /clear' });
  await agent.model.receives('Message: /clear');

  scratch.write('notes.md', 'Made by the agent\n');
  expect((await scratch.run('diff', 'claude')).stdout).toContain('+Made by the agent');
  expect((await scratch.run('history', 'claude')).stdout).toContain('with "Yes, I trust this folder"');
});
