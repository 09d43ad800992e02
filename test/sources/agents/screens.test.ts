/**
 * Reading screens. Each fixture was captured from the real program with `tmux capture-pane -e -p`, and has the pane's
 * title as its first line.
 */
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { paneContent } from '../../../src/programs/tmux/tmux-pane.ts';
import { invocationOf, knownPrograms, programOfProcess } from '../../../src/sources/agents/programs/index.ts';
import { effectOf } from '../../../src/sources/agents/screen/dialog.ts';
import { inspectScreen, readScreen } from '../../../src/sources/agents/screen/read-screen.ts';

const AIDER = {
  name: 'aider',
  working: ['^Waiting for'],
  idle: ['^>$(?!\\n)'],
  failed: ['^Error:.*\\n>$'],
  asking: ['^Name\\?$(?!\\n)'],
};
const PROGRAMS = knownPrograms({ tmux: { enabled: true, programs: [AIDER, { name: 'claude', commands: ['cc'] }] } });
const programNamed = (name) => PROGRAMS.find((program) => program.name === name) ?? null;

function captured(name, change = (text) => text) {
  const text = readFileSync(new URL(`../../fixtures/screens/${name}.ansi`, import.meta.url), 'utf8');
  const [title] = text.split('\n', 1);
  return readScreen(programNamed(name.split('-')[0]), paneContent(change(text.slice(title.length + 1)), title), null);
}
const shown = (screen, patterns = null, name = '') => readScreen(programNamed(name), paneContent(screen, ''), patterns);
const effects = ({ request }) => request.choices.map(({ effect }) => effect).join(' ');
const containing = (text) => expect.stringContaining(text);

describe('a known program', () => {
  test.each([
    ['claude-command', `${'─'.repeat(74)} pay ─`],
    ['claude-edit', `${'─'.repeat(60)} add-a-queue-to-it ─`],
    ['claude-question-last', `─ ${'long name '.repeat(7)}… ─`],
  ])('%s reads the same in a session with a name', (name, rule) => {
    expect(captured(name, (screen) => `${screen.trimEnd()}\n${rule}\n`)).toEqual(captured(name));
  });

  test.each([
    ['claude-command', 'command', 'Run touch one.txt', 'allow widen widen deny', false],
    ['claude-command-quoting-a-menu', 'command', "Run cat > t.txt <<'E' …", 'allow widen widen deny', false],
    ['claude-command-long', 'command', 'Run … echo line50 >> long.txt …', 'allow widen widen deny', true],
    ['claude-edit', 'edit', 'Create new.txt', 'allow widen deny', false],
    ['claude-edit-long', 'edit', 'Create big.txt', 'allow widen deny', true],
    ['claude-plan', 'plan', 'Plan: Add a queue', 'widen allow deny', true],
    ['claude-question-last', 'question', 'Which log format?', 'other other other', false],
    ['claude-review', 'question', 'Submit the answers?', 'other other', false],
    ['codex-command', 'command', 'Run touch two.txt', 'allow widen deny', false],
    ['codex-command-quoting-a-menu', 'command', "Run cat > t.txt <<'E' …", 'allow deny', false],
    ['codex-command-wide', 'command', containing('Run touch some-file-0.txt'), 'allow widen deny', false],
    ['codex-command-long', 'command', 'Run echo line0 >> long.txt …', 'allow deny', true],
    ['codex-edit', 'edit', 'Edit new.txt', 'allow widen deny', false],
    ['codex-edit-long', 'edit', 'Edit big.txt', 'allow widen deny', true],
    ['codex-plan', 'plan', 'Plan: Add a queue', 'allow widen deny', false],
    ['codex-question', 'question', 'Which queue shall we use?', 'other other other', false],
    ['gemini-command', 'command', 'Run touch one.txt', 'allow widen deny', false],
    ['gemini-command-quoting-a-menu', 'command', "Run cat > t.txt <<'E' …", 'allow widen deny', false],
    ['gemini-edit-long', 'edit', 'Edit big.txt', 'allow widen other deny', true],
    ['gemini-question', 'question', 'Which queue shall we use?', 'other other', false],
    ['gemini-question-in-words', 'question', 'What name?', '', false],
    ['gemini-checkboxes', 'question', 'Which checks should run?', 'other other other', true],
    ['gemini-checkboxes-scrolled', 'question', 'Which checks should run?', '', true],
    ['gemini-review', 'question', 'Submit the answers?', 'other other', false],
    ['gemini-limit', 'limit', 'Usage limit reached for all Pro models.', 'other other', false],
  ])('%s asks', (name, type, summary, expected, partial) => {
    const reading = captured(name);

    expect(reading).toMatchObject({ state: 'asking', request: { type, summary } });
    expect([effects(reading), reading.request.partial ?? false]).toEqual([expected, partial]);
  });

  test.each([
    ...[
      'claude-new',
      'codex-new',
      'codex-new-shaded',
      'gemini-new',
      'gemini-new-shaded',
      'claude-interrupted',
      'codex-interrupted',
    ].map((name) => [name, { state: 'idle', input: 'empty', lastWords: null }]),
    ...['claude', 'codex', 'gemini'].flatMap((program) => [
      [
        `${program}-reply`,
        { state: 'idle', lastWords: expect.stringMatching(/^I changed two files\.[\s\S]*instead of that\?$/) },
      ],
      [`${program}-printed-menu`, { state: 'idle', input: 'empty', lastWords: containing('API Error: nothing') }],
      [`${program}-working`, { state: 'working', input: 'empty' }],
      [
        `${program}-error`,
        { state: 'failed', input: 'empty', reason: expect.stringMatching(/^(API Error: 400 )?The request is bad$/) },
      ],
      [`${program}-shell-mode`, { input: 'typed' }],
    ]),
    ['claude-reply-long', { state: 'idle', lastWords: expect.stringMatching(/Paragraph 49$/) }],
    ['codex-reply-long', { state: 'idle', lastWords: expect.stringMatching(/^Paragraph[\s\S]*49$/) }],
    ['claude-streaming', { state: 'working' }],
    ['claude-retrying', { state: 'working' }],
    ['claude-working-queued', { state: 'working', input: 'empty' }],
    ['claude-working-typed', { state: 'working', input: 'typed' }],
    ['claude-pasted', { state: 'idle', input: 'typed' }],
    ['gemini-typed', { state: 'idle', input: 'typed' }],
    ['claude-no-credit', { state: 'limited', input: 'empty', reason: containing('Credit balance') }],
    ['codex-limit', { state: 'limited', reason: containing('usage limit') }],
  ])('%s has its true state', (name, expected) => {
    expect(captured(name)).toMatchObject(expected);
  });

  test.each([
    ['claude-command', 'claude-command-amending'],
    ['claude-command', 'claude-command-amended'],
    ['claude-plan', 'claude-plan-with-feedback'],
    ['claude-question-in-field', 'claude-question-typed'],
    ['claude-checkboxes', 'claude-checkboxes-ticked'],
    ['codex-question', 'codex-question-typed'],
  ])('%s is the same request as %s', (first, second) => {
    expect(captured(second).request).toEqual(captured(first).request);
  });

  test('a request behind a draft is the same request, and says why it takes no answer', () => {
    const blocked = expect.stringContaining('holds a draft');

    expect(captured('claude-command-behind-a-draft').request).toEqual({
      ...captured('claude-command').request,
      blocked,
    });
  });

  test.each(['claude-command-cut', 'claude-edit-cut', 'codex-edit-cut', 'gemini-command-cut'])(
    "%s: the program's own cut makes a request partial",
    (name) => {
      expect(captured(name).request.text).not.toContain('touch hidden');
      expect(captured(name).request.partial).toBe(true);
    },
  );

  test.each(['gemini-command-hidden', 'gemini-command-end-only'])(
    "%s: a note about hidden lines that is drawn over the frame's top makes a request partial",
    (name) => {
      expect(captured(name).request).toMatchObject({ partial: true, text: containing('hidden (Ctrl+O)') });
      expect(captured(name).request.summary).not.toMatch(/^Run three/);
    },
  );

  test("a teammate's request in its lead's pane names the teammate", () => {
    const { request } = captured('claude-command', (text) =>
      text.replace('Bash command', '$& · from the pruner agent'),
    );

    expect(request.summary).toBe('Run touch one.txt (for pruner)');
  });

  test('the later questions of a set are named, and are no part of what can be answered', () => {
    const { text, questions } = captured('gemini-question').request;

    expect(text).toContain('Still to come: Logs');
    expect(questions).toMatchObject([
      {
        choices: [{ label: 'Memory', description: 'About Memory' }, { label: 'Disk' }],
        multiple: false,
        freeText: true,
      },
    ]);
  });

  test.each(['claude-command', 'gemini-command'])(
    '%s, left on the screen by a program that ended, is not answerable',
    (name) => {
      expect(captured(name, (text) => `${text.trimEnd()}\nBye\nbash-5.2$ `).request?.choices ?? []).toEqual([]);
    },
  );

  test('a title that asks is believed, though the screen is not understood', () => {
    expect(captured('codex-command', () => 'Something new')).toMatchObject({
      rule: 'asking-title',
      request: { choices: [] },
    });
    expect(captured('claude-command', () => 'Something new').state).toBe('unknown');
  });
});

describe('an unknown program', () => {
  const MENU =
    '────────────────────\n Bash command\n   rm -r build\n Do you want to proceed?\n ❯ 1. Yes\n   2. No, and say why (esc)';

  test.each([
    [MENU, 'allow deny'],
    [`${MENU}\n\n Esc to cancel · Tab to amend`, 'allow deny'],
    [`${MENU}\nEsc to cancel\n☐ Write tests\n~/shop main 41% used`, 'allow deny'],
    [`${MENU}\nctrl-g to edit in Vim ·\n~/plans/x.md`, 'allow deny'],
    [`${MENU}\nRemoved\nWould you like to push?\n› 1. No\n  2. Yes\nPress enter to confirm`, 'deny allow'],
    [
      '╭──────────╮\n│ Run it? │\n│ ● 1. Allow once │\n│   2. Allow till noon │\n│   3. Deny │\n╰──────────╯',
      'allow widen deny',
    ],
    [
      'Do you want it?\n❯ 1. Yes\n  2. Yes, and never ask in\n     /a/long/path\n  3. No, and say\n     why',
      'allow widen deny',
    ],
    ['Go on?\n❯ 1. Yes\n     Always, from now on\n  2. No', 'widen deny'],
    ['Which?\n› 1. Red  Warm\n  2. Blue  Cool\n\ntab to add notes\nctrl + n next | esc to interrupt', 'other other'],
    ['Do you want it?\n1. Yes\n2. No', 'allow deny'],
    ['? Pick a colour\n❯ Red\n  Blue', 'other other'],
    ['Building\nOverwrite it? (yes/no) \n\n', 'allow deny'],
    ['Delete it? [y/N]', 'allow deny'],
  ])('%j asks', (screen, expected) => {
    expect(effects(shown(screen))).toBe(expected);
  });

  test.each([
    'Overwrite it? [y/N] y\nWritten',
    `${MENU}\nRunning`,
    `${MENU}\n✻ Working (esc to interrupt)`,
    `${MENU}\nEsc to cancel\n✻ Working (esc to interrupt)`,
    `${MENU}\nEsc to cancel\n────────\n> \n────────`,
    'Do you want tests? I added some.',
    'The steps:\n1. Build\n2. Test',
    '❯ ls\n  a.txt\n  b.txt',
    '',
  ])('%j does not ask', (screen) => {
    expect(shown(screen).state).toBe('unknown');
  });

  test('a request is the same while its cursor, its hints and a spinner move, and shows what it would run', () => {
    const moved = MENU.replace('❯ 1', '  1').replace('  2', '❯ 2');
    const { request } = shown(`✻ 3s\n${MENU}\nEsc to cancel\n3s`);

    expect(shown(`✽ 4s\n${moved}\nEsc to cancel · Tab to amend\n4s`).request).toEqual(request);
    expect(request.text).toContain('rm -r build');
  });

  test("the user's patterns replace the built-in ones", () => {
    const states = ['Done\nContinue?', 'Continue?\nDone', MENU].map(
      (screen) => shown(screen, ['^continue\\?$(?!\\n)']).state,
    );

    expect(states).toEqual(['asking', 'unknown', 'unknown']);
  });
});

test.each([
  ['Waiting for the model', { state: 'working', input: 'absent' }],
  ['Done\n>', { state: 'idle', input: 'empty' }],
  ['Error: no key\n>', { state: 'failed', input: 'empty' }],
  ['Name?', { state: 'asking', request: { questions: [{ freeText: true }] } }],
  ['Add it? [y/N]', { state: 'asking' }],
  ['> half typed', { state: 'unknown' }],
])('a program from the config reads %j by its patterns', (screen, expected) => {
  expect(shown(screen, null, 'aider')).toMatchObject(expected);
});

test.each([
  ['Yes', 'allow'],
  ['Yes, just this once', 'allow'],
  ['Yes, and something new', 'widen'],
  ['Allow all', 'widen'],
  ["Don't ask again", 'other'],
  ['No, and never ask again', 'other'],
  ['No', 'deny'],
  ['Notify me', 'other'],
  ['No-op build', 'other'],
])('the choice %j has the effect %s', (label, effect) => {
  expect(effectOf(label)).toBe(effect);
});

test.each([
  ['claude --resume', 'claude'],
  ['/home/ada/.local/share/claude/versions/2.1.358', 'claude'],
  ['node /usr/lib/node_modules/@anthropic-ai/claude-code/cli.js', 'claude'],
  ['cc', 'claude'],
  ['node /usr/lib/node_modules/@openai/codex/bin/codex.js', 'codex'],
  ['/usr/bin/node --max-old-space-size=4096 -r preload /usr/bin/gemini', 'gemini'],
  ['python3.12 -m aider', 'aider'],
  ['vim claude', undefined],
  ['node server.js codex', undefined],
  ['bash -c claude', undefined],
])('the process %j is %s', (command, name) => {
  expect(programOfProcess(command.split(' '), PROGRAMS)?.name).toBe(name);
});

describe('other layouts and waits', () => {
  test.each([
    ['gemini-nocolor-reply', { state: 'idle', input: 'empty', lastWords: 'All planed.' }],
    ['gemini-nocolor-typed', { state: 'idle', input: 'typed' }],
    ['gemini-minimal-reply', { state: 'idle', input: 'empty', lastWords: 'All planed.' }],
    ['gemini-minimal-typed', { state: 'idle', input: 'typed' }],
    ['gemini-minimal-working', { state: 'working', input: 'empty' }],
    ['gemini-minimal-nocolor', { state: 'idle', input: 'empty', lastWords: null }],
    ['gemini-vim-new', { state: 'idle', input: 'empty' }],
    ['gemini-reader-reply', { state: 'idle', input: 'empty', lastWords: 'All planed.' }],
    ['gemini-reader-typed', { state: 'idle', input: 'typed' }],
    [
      'gemini-reader-command',
      { state: 'asking', request: { summary: 'Run touch one', partial: true, choices: { length: 3 } } },
    ],
    ['codex-working-untitled', { state: 'working' }],
    [
      'claude-start-mcp',
      { state: 'asking', request: { text: containing('2 new MCP servers'), blocked: expect.any(String) } },
    ],
  ])('%s', (name, expected) => expect(captured(name)).toMatchObject(expected));

  test.each(['gemini-nocolor-reply', 'gemini-minimal-reply', 'gemini-reader-reply', 'claude-start-mcp'])(
    '%s with a shell under it is not the program',
    (name) => expect(captured(name, (screen) => `${screen.trimEnd()}\nada@box:~$ `).state).toBe('unknown'),
  );

  test.each([
    ['claude', '2s', 4, false],
    ['claude', '32s', 7, true],
    ['claude', '9m 58s', 1, true],
    ['gemini', '7s', 3, false],
    ['gemini', '30s', 8, true],
  ])('%s retries a rate limit in %s, at attempt %i: long is %s', (program, wait, attempt, isLong) => {
    const change = (screen) => screen.replace(/(?<=etrying in )\d+s/, wait).replace(/(?<=ttempt )\d+/, attempt);

    expect(captured(`${program}-retrying-limit`, change)).toMatchObject({ state: 'working', limit: { isLong } });
  });
});

test.each([
  ['claude agents', { isNoAgent: true }],
  ['claude -n agents', { isNoAgent: false }],
  ['claude -- update -p', { isNoAgent: false, isOneShot: false }],
  ['claude -p hello', { isOneShot: true }],
  ['claude attach 825ba58f', { attachesTo: '825ba58f' }],
  ['/nix/store/x/bin/.claude-wrapped', { isNoAgent: false }],
  ['node /bin/codex -c a=b exec hello', { isOneShot: true }],
  ['codex -p work -C ../tree', { isOneShot: false, folder: '../tree' }],
  ['codex resume --cd=/tree', { folder: '/tree' }],
  ['node /bin/gemini -p hello', { isOneShot: true }],
  ['node /bin/gemini -i mcp', { isOneShot: false, isNoAgent: false }],
])('what the arguments of "%s" say', (command, expected) =>
  expect(invocationOf(command.split(' '), PROGRAMS).invocation).toMatchObject(expected),
);

test.each([
  ['gemini-vim-new', (screen) => screen.replace(/(?<=> )\S+ \S+ Press 'Esc' for NORMAL mode\./, 'oil it'), 'oil it'],
  ['claude-new', (screen) => screen.replace(/─{80}/, ` ${'long name '.repeat(7)}… ─`), ''],
])('the box of %s is found with its own text alone', (name, change, text) => {
  const styled = change(readFileSync(new URL(`../../fixtures/screens/${name}.ansi`, import.meta.url), 'utf8'));

  expect(inspectScreen(programNamed(name.split('-')[0]), paneContent(styled, ''), null).box?.text).toBe(text);
});
