/** The screens of OpenCode, GitHub Copilot CLI, Qwen Code and Pi, and what holds for all programs together. */
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { paneContent } from '../../../src/programs/tmux/tmux-pane.ts';
import { answerRequest } from '../../../src/sources/agents/keys/answer-request.ts';
import { interruptTurn } from '../../../src/sources/agents/keys/interrupt-turn.ts';
import { PaneKeyboard } from '../../../src/sources/agents/keys/keyboard.ts';
import { sendPrompt } from '../../../src/sources/agents/keys/send-prompt.ts';
import { BUILT_IN, invocationOf } from '../../../src/sources/agents/programs/index.ts';
import { inspectScreen } from '../../../src/sources/agents/screen/read-screen.ts';

const FOLDER = new URL('../../fixtures/screens/', import.meta.url);
const FIXTURES = readdirSync(FOLDER).map((file) => file.replace('.ansi', ''));
const programOf = (fixture) => BUILT_IN.find(({ name }) => fixture.startsWith(`${name}-`));

function contentOf(fixture, change = (screen) => screen) {
  const [title, ...lines] = readFileSync(new URL(`${fixture}.ansi`, FOLDER), 'utf8').split('\n');
  return paneContent(change(lines.join('\n')), title);
}
const read = (fixture, change?) => inspectScreen(programOf(fixture), contentOf(fixture, change), null).reading;

/** A keyboard on a pane that goes to its next screen with each key. */
function aKeyboard(program, ...screens) {
  const sent = [];
  const pane = {
    read: async () => screens[Math.min(sent.length, screens.length - 1)],
    type: async (keys) => void sent.push(keys),
    isInUse: async () => false,
  };
  const traits = { promptPatterns: null, drafts: { lengthOf: () => null, keep() {}, forget() {} } };
  return { sent, keyboard: new PaneKeyboard(pane, { ...program, settleMs: 0 }, traits) };
}

test.each([
  ['opencode-command', 'command', 'Run touch one', 'allow widen deny', false],
  ['opencode-command-long', 'command', 'Run echo line0 …', 'allow widen deny', true],
  ['opencode-always', 'other', 'Always allow', 'widen other', false],
  ['opencode-edit', 'edit', 'Edit made.txt', 'allow widen deny', false],
  ['opencode-edit-wide', 'edit', 'Edit wide.txt', 'allow widen deny', false],
  ['opencode-question', 'question', 'Which wood?', 'other other', false],
  ['opencode-checkboxes', 'question', 'Which wood?', 'other other', false],
  ['opencode-review', 'question', 'Submit the answers?', 'other', false],
  ['copilot-command', 'command', 'Run touch one', 'allow widen deny', false],
  ['copilot-note', 'command', 'Run touch one', 'allow widen deny', false],
  ['copilot-command-long', 'command', 'Run … echo line49 …', 'allow widen deny', true],
  ['copilot-edit', 'edit', 'Edit made.txt', 'allow widen deny', false],
  ['copilot-trust', 'trust', 'Do you trust the files in this folder?', 'widen widen deny', false],
  ['copilot-question', 'question', 'Which wood?', 'other other', false],
  ['copilot-questions', 'question', 'Which wood? (Wood)', 'other other', false],
  ['copilot-question-in-words', 'question', 'What name? (Name As on the box)', '', false],
  ['qwen-command', 'command', 'Run touch one', 'allow widen widen deny', false],
  ['qwen-command-long', 'command', 'Run echo line0 …', 'allow widen widen deny', true],
  ['qwen-edit', 'edit', 'Edit made.txt', 'allow widen deny', false],
  ['qwen-questions', 'question', 'Which wood?', 'other other', false],
  ['qwen-review', 'question', 'Submit the answers?', 'other other', false],
  ['pi-command', 'other', 'Allow touch one', 'allow deny', false],
  ['pi-command-long', 'other', 'Allow echo line48 …', 'allow deny', true],
])('%s asks', (fixture, type, summary, effects, partial) => {
  const { request } = read(fixture);

  expect(request).toMatchObject({ type, summary });
  expect([request.choices.map(({ effect }) => effect).join(' '), request.partial ?? false, request.blocked]).toEqual([
    effects,
    partial,
    undefined,
  ]);
});

const REPLY = { state: 'idle', input: 'empty', lastWords: 'All planed.\n\nSecond paragraph.' };

test.each([
  ...['opencode', 'copilot', 'qwen', 'pi'].flatMap((name) => [
    [`${name}-new`, { state: 'idle', input: 'empty', lastWords: null }],
    [`${name}-reply`, REPLY],
    [`${name}-typed`, { state: 'idle', input: 'typed' }],
    [`${name}-shell-mode`, { input: 'typed' }],
    [`${name}-working`, { state: 'working', input: 'empty' }],
  ]),
  ...['opencode', 'qwen', 'pi'].map((name) => [
    `${name}-error`,
    { state: 'failed', reason: expect.stringContaining('The scripted model failed') },
  ]),
  ...['opencode-denied', 'opencode-interrupted', 'pi-interrupted'].map((name) => [
    name,
    { state: 'idle', lastWords: null },
  ]),
  ['opencode-reply-wide', REPLY],
  ['opencode-limit', { state: 'working', limit: { reason: expect.stringContaining('Rate limit reached') } }],
  ['pi-limit', { state: 'working' }],
])('%s has its true state', (fixture, expected) => {
  expect(read(fixture)).toMatchObject(expected);
});

test("Qwen Code's suggestion in an empty box is no draft", () => {
  const suggest = (screen) => screen.replace(' Type your message or @path/to/file', 'Run the tests');

  expect(read('qwen-reply', suggest)).toMatchObject({ input: 'empty' });
});

describe('OpenCode, where Enter takes the button that is lit', () => {
  const opencode = programOf('opencode-');
  const [once, always, reject] = ['', '-on-always', '-on-reject'].map((lit) => contentOf(`opencode-command${lit}`));
  const after = contentOf('opencode-denied');
  const { request } = read('opencode-command');
  const REJECT = { is: 'answers', answers: [{ choices: [2] }] };

  test.each([once, always, reject])('a no is Escape alone, whichever is lit (%#)', async (screen) => {
    for (const answer of [{ is: 'deny', note: null }, REJECT]) {
      const { keyboard, sent } = aKeyboard(opencode, screen, after);

      await answerRequest(keyboard, request, answer);

      expect(sent).toEqual(['\x1b']);
    }
  });

  describe("a subagent's request, whose rejection has a second page", () => {
    const [page, typed] = [contentOf('opencode-reject'), contentOf('opencode-reject-typed')];

    test.each([
      [{ is: 'deny', note: null }, [page], ['\x1b', '\r']],
      [REJECT, [page], ['\x1b', '\r']],
      [{ is: 'deny', note: 'Not this' }, [page, typed], ['\x1b', '\x1b[200~Not this \x1b[201~', '\r']],
    ])('is confirmed there for %j', async (answer, pages, keys) => {
      const { keyboard, sent } = aKeyboard(opencode, once, ...pages, after);

      expect(await answerRequest(keyboard, request, answer)).toMatchObject({ taken: true });
      expect(sent).toEqual(keys);
    });

    test('gets no Enter once that page has given way to the buttons again', async () => {
      const { keyboard, sent } = aKeyboard({ ...opencode, patienceMs: 0 }, once);
      const screens = [once, page];
      keyboard.pane.read = async () => screens.shift() ?? once;

      const receipt = await answerRequest(keyboard, request, { is: 'deny', note: null });

      expect(receipt).toEqual({ taken: false, note: 'the denial is still to be confirmed in the pane' });
      expect(sent).toEqual(['\x1b']);
    });
  });

  test('Enter follows only once "Allow once" is lit', async () => {
    const { keyboard, sent } = aKeyboard(opencode, reject, always, once, after);

    await answerRequest(keyboard, request, { is: 'allow' });

    expect(sent).toEqual(['\x1b[D', '\x1b[D', '\r']);
  });

  test.each([
    ['no colours', () => always.screen],
    ['two buttons lit', (screen) => screen.replace('Reject', '\x1b[48;5;215mReject')],
    ['a button of a later release', (screen) => screen.replace('Reject', 'Reject   Allow all')],
    [
      'its buttons in another order',
      (screen) => screen.replace('once', 'ALL').replace('always', 'once').replace('ALL', 'always'),
    ],
    ['a window over it', (screen) => `   Commands          esc\n${screen}`],
  ])('a panel with %s gets no key', async (_, change) => {
    const { keyboard, sent } = aKeyboard(opencode, contentOf('opencode-command', change));
    const seen = read('opencode-command', change).request;

    for (const answer of [{ is: 'allow' }, { is: 'deny', note: 'No' }])
      await expect(answerRequest(keyboard, seen, answer)).rejects.toThrow(/cannot be answered from here, because/);
    expect(sent).toEqual([]);
  });

  test('it gets no prompt while it works', async () => {
    const { keyboard, sent } = aKeyboard(opencode, contentOf('opencode-working'));

    await expect(sendPrompt(keyboard, { text: 'More' })).rejects.toThrow('no safe key that queues a prompt');
    expect(sent).toEqual([]);
  });
});

test("an interrupt does not delete the owner's draft in GitHub Copilot CLI", async () => {
  const typed = contentOf('copilot-working', (screen) => screen.replace(/❯(?= *$)/m, '❯ A draft'));
  const { keyboard, sent } = aKeyboard(programOf('copilot-'), typed);

  await expect(interruptTurn(keyboard)).rejects.toThrow('which the key would delete');
  expect(sent).toEqual([]);
});

test.each(BUILT_IN)("no other program's screen gets a key by the rules of $name", (program) => {
  const others = FIXTURES.filter((fixture) => programOf(fixture) !== program);
  const takesKeys = (fixture) => {
    const { dialog, box } = inspectScreen(program, contentOf(fixture), null);
    return dialog ? !dialog.blocked : box !== null && !box.isShell;
  };

  expect(others.length).toBeGreaterThan(100);
  expect(others.filter(takesKeys)).toEqual([]);
});

test.each([
  ['opencode', 'opencode', {}],
  ['/lib/node_modules/opencode-ai/bin/opencode.exe run hello', 'opencode', { isOneShot: true }],
  ['opencode serve', 'opencode', { isNoAgent: true }],
  ['node /lib/node_modules/@github/copilot/npm-loader.js -C ../api', 'copilot', { folder: '../api' }],
  ['copilot svc deploy', 'copilot', { isNoAgent: true }],
  ['node --expose-gc /lib/node_modules/@qwen-code/qwen-code/cli.js -i mcp', 'qwen', { isNoAgent: false }],
  ['pi 1000', 'pi', { isNoAgent: true }],
])('`%s` is %s', (line, name, invocation) => {
  expect(invocationOf(line.split(' '), BUILT_IN)).toMatchObject({ program: { name }, invocation });
});
