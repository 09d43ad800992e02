/** What `doctor` and `agent explain` say of a running program's release. */
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { aScratch } from '../support/scratch.ts';
import { aStandIn } from '../support/stand-in-agent.ts';
import { aTmux } from '../support/tmux.ts';

test('doctor warns once of a release that is newer than the proved one, and explain has what a report needs', async () => {
  const scratch = aScratch();
  const tmux = aTmux(scratch);
  for (const agent of ['one', 'two']) await aStandIn(tmux, 'qwen-reply', { agent });
  const install = (version) =>
    scratch.write(join(scratch.base, 'package.json'), JSON.stringify({ name: '@qwen-code/qwen-code', version }));
  const warnings = async () => (await scratch.json('doctor')).problems.filter(({ source }) => source === 'agents');

  expect(await warnings()).toEqual([]);
  expect((await scratch.run('agent', 'explain', 'one')).stdout).toContain('Qwen Code of an unknown version');
  install('0.9.0');
  expect(await warnings()).toEqual([]);

  install('0.1000.0');
  expect(await warnings()).toMatchObject([
    { severity: 'warning', message: expect.stringMatching(/^Qwen Code 0\.1000\.0 is newer than [\d.]+, with which/) },
  ]);
  const { stdout } = await scratch.run('agent', 'explain', 'one');
  expect(stdout).toMatch(/Rule: input-box[\s\S]*0\.1000\.0, newer than the tested[\s\S]*pane 80x24[\s\S]*All planed/);
});
