/** How an agent's state follows from what its program says and what its screen shows. */
import { expect, test } from 'vitest';
import { isInteractiveShell } from '../../../src/programs/pane-processes.ts';
import { gatherSightings } from '../../../src/sources/agents/finding/sightings.ts';
import { parseAnswers } from '../../../src/sources/agents/sending/choices.ts';
import { decideStatus } from '../../../src/sources/agents/status.ts';

const request = (summary) => ({ type: 'command', summary, text: summary, choices: [] });
const asking = (summary) => ({ state: 'asking', request: summary && request(summary) });
const idle = { state: 'idle', hasFinishedTurn: true, lastWords: null };

test.each([
  [
    'a working program is believed over a menu that it printed',
    [{ state: 'working' }],
    asking('a'),
    { state: 'working' },
  ],
  ['a record that says waiting takes its request from the screen', [asking(null)], asking('a'), asking('a')],
  [
    'a record that says waiting stands when the screen is not understood',
    [asking(null)],
    { state: 'unknown' },
    asking(null),
  ],
  ['an exact request beats the screen', [asking(null), asking('exact')], asking('cut'), asking('exact')],
  [
    'an error on the screen beats an idle record',
    [idle],
    { state: 'failed', reason: '500' },
    { state: 'failed', reason: '500' },
  ],
  ['last words come from the screen', [idle], { state: 'idle', lastWords: 'Done.' }, { ...idle, lastWords: 'Done.' }],
  ['with no evidence the state is unknown', [], null, { state: 'unknown' }],
])('%s', (_, reports, screen, status) => expect(decideStatus(reports, screen).status).toEqual(status));

const aCodexPane = (key, screen) => ({
  key,
  folder: '/shop',
  running: { program: { name: 'codex' }, pid: 1 },
  processes: [],
  screen,
});
const aThread = (session, state) => ({ program: 'codex', session, pid: null, folder: '/shop', ...state });
const threadsOfPanes = (panes, threads) =>
  gatherSightings(panes, threads).map(({ pane, reports }) => [pane?.key, ...reports.map(({ session }) => session)]);

test("a daemon's thread is a pane's only if that pane alone shows its request", () => {
  const [one, two] = [aCodexPane('one', idle), aCodexPane('two', asking('npm test'))];

  expect(threadsOfPanes([one, two], [aThread('t', asking('npm test'))])).toEqual([['one'], ['two', 't']]);
  expect(threadsOfPanes([two], [aThread('t', asking('rm -r build'))])).toEqual([['two']]);
  expect(threadsOfPanes([two, { ...two, key: 'twin' }], [aThread('t', asking('npm test'))])).toEqual([
    ['two'],
    ['twin'],
  ]);
  expect(threadsOfPanes([], [aThread('t', asking('npm test')), aThread('closed', idle)])).toEqual([[undefined, 't']]);
});

const choices = ['SQLite', 'Postgres'].map((label) => ({ label, effect: 'other' }));
const question = (more) => ({ text: 'Which?', choices, multiple: false, freeText: false, ...more });
const answersTo = (questions, ...words) => {
  const parsed = parseAnswers({ ...request('Which?'), type: 'question', choices, questions }, words);
  return parsed.answers ?? (parsed.refusal && 'refused');
};

test('an answer is a number, a label, several of them, or free text where the question takes it', () => {
  expect(answersTo([question(), question()], '2', 'sqlite')).toEqual([{ choices: [1] }, { choices: [0] }]);
  expect(answersTo([question({ multiple: true })], '1, Postgres')).toEqual([{ choices: [0, 1] }]);
  expect(answersTo([question({ freeText: true })], 'MariaDB')).toEqual([{ text: 'MariaDB' }]);
  expect(answersTo([question()], 'MariaDB')).toBe('refused');
  expect(answersTo([question({ freeText: true })], '7')).toBe('refused');
  expect(answersTo([question({ freeText: true })], 'use', 'MariaDB')).toBe('refused');
});

test.each([
  ['-bash', true],
  ['/bin/zsh -l', true],
  ['bash --rcfile my.rc -i', true],
  ['sh -c sleep', false],
  ['bash -lc sleep', false],
  ['bash deploy.sh', false],
  ['python3', false],
])('whether "%s" takes commands from its terminal: %s', (command, expected) =>
  expect(isInteractiveShell({ argv: command.split(' ') })).toBe(expected),
);
