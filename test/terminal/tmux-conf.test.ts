/** The lines that the docs give for ~/.tmux.conf, in real tmux, with a real client. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inTerminal } from '../support/dashboard.ts';
import { mediatorFiles, SHOP_TASKS, taskFile, taskPath } from '../support/mediator-files.ts';
import { aScratch, eventually, ROOT } from '../support/scratch.ts';
import { aTmux } from '../support/tmux.ts';

const [, CONF] = readFileSync(join(ROOT, 'docs/tmux-and-ssh.md'), 'utf8').match(/```tmux\n(.*?)```/s);
const PROJECT = "ada's $shop";

async function atWork() {
  const tasks = { ...SHOP_TASKS, '02-payment-api': { status: 'in_progress' } };
  const files = Object.entries(mediatorFiles(tasks)).map(([path, text]) => [join(PROJECT, path), text]);
  const scratch = aScratch({ ...Object.fromEntries(files), 'tmux.conf': CONF });
  const tmux = aTmux(scratch);
  tmux.run('source-file', scratch.path('tmux.conf'));
  tmux.run('select-window', '-t', tmux.open('exec cat', { cwd: scratch.path(PROJECT) }).id);
  const client = await tmux.attach({ columns: 140, rows: 40 });
  await client.shows('nothing needs you');
  return { scratch, tmux, client };
}

test("a jump from the popup closes it on the agent's pane", async () => {
  const { tmux, client } = await atWork();
  const pane = tmux.open("echo backend at work; printf 'Deploy? [y/N] '; exec cat", { agent: 'backend' });

  await client.shows('needs you: prompt backend');
  client.press('M-s');
  await client.shows("Jump to the agent's pane");
  client.press('J');

  await client.hides('Inbox');
  await client.shows('backend at work');
  expect(pane.format('#{window_active}')).toBe('1');
});

test('a jump moves the terminal that asked for it, and no other', async () => {
  const { scratch, tmux, client } = await atWork();
  tmux.run('new-session', '-d', '-s', 'work', 'cat');
  const pane = tmux.open("echo backend at work; printf 'Deploy? [y/N] '; exec cat", { agent: 'backend' });
  tmux.run('move-window', '-d', '-s', pane.id, '-t', 'work:');
  tmux.run('new-session', '-d', '-s', 'sofa', 'cat');
  const sofa = aTmux(scratch, { name: 'sofa' }).open('TMUX= exec tmux -u -L default attach -t sofa');
  const places = () => tmux.run('list-clients', '-F', '#{client_session} #{pane_id}').split('\n').sort();
  await eventually(places).toHaveLength(2);

  client.press('M-s');
  await client.shows(/Inbox.*backend.*Deploy\?.*Agents/s);
  sofa.type('typed later');
  await sofa.shows('typed later');
  client.press('J');

  await eventually(places).toEqual([expect.stringMatching(/^sofa /), `work ${pane.id}`]);
});

test("init leaves a framework's config alone, and adds to the user's file where its shell will not run the lines", async () => {
  const runsAsScript = (name, line) =>
    `# : <<'EOF'\n${line}\nrun 'cut -c3- ~/${name} | sh 2>>~/errors'\n# EOF\n# true\n`;
  const main = runsAsScript('.tmux.conf', 'source -q ~/.tmux.conf.local');
  const scratch = aScratch({
    '../home/.tmux.conf': main,
    '../home/.tmux.conf.local': runsAsScript('.tmux.conf.local', 'set -g mouse on'),
  });
  await scratch.json('init', 'tmux', '--yes');
  const tmux = aTmux(scratch);

  tmux.run('source-file', join(scratch.home, '.tmux.conf'));

  expect([scratch.read('../home/.tmux.conf'), scratch.read('../home/errors')]).toEqual([main, '']);
  expect(tmux.run('list-keys', '-T', 'root')).toContain('swarmtop');
});

test("a new item's bell and desktop notice get out of tmux to the terminal", async () => {
  const { scratch, tmux } = await atWork();
  const dashboard = tmux.open('exec swarmtop', { cwd: scratch.path(PROJECT) });
  tmux.run('select-window', '-t', dashboard.id);
  const terminal = inTerminal(scratch, 'tmux', ['-u', '-S', tmux.socket, 'attach']);
  let bells = 0;
  terminal.terminal.onBell(() => bells++);
  await terminal.shows('Inbox');

  scratch.write(join(PROJECT, taskPath('07-late')), taskFile('07-late', { status: 'failed' }));

  await eventually(() => terminal.output).toContain('\x1b]9;swarmtop: failed: Task 07-late\x07');
  await eventually(() => bells).toBe(1);
  await eventually(() => dashboard.format('#{pane_title}')).toBe('(1) swarmtop: failed: Task 07-late');
});
