/** Which keys are pressed, and when none is. test/real-agents has the same against the real programs. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { paneContent } from '../../../src/programs/tmux/tmux-pane.ts';
import { answerRequest } from '../../../src/sources/agents/keys/answer-request.ts';
import { PaneKeyboard } from '../../../src/sources/agents/keys/keyboard.ts';
import { sendPrompt } from '../../../src/sources/agents/keys/send-prompt.ts';
import { knownPrograms } from '../../../src/sources/agents/programs/index.ts';
import { inspectScreen, readScreen } from '../../../src/sources/agents/screen/read-screen.ts';
import { choiceNamed, parseAnswers } from '../../../src/sources/agents/sending/choices.ts';

const [claude, codex, gemini] = knownPrograms({ tmux: { enabled: true } });
const captured = (name) =>
  readFileSync(new URL(`../../fixtures/screens/${name}.ansi`, import.meta.url), 'utf8').replace(/^.*\n/, '');
const requestIn = (program, screen) => readScreen(program, paneContent(screen, ''), null).request;
const REFUSED = { code: 'refused' };
const ALLOW = { is: 'allow' };

/** A pane that goes to its next screen whenever something is sent to it. */
function aPane(...screens) {
  const sent = [];
  const send = async (text) => void sent.push(text);
  const read = async () => paneContent(screens[Math.min(sent.length, screens.length - 1)], '');
  return { sent, read, type: send, isInUse: async () => false };
}

function keyboardOf(pane, program, { promptPatterns = null, input = 'lines' } = {}) {
  const drafts = { lengthOf: () => null, keep() {}, forget() {} };
  return new PaneKeyboard(pane, program, { promptPatterns, drafts, terminalInput: async () => input });
}

const MENU = 'Delete it?\n❯ 1. No\n  2. Yes\n  3. Yes, always';
const MOVED = 'Delete it?\n  1. No\n❯ 2. Yes\n  3. Yes, always';

const configured = (settings) =>
  knownPrograms({ tmux: { enabled: true, programs: [{ name: 'other', ...settings }] } }).at(-1);

test.each([
  ['its digit', configured({ choose: 'digit' }), [MENU, MENU.replace('Delete', 'Push')], ['2']],
  ['the arrows', configured({ choose: 'arrows' }), [MENU, MOVED, 'Deleted'], ['\x1b[B', '\r']],
  ['a whole line', null, ['Delete? [y/N]', 'Delete? [y/N] y\nDeleted'], ['y\r']],
])(
  'a program whose screens are not known is allowed by %s, as it is known to take it',
  async (_, program, screens, keys) => {
    const pane = aPane(...screens);

    const { taken } = await answerRequest(keyboardOf(pane, program), requestIn(program, screens[0]), ALLOW);

    expect([taken, pane.sent]).toEqual([true, keys]);
  },
);

const NO = { is: 'answers', answers: [{ text: 'no' }] };

test.each([
  ['a menu', null, MENU, ALLOW, "does not know this program's keys"],
  ['a menu with no `choose`', configured({}), MENU, { is: 'deny', note: null }, "does not know this program's keys"],
  ['a yes or no that acts on one key', null, 'Delete? [y/N]', ALLOW, 'any letter may act'],
  [
    'buttons that a pattern found',
    configured({ asking: ['Allow once'] }),
    'Allow once   Reject',
    NO,
    'any letter may act',
  ],
])('an unknown program gets no key at %s', async (_, program, screen, answer, reason) => {
  const pane = aPane(screen);

  await expect(
    answerRequest(keyboardOf(pane, program, { input: 'keys' }), requestIn(program, screen), answer),
  ).rejects.toThrow(reason);
  expect(pane.sent).toEqual([]);
});

test('a request that stays gets no second key, because it may be an identical next one', async () => {
  const pane = aPane(captured('codex-command'));

  const { taken } = await answerRequest(keyboardOf(pane, codex), requestIn(codex, captured('codex-command')), ALLOW);

  expect([taken, pane.sent]).toEqual([false, ['1']]);
});

test.each([
  ['has changed', 'claude-command', 'claude-edit', ALLOW],
  ['is gone', 'claude-command', 'claude-reply', ALLOW],
  ['is being answered in the pane', 'claude-command', 'claude-command-amended', ALLOW],
  ['waits behind a draft', 'claude-command', 'claude-command-behind-a-draft', ALLOW],
  ['is a question, whose "No" allows nothing', 'claude-question-last', 'claude-question-last', ALLOW],
  ['takes no text', 'claude-command', 'claude-command', { is: 'answers', answers: [{ text: 'no' }] }],
  ['has no such choice', 'claude-command', 'claude-command', { is: 'answers', answers: [{ choices: [4] }] }],
  [
    'takes one choice',
    'claude-question-last',
    'claude-question-last',
    { is: 'answers', answers: [{ choices: [0, 1] }] },
  ],
  [
    'has one question',
    'claude-question-last',
    'claude-question-last',
    { is: 'answers', answers: [{ choices: [0] }, { text: 'x' }] },
  ],
])('nothing is sent to a request that %s', async (_, seen, now, answer) => {
  const pane = aPane(captured(now));

  await expect(
    answerRequest(keyboardOf(pane, claude), requestIn(claude, captured(seen)), answer),
  ).rejects.toMatchObject(REFUSED);
  expect(pane.sent).toEqual([]);
});

test.each([
  [claude, 'claude-question-in-field'],
  [codex, 'codex-question'],
  [gemini, 'gemini-question'],
])('set of questions %#: an answer to one that is not shown yet is refused', async (program, name) => {
  const pane = aPane(captured(name));
  const request = requestIn(program, captured(name));
  const both = { is: 'answers', answers: [{ choices: [0] }, { text: 'yes' }] };

  expect(request.text).toContain('Still to come');
  expect(parseAnswers(request, ['1', 'yes']).refusal).toContain('It shows 1 question');
  await expect(answerRequest(keyboardOf(pane, program), request, both)).rejects.toMatchObject(REFUSED);
  expect(pane.sent).toEqual([]);
});

test.each([
  ['a menu', claude, captured('claude-command'), null],
  ["the owner's draft", claude, captured('claude-working-typed'), null],
  ["a subagent's box", claude, captured('claude-subagent-on-view'), null],
  ['a shell mode', codex, captured('codex-shell-mode'), null],
  ['a screen that is not understood', claude, 'Help', null],
  ["an unknown program's menu", null, MENU, null],
  ["a menu that the user's patterns leave out", null, MENU, ['^Continue']],
])('no prose goes into %s', async (_, program, screen, promptPatterns) => {
  const pane = aPane(screen);

  await expect(sendPrompt(keyboardOf(pane, program, { promptPatterns }), { text: 'no' })).rejects.toMatchObject(
    REFUSED,
  );
  expect(pane.sent).toEqual([]);
});

test.each([
  [codex, captured('codex-new'), captured('codex-command')],
  [configured({ idle: ['^Ready'] }), 'Ready', MENU],
  [configured({ idle: ['^Ready'] }), 'Ready', 'Ready\nDelete it all? [Y/n] go on'],
])('Enter is not pressed if a request opens while the text is typed', async (program, before, after) => {
  const pane = aPane(before, after);

  expect((await sendPrompt(keyboardOf(pane, program, { input: 'keys' }), { text: 'go on' })).taken).toBe(false);
  expect(pane.sent).toHaveLength(1);
});

test('a text that is not submitted is deleted again, but never together with words of the owner', async () => {
  const boxWith = (text) => captured('claude-subagent-listed').replace(/(\n\S*❯.)(?![\s\S]*\n\S*❯).*/, `$1${text}`);
  const stays = aPane(boxWith(''), boxWith('go on'), boxWith('go on'), boxWith('go on'), boxWith(''));
  const mixed = aPane(boxWith(''), boxWith('go on, and my own'));

  const receipts = await Promise.all(
    [stays, mixed].map((pane) => sendPrompt(keyboardOf(pane, claude), { text: 'go on' })),
  );

  expect(receipts).toMatchObject([
    { taken: false, note: expect.stringContaining('empty again') },
    { taken: false, note: expect.stringContaining('may still be in the input box') },
  ]);
  expect([stays.sent.at(-1), mixed.sent.length]).toEqual([expect.stringContaining('\x7f'.repeat(6)), 1]);
});

test('a command that Gemini CLI would complete to another gets no Enter', async () => {
  const completing = captured('gemini-completing');
  const pane = aPane(captured('gemini-new'), completing, completing, completing, captured('gemini-new'));

  const receipt = await sendPrompt(keyboardOf(pane, gemini), { text: '/memory', isCommand: true });

  expect(receipt).toMatchObject({ taken: false, note: expect.stringMatching(/completed the command.*empty again/) });
  expect(pane.sent).not.toContain('\r');
});

test('an answer in words that is not taken is deleted from its field', async () => {
  const [empty, typed] = [captured('claude-question-in-field'), captured('claude-question-typed')];
  const text = inspectScreen(claude, paneContent(typed, ''), null).dialog.field;
  const pane = aPane(empty, typed, typed, typed, empty);

  const receipt = await answerRequest(keyboardOf(pane, claude), requestIn(claude, empty), {
    is: 'answers',
    answers: [{ text }],
  });

  expect(receipt.taken).toBe(false);
  expect(pane.sent.slice(1)).toEqual(['\r', '\x05', '\x7f'.repeat(text.length + 4)]);
});

test('a prompt cannot end its own paste', async () => {
  const pane = aPane(captured('codex-new'), captured('codex-command'));

  await sendPrompt(keyboardOf(pane, codex), { text: '!a\x1b[201~\r1' });

  expect(pane.sent).toEqual(['\x1b[200~Message: !a^[[201~^M1 \x1b[201~']);
});

const choices = (...pairs) => ({ choices: pairs.map(([label, effect = 'other']) => ({ label, effect })) });
const PERMISSION = choices(['Yes, always', 'widen'], ['Allow once', 'allow'], ['No, say why', 'deny']);

test.each([
  [PERMISSION, 'yes', 1],
  [PERMISSION, ' Y ', 1],
  [PERMISSION, 'n', 2],
  [PERMISSION, '1', 0],
  [PERMISSION, 'allow  ONCE', 1],
  [PERMISSION, 'no thanks', null],
  [PERMISSION, 'allow', null],
  [PERMISSION, '4', null],
  [choices(['No, exit', 'deny'], ['Yes', 'widen']), 'yes', null],
  [choices(['Yes, ship it'], ['No']), 'yes', 0],
  [choices(['Yes, today'], ['Yes, tomorrow']), 'yes', null],
  [choices(['2'], ['4']), '2', null],
  [choices(['2'], ['4']), '4', 1],
])('choice %#: what the text names', (request, text, index) => {
  expect(choiceNamed(request, text)).toBe(index);
});

test('a half-drawn screen, whose last prompt looks like a draft, is looked at again', async () => {
  const whole = captured('gemini-reply');
  const half = whole.slice(0, whole.indexOf('\n', whole.indexOf('do:say')));
  expect(readScreen(gemini, paneContent(half, ''), null).input).toBe('typed');
  const typed = captured('gemini-typed');
  const { text } = inspectScreen(gemini, paneContent(typed, ''), null).box;
  const pane = aPane(whole, typed, whole);
  const { read } = pane;
  let looks = 0;
  pane.read = async () => (looks++ < 2 ? paneContent(half, '') : read());

  expect(await sendPrompt(keyboardOf(pane, gemini), { text })).toMatchObject({ taken: true });
});
