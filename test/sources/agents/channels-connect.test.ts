import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { aScratch } from '../../support/scratch.ts';

const PLUGIN = '.claude/skills/swarmtop-hooks';

/** Every path in HOME, apart from the cache that any run of swarmtop makes. */
const homeOf = ({ home }) =>
  readdirSync(home, { recursive: true })
    .filter((path) => !path.startsWith('.cache'))
    .sort();

test('--remove restores HOME as it was, and no settings file is touched', async () => {
  const settings = '{ "hooks": {} } // mine\n';
  for (const scratch of [aScratch(), aScratch({ '../home/.claude/settings.json': settings })]) {
    const before = homeOf(scratch);
    const { changes } = await scratch.json('connect', 'claude', '--yes');
    expect(changes.map(({ path }) => path)).toContain(join(scratch.home, PLUGIN, 'hooks/hooks.json'));
    for (const { path, text } of changes) expect(scratch.read(path)).toBe(text);
    expect((await scratch.json('connect', 'claude')).changes).toEqual([]);

    await scratch.json('connect', 'claude', '--remove', '--yes');
    expect(homeOf(scratch)).toEqual(before);
    if (before.length > 0) expect(scratch.read('../home/.claude/settings.json')).toBe(settings);
    expect((await scratch.json('connect', 'claude', '--remove')).changes).toEqual([]);
  }
});

test.each([
  [[], 2, 'Add --yes'],
  [['--dry-run'], 0, 'PermissionRequest'],
  [['--yes', '--read-only'], 3, '--read-only'],
  [['--yes', '--host', 'box'], 2, 'Run it there'],
])('connect claude %j writes nothing', async (flags, code, words) => {
  const scratch = aScratch();
  const result = await scratch.run('connect', 'claude', ...flags);
  expect([result.code, result.stdout + result.stderr]).toEqual([code, expect.stringContaining(words)]);
  expect(homeOf(scratch)).toEqual([]);
});

test("files that are not swarmtop's are never replaced or removed", async () => {
  const scratch = aScratch({ [`../home/${PLUGIN}/SKILL.md`]: 'mine' });
  expect((await scratch.run('connect', 'claude', '--yes')).code).toBe(3);
  expect((await scratch.run('connect', 'claude', '--remove', '--yes')).code).toBe(3);

  const added = aScratch();
  await added.json('connect', 'claude', '--yes');
  added.write(`../home/${PLUGIN}/notes.txt`, 'mine');
  await added.json('connect', 'claude', '--remove', '--yes');
  expect(readdirSync(join(added.home, PLUGIN))).toEqual(['notes.txt']);
});

test('the hooks work in folders whose names a shell would expand', async () => {
  const scratch = aScratch();
  const odd = scratch.path(`it's $(touch expanded) *`);
  const env = { CLAUDE_CONFIG_DIR: join(odd, 'claude'), XDG_STATE_HOME: odd };
  expect((await scratch.start(['connect', 'claude', '--yes'], { env }).ended).code).toBe(0);
  const root = join(odd, 'claude/skills/swarmtop-hooks');
  const { command } = JSON.parse(scratch.read(join(root, 'hooks/hooks.json'))).hooks.Stop[0].hooks[0];

  const ofClaude = { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PID: '42', CLAUDE_CODE_SESSION_ATTENDED: '1' };
  execFileSync('sh', ['-c', command], { cwd: scratch.dir, env: { ...scratch.env, ...ofClaude }, input: '{}' });

  expect(scratch.read(join(odd, 'swarmtop/claude-plugin/turns/42.json'))).toBe('{}');
  expect(existsSync(scratch.path('expanded'))).toBe(false);
});
