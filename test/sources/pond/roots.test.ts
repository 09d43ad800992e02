import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { aPond, pondConfig, pondEntries, pondFiles, pondTask, pondText } from '../../support/pond-files.ts';
import { aScratch } from '../../support/scratch.ts';

const ROOTS = ['home/.openclaw', 'home/.openclaw-work', 'srv/.openclaw', 'state'];
const manyRoots = () => aScratch(Object.assign({}, ...ROOTS.map((root) => pondFiles({ under: `../${root}/` }))));
const rosterOf = async (files) => {
  const { agents, problems } = (await aScratch(files).open()).snapshot;
  return { ids: agents.map(({ id }) => id), problems: problems.map(({ message }) => message) };
};

test.each([
  [{}, ['home/.openclaw', 'home/.openclaw-work']],
  [{ OPENCLAW_PROFILE: 'work' }, ['home/.openclaw', 'home/.openclaw-work']],
  [{ OPENCLAW_HOME: '../srv' }, ['srv/.openclaw']],
  [{ OPENCLAW_STATE_DIR: '~/../state' }, ['home/.openclaw-work', 'state']],
  [{ OPENCLAW_STATE_DIR: '~/.openclaw-work' }, ['home/.openclaw', 'home/.openclaw-work']],
  [{ OPENCLAW_CONFIG_PATH: '../state/openclaw.json' }, ['home/.openclaw-work', 'state']],
  [{ OPENCLAW_HOME: ' ', OPENCLAW_PROFILE: '/../../state' }, ['home/.openclaw', 'home/.openclaw-work']],
])('with %j the roots are %j', async (env, roots) => {
  const scratch = manyRoots();
  Object.assign(scratch.env, env);
  const { sources } = await scratch.json('status');
  expect(sources.map(({ path }) => relative(scratch.base, path))).toEqual(roots);
});

test('a config kept elsewhere gives the roster of the usual root', async () => {
  const scratch = aScratch({
    ...pondFiles({ under: '../home/.openclaw/' }),
    '../etc/claw.json5': pondConfig(['main', 'far']),
  });
  scratch.env.OPENCLAW_CONFIG_PATH = join(scratch.base, 'etc/claw.json5');
  expect(await scratch.json('status')).toMatchObject({ agents: [{ id: 'main' }, { id: 'far' }], tasks: { length: 4 } });
});

test("a named instance's first task creates the file that Pond will read", async () => {
  const scratch = aScratch({ '.openclaw/openclaw.json': pondConfig(), '.openclaw-work/openclaw.json': pondConfig() });
  await expect(scratch.act('add', null, { title: 'A' })).rejects.toThrow('pond-default, pond-work');
  await scratch.act('add', null, { title: 'A' }, { source: 'pond-work' });
  expect(pondEntries(scratch, '.openclaw-work/team/work_tasks.json')).toMatchObject([{ title: 'A' }]);
});

test('a root under another name has every task file that it holds', async () => {
  const scratch = aScratch({
    'openclaw.json': pondConfig(),
    'team/a_tasks.json': pondText([pondTask('t')]),
    'team/b_tasks.json': pondText([pondTask('t')]),
  });
  await scratch.act('claim', 't~2', { agent: 'coder' });
  await scratch.act('add', null, { title: 'New' });
  expect(pondEntries(scratch, 'team/a_tasks.json')).toMatchObject([{ status: 'open' }, { title: 'New' }]);
  expect(pondEntries(scratch, 'team/b_tasks.json')).toMatchObject([{ id: 't', status: 'claimed' }]);
});

test('a task file that Pond does not read in a named root is shown with a warning', async () => {
  const scratch = aScratch(pondFiles({ under: '.openclaw-work/' }));
  const problems = [
    {
      message: expect.stringContaining('Pond reads only work_tasks.json'),
      remedy: 'Move the tasks that still matter to work_tasks.json.',
    },
  ];
  expect((await scratch.open()).snapshot).toMatchObject({ tasks: { length: 4 }, problems });
});

test.each([
  ['{agents: {entries: {main: {}, __proto__: {}}}}', ['main', '__proto__'], []],
  ["{agents: {list: [{id: 'main'}], entries: {main: {}, b: {}}}}", ['main', 'b'], []],
  ['{}', ['main'], ['only "main"']],
  ['{agents: {list: []}}', ['main'], ['only "main"']],
  ["{agents: {list: [{id: 'a'}, {name: 'B'}]}}", ['a'], ['no "main"', 'has no id']],
])('the roster of %s', async (config, ids, warnings) => {
  const problems = warnings.map((words) => expect.stringContaining(words));
  expect(await rosterOf({ 'openclaw.json': config })).toEqual({ ids, problems });
});

test('includes nest, merge in order and yield to their siblings', async () => {
  const scratch = aScratch({
    'openclaw.json':
      "{$include: './conf/base.json5', agents: {entries: {coder: {name: 'Own'}}}, channels: {$include: 'no'}}",
    'conf/base.json5': "{agents: {$include: ['a.json5', 'b.json5']}}",
    'conf/a.json5': "{list: [{id: 'main'}], entries: {coder: {name: 'Included'}}}",
    'conf/b.json5': "{list: [{$include: '../tester.json5'}]}",
    'tester.json5': "{id: 'tester'}",
  });
  const swarm = await scratch.open();
  expect(swarm.snapshot).toMatchObject({ agents: [{ id: 'main' }, { id: 'tester' }, { name: 'Own' }], problems: [] });
  expect(swarm.sources[0].source.folders()).toContain(scratch.path('conf'));
});

test.each([
  ['nowhere.json5', 'does not exist'],
  ['openclaw.json', 'leads back'],
  ['../outside.json5', "leaves the config's folder"],
])('an include of %s is a problem', async (name, cause) => {
  const files = { 'openclaw.json': `{agents: {$include: '${name}'}}`, '../outside.json5': "{list: [{id: 'x'}]}" };
  expect(await rosterOf(files)).toEqual({ ids: ['main'], problems: [expect.stringContaining(cause)] });
});

test('with a broken config nobody is assigned or called gone, and no secret is shown', async () => {
  const scratch = aPond().write('openclaw.json', '{\n  gateway: { auth: { token: §sekrit§ } } }');
  const runs = [
    await scratch.run('status', '--json'),
    await scratch.run('doctor'),
    await scratch.run('task', 'claim', 'open', '--agent', 'coder'),
  ];
  expect(runs.map(({ code }) => code)).toEqual([0, 1, 1]);
  expect(JSON.parse(runs[0].stdout)).toMatchObject({ inbox: [{ kind: 'failed' }], problems: [{ line: 2 }] });
  expect(runs[2].stderr).toContain('openclaw.json:2');
  expect(JSON.stringify(runs)).not.toMatch(/§|sekrit/);
  await scratch.act('complete', 'claimed');
  expect(pondEntries(scratch)[1].status).toBe('done');
});

test('doctor names the tool settings that a team needs, and a mark that Pond would refuse', async () => {
  const scratch = aPond();
  const { code, stdout } = await scratch.run('doctor');
  expect(code).toBe(0);
  expect(stdout).toMatch(/tools\.fs\.workspaceOnly.*tools\.sessions\.visibility/s);

  scratch.write('openclaw.json', "{tools: {fs: {workspaceOnly: false}, sessions: {visibility: 'all'}}}");
  scratch.write('team/default_tasks.json', `\ufeff${pondText([])}`);
  expect(await (await scratch.open()).sources[0].source.diagnose()).toMatchObject([
    { message: expect.stringContaining('byte-order mark') },
  ]);
});

test.each([
  ['{}', ['shop/workspace']],
  ["{list: [{id: 'main'}, {id: 'Coder'}]}", ['shop/workspace', 'shop/workspace-coder']],
  ['{entries: {main: {}, b: {}}}', ['shop/workspace-main', 'shop/workspace-b']],
  ["{defaults: {workspace: '~/w'}, entries: {solo: {}}}", ['home/w']],
  ["{defaults: {workspace: '~/w'}, entries: {main: {}, b: {}}}", ['home/w/main', 'home/w/b']],
  [
    "{defaults: {workspace: '~/w'}, entries: {main: {}, b: {default: true}, c: {workspace: '~/c'}}}",
    ['home/w/main', 'home/w', 'home/c'],
  ],
  [
    "{defaults: {workspace: '<HOME>/w'}, entries: {a: {}, b: {workspace: '<UNSET>/b'}, c: {workspace: '~/$<HOME>'}}}",
    ['home/w/a', null, 'home/<HOME>'],
  ],
])('the agents of %s work in %j', async (agents, folders) => {
  const withVariables = (text) => text?.replace(/<(\w+)>/g, (_, name) => `\${${name}}`) ?? null;
  const scratch = aScratch({ 'openclaw.json': `{agents: ${withVariables(agents)}}` });
  const found = (await scratch.open()).snapshot.agents.map(({ folder }) => folder && relative(scratch.base, folder));
  expect(found).toEqual(folders.map(withVariables));
});

test('an emptied config is a problem, and keeps its roster', async () => {
  const scratch = aPond();
  const swarm = await scratch.open();
  scratch.write('openclaw.json', '');
  swarm.sources[0].freshView();
  await swarm.settle({ fetch: () => false });
  const problems = [{ severity: 'error', message: 'the file is empty' }];
  expect(swarm.snapshot).toMatchObject({ agents: { length: 3 }, inbox: [{ kind: 'failed' }], problems });
});
