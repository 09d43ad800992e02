/** Follows docs/getting-started.md with real agents. Each command of the page is run, and must print what it shows. */
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { eventually, ROOT } from '../support/scratch.ts';
import { aMachine as anSshHost } from '../support/sshd.ts';
import { aMachine, run, say } from './support/index.ts';

const readPage = (name) => readFileSync(join(ROOT, 'docs', name), 'utf8');

const commandsOfPage = () =>
  [...readPage('getting-started.md').matchAll(/```console\n(.*?)```/gs)]
    .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
    .map((text) => ({ line: text.slice(0, text.indexOf('\n')), shown: text.slice(text.indexOf('\n') + 1) }));

/** Leaves out what differs from run to run: the endings of ids, ages, the version, and the widths of columns. */
const comparable = (text) =>
  text
    .replace(/-(?:[\da-f]{4}|[\da-f]{8})\b/g, '-ID')
    .replace(/ (?:now|\dm) /g, ' AGE ')
    .replace(/^\d+\.\d+\.\d+$/m, 'VERSION')
    // A quick agent has already finished when swarmtop looks again.
    .replace(/ is (?:working|ready for a prompt)\./, ' is STATE.')
    .replace(/ +/g, ' ')
    .trim();

function aReader(scratch) {
  const commands = commandsOfPage();
  // A request's REF is copied from the listing before it, as a reader would.
  const REF = /\S+@prompt-\w+/;
  let listed = '';
  return {
    commands,
    /** Runs the page's next commands. In what the page shows, a first line of `...` stands for any output. */
    async follows(count = 1) {
      for (const { line, shown } of commands.splice(0, count)) {
        const { stdout } = await promisify(execFile)('sh', ['-c', line.replace(REF, listed)], {
          cwd: scratch.dir,
          env: scratch.env,
        });
        listed = REF.exec(stdout)?.[0] ?? listed;
        const printed = comparable(stdout.replaceAll(scratch.base, '/home/ada'));
        const expected = comparable(shown.replace(/^\.\.\.\n/, ''));
        expect(shown.startsWith('...') ? printed.slice(-expected.length) : printed, line).toBe(expected);
      }
    },
  };
}

test('a newcomer answers an agent, adds a team of two, and then a second machine', async () => {
  const machine = aMachine();
  const { scratch } = machine;
  const reader = aReader(scratch);
  const inboxHolds = (...kinds) =>
    eventually(async () => (await scratch.json('status')).inbox.map(({ kind }) => kind)).toEqual(kinds);

  const claude = await machine.start('claude');
  scratch.write('migrate.sh', 'touch migrated');
  await claude.prompt('Set up the database', run('sh migrate.sh'), say('The database is ready.'));
  await claude.asksToRun();
  await reader.follows(2);
  await inboxHolds('finished');
  expect(claude.has('migrated')).toBe(true);
  await reader.follows(2);
  await claude.model.receives('Now add an index on orders');
  machine.tmux.run('kill-pane', '-t', claude.pane.id);

  await reader.follows(3);
  // The permission rules are those that the manual advises.
  scratch.write('.claude/settings.local.json', /```json\n(.*?)```/s.exec(readPage('init.md'))[1]);
  const [backend, frontend] = [await machine.start('claude'), await machine.start('claude')];
  const as = (name, ...lines) => lines.map((line) => run(`swarmtop ${line} --as ${name}`));
  const escalate = 'escalate 01 --reason max_attempts --error "The payment key was refused" --wait --json';
  await backend.prompt(
    'You are the worker backend.',
    ...as('backend', 'agent link backend', 'task claim 01', escalate, 'task claim 01', 'task complete 01'),
  );
  await inboxHolds('failed');
  await reader.follows(2);
  await backend.model.receives('Use the key in .env.test');
  await inboxHolds('finished');
  await frontend.prompt('You are the worker frontend.', ...as('frontend', 'task claim 02', 'task complete 02'));
  await eventually(async () => (await scratch.json('status')).tasks).toMatchObject([
    { status: 'done' },
    { status: 'done' },
  ]);
  for (const { pane } of [backend, frontend]) machine.tmux.run('kill-pane', '-t', pane.id);

  const host = await anSshHost(scratch, 'build-box');
  const codex = await aMachine({ scratch: host.scratch }).start('codex', { project: 'api' });
  await codex.prompt('Tidy up', run('rm -r logs'));
  await codex.asksToRun();
  await reader.follows(3);
  await codex.model.receives('Keep the old logs');
  expect(reader.commands).toEqual([]);
});
