import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { aMessage, aQuestion, boardFiles } from '../support/bbs-files.ts';
import { CHAT, chatFiles } from '../support/chat-files.ts';
import { claudeFiles } from '../support/claude-files.ts';
import { commandBlocks, runLine } from '../support/manual.ts';
import { shopFiles } from '../support/mediator-files.ts';
import { anOpenClaw } from '../support/openclaw-stand-in.ts';
import { pondFiles, pondTask } from '../support/pond-files.ts';
import { aScratch, ROOT } from '../support/scratch.ts';

const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

/** Every host is one other scratch folder, with the project in `~/shop`. A `watch` ends at its first alert. */
function aSwarmWithHosts() {
  const { base } = aScratch(shopFiles());
  const scratch = aScratch(shopFiles()).config({ alerts: { command: 'kill $PPID' } });
  return scratch.write(
    join(scratch.bin, 'ssh'),
    `#!/bin/sh\ncd '${base}/shop' && HOME='${base}' exec swarmtop link\n`,
    0o755,
  );
}

/** The swarm that each of a page's blocks is written about. The team loop's need a forge, so test/gitea runs them. */
const SWARMS = {
  'docs/bbs.md': () => aScratch(boardFiles([aMessage(1), aQuestion(2)])),
  'docs/chat.md': (block) => aScratch(block.includes('init chat') ? {} : chatFiles()),
  'docs/claude-code.md': () => aScratch(claudeFiles({ under: '../home/.claude/' })),
  'docs/mediator.md': (block) => aScratch(block.includes('init mediator') ? {} : shopFiles()),
  'docs/tmux-and-ssh.md': aSwarmWithHosts,
  'docs/pond.md': () => aScratch(pondFiles({ tasks: [pondTask('44c1e0aa')] })),
};

/** A remedy needs the trouble that it is for. */
function causeTrouble(scratch, line) {
  const chat = scratch.has(CHAT) ? CHAT : '.';
  if (line.includes('chat unlock nova')) scratch.write(`${chat}/nova.lock`, '').age(`${chat}/nova.lock`, 30);
  if (line.includes('chat restore')) scratch.write(`${chat}/collective_queue.json`, '{');
  if (line.includes('chat heal')) anOpenClaw(scratch, { agents: ['nova'] });
}

const blocks = PAGES.filter((page) => page !== 'docs/team-loop.md').flatMap((page) =>
  commandBlocks(page).map((lines) => [page, lines[0], lines]),
);

test.each(blocks)('%s: the block that starts with %s runs', async (page, _, lines) => {
  const scratch = SWARMS[page]?.(lines.join('\n')) ?? aScratch(shopFiles());
  for (const line of lines) {
    causeTrouble(scratch, line);
    await runLine(scratch, line);
  }
});

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const targets = [...readFileSync(join(ROOT, page), 'utf8').matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(
    ([, path]) => path,
  );
  expect(targets.filter((path) => !existsSync(join(ROOT, dirname(page), path)))).toEqual([]);
});

test('the key tables are those that the declarations give', () =>
  expect(readFileSync(join(ROOT, 'docs/keys.md'), 'utf8')).toBe(
    execFileSync(process.execPath, ['scripts/key-table.js', '--print'], { cwd: ROOT, encoding: 'utf8' }),
  ));
