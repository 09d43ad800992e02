import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commandBlocks, runLine } from '../support/manual.ts';
import { aGitea } from './server.ts';
import { aShop } from './shop.ts';

const gitea = aGitea();

test("every command of the team loop's page runs, in the page's order", async () => {
  const shop = await aShop(gitea, { setUp: false });
  const { owner } = shop;
  owner.write(join(owner.bin, 'make'), '#!/bin/sh\necho "$1" >> "$DESK/made"\n', 0o755);
  const run = (line) => {
    const who = / --as (\w+)/.exec(line)?.[1] ?? 'owner';
    return runLine(owner, line, { GITEA_TOKEN: gitea.tokens[who], TEAM_LOOP_FORGE_KIND: 'gitea', SWARMTOP_AS: '' });
  };
  const [setup, ...rest] = commandBlocks('docs/team-loop.md');

  for (const line of setup) await run(line);
  for (const title of ['Round prices', 'Add refunds']) await shop.issue(title, 'backlog');
  await shop.pulls('a', [{ 'one.txt': '1\n' }, { 'two.txt': '2\n' }]);
  for (const line of rest.flat()) await run(line);

  expect(owner.read(shop.desk('made'))).toBe('test\ndeploy\ntest\ntest\n');
  expect(await shop.labels(4)).toEqual(['deployed']);
});
