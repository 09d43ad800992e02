import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/model/settings.ts';
import { AUTO_HEAL, JOURNAL } from '../../src/sources/chat/settings.ts';
import { FORGE_HOSTS } from '../../src/sources/loop/settings.ts';
import { ALL_DEFAULTS, checkConfig, configSchema } from '../../src/swarm/config/check-config.ts';
import { loadSettings } from '../../src/swarm/config/config.ts';
import { shopFiles } from '../support/mediator-files.ts';
import { aScratch, ROOT } from '../support/scratch.ts';

const CONFIG = '../home/.config/swarmtop/config.json';
const own = (path) => readFileSync(join(ROOT, path), 'utf8');
const load = (text) => loadSettings(aScratch({ [CONFIG]: text }).env);

const LEAVES = Object.entries(ALL_DEFAULTS).flatMap(([name, value]) =>
  value?.constructor === Object && name !== 'keys'
    ? Object.entries(value).map(([inner, leaf]) => [[name, inner], leaf])
    : [[[name], value]],
);

test('each wrong key is named with its line and keeps its default, and the others apply', async () => {
  const { settings, problems } = await load(`{
    "mouse": "no",
    "them": "light",
    "thresholds": {
      "stalledMinutes": -1,
      "silentMinutes": 5
    },
    "hosts": ["box",
      "-oProxyCommand=x"],
    "tmux": { "promptPatterns": ["("] },
    "openclaw": { "notices": false }
  }`);

  expect(problems.map(({ line, message }) => [line, message.split(':')[0]]).sort(([a], [b]) => a - b)).toEqual([
    [2, 'mouse'],
    [3, 'them'],
    [5, 'thresholds.stalledMinutes'],
    [9, 'hosts[1]'],
    [10, 'tmux.promptPatterns[0]'],
  ]);
  expect(settings).toMatchObject({
    mouse: true,
    thresholds: { stalledMinutes: 60, silentMinutes: 5 },
    hosts: ['box'],
    tmux: { promptPatterns: null },
    openclaw: { notices: false, presence: true },
  });
});

test("a system's own keys are checked like the others, and fall back to their defaults", async () => {
  const { settings, problems } = await load(
    '{"chat": {"autoHeal": true, "journal": 3, "heal": 1}, "forgeHosts": ["a", 2]}',
  );

  expect(problems.map(({ message }) => message).sort()).toEqual([
    'chat.heal: no such key; there are autoHeal, journal',
    'chat.journal: must be text',
    'forgeHosts[1]: must be text',
  ]);
  expect([AUTO_HEAL, JOURNAL, FORGE_HOSTS].map((setting) => setting.of(settings))).toEqual([true, null, ['a']]);
  expect(AUTO_HEAL.of(DEFAULT_SETTINGS)).toBe(false);
});

test.each([
  ['{\n  "mouse": false\n  "theme": "light"\n}', 3],
  ['\n[]', 2],
])('a file that is no config gives its line, and the defaults: %j', async (text, line) => {
  expect(await load(text)).toMatchObject({ settings: DEFAULT_SETTINGS, problems: [{ line, severity: 'error' }] });
});

test('a config saved on Windows reads like any other', async () => {
  const text = '\uFEFF{\r\n  // no clicks\r\n  "mouse": false,\r\n}';

  for (const encoding of ['utf8', 'utf16le']) {
    expect(await load(Buffer.from(text, encoding))).toMatchObject({ settings: { mouse: false }, problems: [] });
  }
});

test('the environment can move the config, but not to a file that is missing', async () => {
  const scratch = aScratch({ 'swarmtop/config.json': '{"theme": "ember"}', 'other.json': '{"theme": "light"}' });
  const under = (env) => loadSettings({ ...scratch.env, XDG_CONFIG_HOME: scratch.dir, ...env });

  expect((await under({})).settings.theme).toBe('ember');
  expect((await under({ SWARMTOP_CONFIG: scratch.path('other.json') })).settings.theme).toBe('light');
  expect((await under({ SWARMTOP_CONFIG: scratch.path('gone.json') })).problems).toHaveLength(1);
});

test('a command warns of a wrong config, and still acts', async () => {
  const scratch = aScratch(shopFiles()).config({ openclaw: { notices: 'off' } });

  expect(await scratch.run('task', 'retry', '02')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('config.json:3: openclaw.notices: must be true or false'),
  });
});

test('whatever a key is given, the settings are valid', () => {
  const keys = [...LEAVES.map(([key]) => key), ...Object.keys(ALL_DEFAULTS).map((name) => [name])];
  fc.assert(
    fc.property(fc.constantFrom(...keys), fc.jsonValue(), (key, value) => {
      const config = key.reduceRight((inner, name) => ({ [name]: inner }), value);
      expect(configSchema.safeParse(checkConfig(config).settings).error).toBeUndefined();
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('the JSON Schema accepts the defaults, and no wrong value or key', () => {
  const accepts = new Ajv({ strict: false }).compile(JSON.parse(own('config.schema.json')));

  expect([ALL_DEFAULTS, { mouse: 'no' }, { alerts: { bel: true } }].map((it) => accepts(it))).toEqual([
    true,
    false,
    false,
  ]);
});

test('the docs list every key with its default, and their examples are right', () => {
  const page = own('docs/reference.md');
  const examples = ['config', 'agents', 'agent-programs'].flatMap((name) => [
    ...own(`docs/${name}.md`).matchAll(/```jsonc\n(.*?)```/gs),
  ]);

  for (const [key, value] of LEAVES) expect(page).toContain(`| \`${key.join('.')}\` | \`${JSON.stringify(value)}\` |`);
  expect(examples.map(([, text]) => checkConfig(parse(text)).faults)).toEqual([[], [], []]);
});

test('doctor finds the faults of the theme and the keys, as the dashboard does', async () => {
  const scratch = aScratch().config({ theme: 'drak', keys: { retyr: 'R', quit: 'Banana' } });
  const found = async () =>
    JSON.parse((await scratch.run('doctor', '--json')).stdout).problems.map(
      ({ line, message }) => `${line} ${message}`,
    );

  expect(await found()).toEqual(
    [/^2 theme: .*drak/, /^4 keys.retyr/, /^5 keys.quit/].map((text) => expect.stringMatching(text)),
  );
  scratch.config({ theme: 'own' }).write('../home/.config/swarmtop/themes/own.json', '{"colors": {"accent": "#ff88"}}');
  expect(await found()).toEqual([expect.stringMatching(/^1 colors.accent/)]);
});
