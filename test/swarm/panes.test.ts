/** The rules for panes. test/terminal has the same against real tmux. */
import { expect, test } from 'vitest';
import { newAgent } from '../../src/model/records.ts';
import { matchPanes } from '../../src/swarm/panes/match-panes.ts';
import { compilePatterns, findPrompt } from '../../src/swarm/panes/prompts.ts';

const aPane = (id, fields) => ({
  id,
  title: '',
  folder: '/',
  command: 'node',
  claim: '',
  serverStartedAt: 0,
  ...fields,
});

function matched(agents, panes) {
  const view = { source: { id: 's', path: '/shop' }, agents: agents.map((agent) => newAgent('s', agent)) };
  return Object.fromEntries([...matchPanes([view], panes)].map(([ref, { pane }]) => [ref, pane.id]));
}

test.each([
  ['the option beats a title', [{ id: 'a' }], [{ title: 'a' }, { claim: 'a' }], { 's:a': '%1' }],
  ["another source's option is not ours", [{ id: 'a' }], [{ claim: 'other:a', title: 'a' }], {}],
  [
    'of two titles, the one in the project',
    [{ id: 'a' }],
    [{ title: 'a' }, { title: 'a', folder: '/shop/src' }],
    { 's:a': '%1' },
  ],
  ['two titles and no way to tell', [{ id: 'a' }], [{ title: 'a' }, { title: 'a' }], {}],
  ['a recorded id in the right folder', [{ id: 'a', pane: '%0', folder: '/w' }], [{ folder: '/w' }], { 's:a': '%0' }],
  ['a recorded id elsewhere', [{ id: 'a', pane: '%0', folder: '/w' }], [{ folder: '/x' }], {}],
  [
    'an id recorded before this server started',
    [{ id: 'a', pane: '%0', folder: '/w', lastSeen: '2026-01-01T00:00:00Z' }],
    [{ folder: '/w', serverStartedAt: Date.parse('2026-01-02') }],
    {},
  ],
  [
    'a program in its folder, not the shell',
    [{ id: 'a', folder: '/w' }],
    [{ folder: '/w', command: 'zsh' }, { folder: '/w' }],
    { 's:a': '%1' },
  ],
  [
    'two agents in one folder',
    [
      { id: 'a', folder: '/w' },
      { id: 'b', folder: '/w' },
    ],
    [{ folder: '/w' }],
    {},
  ],
  ['another swarmtop', [{ id: 'a', folder: '/w' }], [{ folder: '/w', command: 'swarmtop' }], {}],
])('matching: %s', (_, agents, panes, expected) => {
  expect(
    matched(
      agents,
      panes.map((fields, index) => aPane(`%${index}`, fields)),
    ),
  ).toEqual(expected);
});

const MENU = `────────────────────
 Bash command
   rm -r build
 Do you want to proceed?
 ❯ 1. Yes
   2. No, and say what to do instead (esc)`;
const promptIn = (screen, patterns = null) => findPrompt(screen, compilePatterns(patterns));

test.each([
  [MENU, 'Do you want to proceed?'],
  ['╭──────────╮\n│ Allow this command? │\n│ ❯ 1. Allow │\n│   2. Deny │\n╰──────────╯', 'Allow this command?'],
  ['Which database?\n❯ 1. SQLite\n  2. Postgres\nEnter to select · Esc to cancel', 'Which database?'],
  ['Building\nOverwrite it? (yes/no) \n\n', 'Overwrite it? (yes/no)'],
  ['Overwrite it? [y/N] y\nWritten', undefined],
  [`${MENU}\nRunning`, undefined],
  [`${MENU}\n  ⎿ Removed build\n✻ Working (esc to interrupt)`, undefined],
  [`${MENU}\n\n Esc to cancel · Tab to amend`, 'Do you want to proceed?'],
  [
    'Do you want it?\n❯ 1. Yes\n  2. Yes, and never ask in\n     /a/long/path\n  3. No, and say\n     why',
    'Do you want it?',
  ],
  [`${MENU}\nRemoved\nWould you like to push?\n› 1. Yes\n  2. No\nPress enter to confirm`, 'Would you like to push?'],
  [`${MENU}\nEsc to cancel\n☐ Write tests\n~/shop main 41% used`, 'Do you want to proceed?'],
  [`${MENU}\nctrl-g to edit in Vim ·\n~/plans/x.md`, 'Do you want to proceed?'],
  [`${MENU}\nEsc to cancel\n✻ Working (esc to interrupt)`, undefined],
  ['Do you want tests? I added some.', undefined],
])('the question in %j is %s', (screen, question) => {
  expect(promptIn(screen)?.question).toBe(question);
});

test('a prompt is the same while its cursor and the spinner above it move, and shows what it would run', () => {
  const moved = MENU.replace('❯ 1', '  1').replace('  2', '❯ 2');

  expect(promptIn(`✻ 3s\n${MENU}`)).toEqual(promptIn(`✽ 4s\n${moved}`));
  expect(promptIn(`${MENU}\nEsc to cancel`)).toEqual(promptIn(`${moved}\nEsc to cancel · Tab to amend`));
  expect(promptIn(`${MENU}\nEsc to cancel\n3s`)).toEqual(promptIn(`${MENU}\nEsc to cancel\n4s`));
  expect(promptIn(MENU).text).toContain('rm -r build');
});

test("the user's patterns replace the built-in ones", () => {
  const own = ['^continue\\?$(?!\\n)'];

  expect(['Done\nContinue?', 'Continue?\nDone', MENU].map((screen) => promptIn(screen, own)?.question)).toEqual([
    'Continue?',
    undefined,
    undefined,
  ]);
});
