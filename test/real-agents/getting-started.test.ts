/** Follows docs/getting-started.md with real agents. Each command of the page is run, and must print what it shows. */
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { eventually, ROOT } from '../support/scratch.ts';
import { aMachine as anSshHost } from '../support/sshd.ts';
import { aMachine, run, say } from './support/index.ts';
import { withPrograms } from './support/start-commands.ts';

const readPage = (name) => readFileSync(join(ROOT, 'docs', name), 'utf8');

const commandsOfPage = () =>
  [...readPage('getting-started.md').matchAll(/```console\n(.*?)```/gs)]
    .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
    .map((text) => ({ line: text.slice(0, text.indexOf('\n')), shown: text.slice(text.indexOf('\n') + 1) }));

/** Leaves out what differs from run to run: the endings of ids, ages, the version, and the widths of columns. */
const comparable = (text) =>
  text
    .replace(/\d\d:\d\d:\d\d|\d{8}-\d{6}/g, 'TIME')
    .replace(/-(?:[\da-f]{4}|[\da-f]{8})\b/g, '-ID')
    .replace(/ (?:now|\dm) /g, ' AGE ')
    .replace(/^\d+\.\d+\.\d+$/m, 'VERSION')
    // A quick agent has already finished when swarmtop looks again.
    .replace(/,? and the agent is (?:working|ready for a prompt)\./, '.')
    // Codex goes by its first prompt until the model has given the thread a title.
    .replace('Scripted work (api)', 'Tidy up (api)')
    .replace(/ +/g, ' ')
    .trim();

function aReader(scratch) {
  const commands = commandsOfPage();
  // A request's REF is copied from the listing before it, as a reader would.
  const REF = /\S+@prompt-\w+/;
  let listed = '';
  return {
    commands,
    /** Starts the page's next command, which goes on running. What the page shows of it ends in `...`. */
    async begins() {
      const { line, shown } = commands.shift();
      const started = scratch.start(line.split(' ').slice(1));
      const printed = () => comparable(started.seen.stdout.replaceAll(scratch.base, '/home/ada'));
      await eventually(printed).toContain(comparable(shown.replace(/\.\.\.\n$/, '')));
      return started;
    },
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

test('a newcomer answers an agent, runs a team of two, and then a second machine', async () => {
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
  await eventually(() => scratch.json('inbox', 'list')).toMatchObject([{ answers: [{ text: 'Done.' }] }]);
  await scratch.json('inbox', 'dismiss', (await scratch.json('inbox', 'list'))[0].ref);
  machine.tmux.run('kill-pane', '-t', claude.pane.id);

  scratch.write('../home/.gitconfig', '[user]\nname = Test\nemail = test@example.com\n');
  const { models } = await withPrograms(scratch, 'claude');
  models.claude.follows((told) => {
    if (/wrote-\d/.test(told)) return say('RESULT: done');
    if (told.includes('That is your task, 02')) return run('touch page.js; echo wrote-$((1))');
    const hasKey = told.includes('Use the key in .env.test');
    return hasKey ? run('touch api.js; echo wrote-$((1))') : say('RESULT: failed the payment key was refused');
  });
  await reader.follows(4);
  const runner = await reader.begins();
  const ownerAllowsUntil = (wanted) =>
    expect
      .poll(
        async () => {
          const { inbox } = await scratch.json('status');
          for (const { kind, ref } of inbox) if (kind === 'prompt') await scratch.run('inbox', 'allow', ref, '--yes');
          return inbox.map(({ kind }) => kind);
        },
        { timeout: 300_000, interval: 500 },
      )
      .toEqual([wanted]);
  await ownerAllowsUntil('failed');
  await reader.follows(2);
  await ownerAllowsUntil('review');
  await reader.follows(1);
  expect([(await runner.ended).code, scratch.has('api.js'), scratch.has('page.js')]).toEqual([0, true, true]);

  const host = await anSshHost(scratch, 'build-box');
  const codex = await aMachine({ scratch: host.scratch }).start('codex', { project: 'api' });
  await codex.prompt('Tidy up', run('rm -r logs'));
  await codex.asksToRun();
  await reader.follows(3);
  await codex.model.receives('Keep the old logs');
  expect(reader.commands).toEqual([]);
});
