/** What each version of tmux is given. The usages are those that the real servers print. */
import { expect, test } from 'vitest';
import { TmuxPane } from '../../src/programs/tmux/tmux-pane.ts';
import { TmuxServer } from '../../src/programs/tmux/tmux-server.ts';

const commandsOf = (flags) =>
  `capture-pane (capturep) [-aCeJNpPq] [-S start-line]\npaste-buffer (pasteb) [${flags}] [-s separator] [-b buffer-name] [-t target-pane]\nrefresh-client (refresh) [-cDlLRSU]\n`;

test.each([
  ['3.3a and 3.6a', '-dpr', 'paste-buffer -d -r -b'],
  ['3.7', '-dprS', 'paste-buffer -d -r -S -b'],
])('tmux %s is asked once what it takes, and pastes control characters as they are', async (_, flags, paste) => {
  const calls = [];
  const run = async (_tmux, args, { input }) => {
    calls.push({ last: args.at(-1), input });
    return { ending: 'exited', code: 0, stdout: args.includes('list-commands') ? commandsOf(flags) : '', stderr: '' };
  };
  const pane = new TmuxPane(new TmuxServer('/socket', run), '%3');

  await pane.type('\x1b[200~go\x1b[201~');
  await pane.type('\r');

  expect(calls).toEqual([
    { last: 'list-commands' },
    { last: expect.stringContaining(paste), input: '\x1b[200~go\x1b[201~' },
    { last: expect.stringContaining(paste), input: '\r' },
  ]);
});
