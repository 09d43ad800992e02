import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { lexer, walkTokens } from 'marked';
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
  'CONTRIBUTING.md',
  'CHANGELOG.md',
  'bench/README.md',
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
  'docs/teams.md': (block) => {
    if (block.includes('--source claude')) return aScratch(claudeFiles({ under: '../home/.claude/' }));
    return aScratch(block.includes('init mediator') ? {} : shopFiles());
  },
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

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

function tokensOf(page, type) {
  const tokens = [];
  walkTokens(lexer(read(page)), (token) => void (token.type === type && tokens.push(token)));
  return tokens;
}

/** GitHub's anchor for a heading is its words in lower case, without punctuation and with a dash for each space. */
const anchorsOf = (page) =>
  tokensOf(page, 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function isDead(page, href) {
  const [path, anchor] = href.split('#');
  const target = path === '' ? page : join(dirname(page), path);
  return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
}

test('a link is dead if its page or its heading is missing', () =>
  expect(
    ['teams.md#aborting', 'teams.md#abort', 'team.md', '#ask'].map((href) => isDead('docs/agents.md', href)),
  ).toEqual([false, true, true, true]));

test.each(PAGES)('the links and anchors of %s lead somewhere', (page) => {
  const links = [...tokensOf(page, 'link'), ...tokensOf(page, 'image')].map(({ href }) => href);
  expect(links.filter((href) => !/^https?:/.test(href) && isDead(page, href))).toEqual([]);
});

test('every path of this repository that a page names exists', () => {
  const layers = readdirSync(join(ROOT, 'src'));
  const paths = PAGES.flatMap((page) => tokensOf(page, 'codespan'))
    .flatMap(({ text }) => text.match(/(?<![\w./~-])[\w.-]+\/[\w./-]*/g) ?? [])
    .map((path) => (layers.includes(path.split('/')[0]) ? `src/${path}` : path))
    .filter((path) => /^(src|test|scripts|bench|bin|\.ci|\.github)\//.test(path));

  expect(paths).toEqual(expect.arrayContaining(['src/swarm/index.ts', 'scripts/picture.js']));
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test("the architecture page's counts of files are right to a tenth", () => {
  const rows = [...read('docs/architecture.md').matchAll(/^\| (`src\/[^|]*) \| (\d+) \|/gm)];
  expect(rows.length).toBeGreaterThan(5);

  for (const [, folders, stated] of rows) {
    const entries = folders
      .match(/src\/\w+/g)
      .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }));
    const count = entries.filter((entry) => /\.tsx?$/.test(entry)).length;
    expect(Math.abs(count - stated), `${folders} has ${count} files`).toBeLessThanOrEqual(Math.ceil(count / 10));
  }
});

test('every page that the source names exists', () => {
  const files = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const pages = files.flatMap((file) => read(`src/${file}`).match(/\bdocs\/[\w-]+\.md/g) ?? []);

  expect(pages).toContain('docs/reference.md');
  expect(pages.filter((page) => !PAGES.includes(page))).toEqual([]);
});

test('the reference and the JSON Schema are those that the declarations give', () =>
  expect(
    spawnSync(process.execPath, ['scripts/reference.js', '--check'], { cwd: ROOT, encoding: 'utf8' }),
  ).toMatchObject({ status: 0, stderr: '' }));
