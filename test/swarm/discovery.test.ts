import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { resolveRef } from '../../src/model/references.ts';
import { DEFAULT_SETTINGS } from '../../src/model/settings.ts';
import { createContext } from '../../src/swarm/context.ts';
import { Swarm } from '../../src/swarm/swarm.ts';
import { claudeFiles } from '../support/claude-files.ts';
import { aWholeSwarm } from '../support/every-system.ts';
import { shopFiles, taskPath } from '../support/mediator-files.ts';
import { aScratch } from '../support/scratch.ts';

const shopsIn = (...folders) =>
  Object.fromEntries(
    folders.flatMap((folder) => Object.entries(shopFiles()).map(([path, text]) => [`${folder}/${path}`, text])),
  );

async function idsFrom(scratch, { cwd = '.', folders = [], settings = {} } = {}) {
  const context = createContext(scratch.env, scratch.path(cwd), { ...DEFAULT_SETTINGS, ...settings });
  return (await Swarm.open(context, { folders, hosts: [] })).views.map(({ source }) => source.id);
}

test("with no --dir: the nearest project, the user's own sources and the config's folders", async () => {
  const scratch = aWholeSwarm().write('src/deep/file', '');
  const more = { ...claudeFiles({ under: '../home/.claude/' }), ...shopsIn('../home/work/depot') };
  for (const [path, text] of Object.entries(more)) scratch.write(path, text);
  const settings = { folders: ['~/work'] };

  expect(await idsFrom(scratch, { cwd: 'src/deep' })).toEqual(['mediator', 'pond', 'bbs', 'chat', 'claude']);
  expect(await idsFrom(scratch, { settings })).toEqual(expect.arrayContaining(['mediator-depot', 'mediator-shop']));
  expect(await idsFrom(scratch, { settings, folders: ['.'] })).toEqual(['mediator', 'bbs', 'chat']);
});

test('started in a folder that holds projects, it shows them', async () => {
  expect(await idsFrom(aScratch(shopsIn('east', 'west')))).toEqual(['mediator-east', 'mediator-west']);
});

test('the nearest project hides the one above it', async () => {
  const scratch = aScratch({ ...shopFiles(), ...shopsIn('inner') });

  const { stdout } = await scratch.start(['status', '--json'], { cwd: scratch.path('inner/.agent-team/tasks') }).ended;

  expect(JSON.parse(stdout).sources).toMatchObject([{ id: 'mediator', path: scratch.path('inner') }]);
});

test('--dir looks one folder down, once at each source, and not into worktrees or packages', async () => {
  const scratch = aScratch({ ...shopFiles(), ...shopsIn('depot', 'too/deep', 'node_modules', 'branch') });
  scratch.write('branch/.git', 'gitdir: ../.git/worktrees/branch\n');
  symlinkSync(scratch.path('depot'), scratch.path('alias'));

  expect(await idsFrom(scratch, { folders: ['.', 'depot'] })).toEqual(['mediator-shop', 'mediator-depot']);
});

test('sources of one name have ids that depend neither on their order nor on newcomers', async () => {
  const scratch = aScratch(shopsIn('a/app', 'b/app', 'c/app'));
  const two = await idsFrom(scratch, { folders: ['a', 'b'] });

  expect(two).toEqual([expect.stringMatching(/^mediator-app-\w{4}$/), expect.stringMatching(/^mediator-app-\w{4}$/)]);
  expect(two[0]).not.toBe(two[1]);
  expect((await idsFrom(scratch, { folders: ['c', 'b', 'a'] })).slice(0, 2)).toEqual(two);
});

test('an id that two sources have needs its source, given either way', async () => {
  const scratch = aScratch(shopsIn('east', 'west'));

  await expect(scratch.act('skip', '02')).rejects.toThrow('mediator-east:02-payment-api, mediator-west:02-payment-api');
  await scratch.act('skip', 'mediator-east:02');
  await scratch.act('retry', '02', {}, { source: 'mediator-west' });

  expect(scratch.read(`east/${taskPath('02-payment-api')}`)).toContain('status: skipped');
  expect(scratch.read(`west/${taskPath('02-payment-api')}`)).toContain('status: pending');
});

const NAMED = [
  'a:api',
  'a:api-docs',
  'a:Cart',
  'a:cart@tell',
  'a:db@stalled',
  'a:db-2',
  'loop:1',
  'loop:12',
  'loop:34',
].map((ref) => ({ ref, source: ref.split(':')[0] }));

test.each([
  ['api', 'a:api'],
  ['api-', 'a:api-docs'],
  ['a:api-d', 'a:api-docs'],
  ['cart', 'a:Cart'],
  ['db', 'a:db@stalled'],
  ['1', 'loop:1'],
  ['#12', 'loop:12'],
])('the reference %s is %s', (ref, found) => {
  expect(resolveRef(NAMED, ref, 'task').ref).toBe(found);
});

test.each(['ap', '3', '', 'a:', 'b:api'])('the reference "%s" names nothing for certain', (ref) => {
  expect(() => resolveRef(NAMED, ref, 'task')).toThrow(expect.objectContaining({ code: 'usage' }));
});

test.each([
  ['bbs list', 'bbs init'],
  ['chat show', 'chat init'],
  ['loop next', 'loop setup'],
])('with no source, "%s" names "%s"', async (command, maker) =>
  expect(await aScratch().run(...command.split(' '))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`swarmtop ${maker}`),
  }),
);

test('the longer ids of a source still work where its id is short', async () => {
  const scratch = aScratch(shopsIn('a/app', 'b/app'));
  const [longest] = await idsFrom(scratch, { folders: ['a', 'b'] });

  for (const id of ['mediator-app', longest]) {
    expect(await scratch.json('task', 'list', '--dir', 'a/app', '--source', id)).toHaveLength(6);
    expect(await scratch.json('task', 'show', `${id}:02`, '--dir', 'a/app')).toMatchObject({
      ref: 'mediator:02-payment-api',
    });
  }
  expect((await scratch.run('task', 'list', '--dir', 'b/app', '--source', longest)).code).toBe(2);
});

test("a source's kind and path name it from any folder", async () => {
  const scratch = aWholeSwarm();
  for (const [path, text] of Object.entries(shopsIn('../elsewhere'))) scratch.write(path, text);
  const elsewhere = async (...args) =>
    JSON.parse((await scratch.start([...args, '--json'], { cwd: scratch.path('../elsewhere') }).ended).stdout);

  for (const { kind, path } of (await scratch.json('status')).sources) {
    expect((await elsewhere('status', '--source', `${kind}:${path}`)).sources).toMatchObject([{ kind, path }]);
  }
  await elsewhere('task', 'skip', `mediator:${scratch.dir}:02`);

  expect(scratch.read(taskPath('02-payment-api'))).toContain('status: skipped');
  expect(scratch.read(`../elsewhere/${taskPath('02-payment-api')}`)).toContain('status: failed');
});
