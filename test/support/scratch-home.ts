import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

// Even code that is handed no environment finds neither the real home folder nor the real tmux.
const home = realpathSync(mkdtempSync(join(tmpdir(), 'swarmtop-home-')));
for (const name of Object.keys(process.env)) {
  if (/^(XDG_|OPENCLAW_|CLAUDE_|TEAM_LOOP_|GH_|GITHUB_|GITEA_|TMUX|SWARMTOP_(?!TEST_))/.test(name))
    delete process.env[name];
}
process.env.HOME = home;
afterAll(() => rmSync(home, { recursive: true, force: true }));
