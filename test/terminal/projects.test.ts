/** Several projects with no config: the swarms of the projects in which agents run are shown beside the nearest. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mediatorFiles } from '../support/mediator-files.ts';
import { aScratch } from '../support/scratch.ts';
import { aTmux } from '../support/tmux.ts';

/** Started in `shop`. `blog` has a team too, whose scheduler runs in a linked worktree of it. */
function twoProjects() {
  const scratch = aScratch(mediatorFiles({ api: { status: 'failed' } }));
  const blog = join(scratch.base, 'blog');
  const files = mediatorFiles({ api: { status: 'failed' }, feed: { status: 'failed' } });
  for (const [path, text] of Object.entries(files)) scratch.write(join(blog, path), text);
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@localhost', ...args], {
      cwd: blog,
      env: scratch.env,
    });
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'Start');
  git('worktree', 'add', '-q', '-b', 'feed', '../blog-feed');
  aTmux(scratch).open('exec cat', { agent: 'mediator:scheduler', cwd: `${blog}-feed` });
  return scratch;
}

const refsOf = (records) => records.map(({ ref }) => ref).sort();

test('the nearest project keeps its plain ids, and every record names its project', async () => {
  const { sources, agents, inbox } = await twoProjects().json('status');

  expect(sources.map(({ id, project }) => [id, project])).toEqual([
    ['mediator', 'shop'],
    ['mediator-blog', 'blog'],
  ]);
  expect(inbox.map(({ ref, project }) => `${ref} ${project}`).sort()).toEqual([
    'mediator-blog:api blog',
    'mediator-blog:feed blog',
    'mediator:api shop',
  ]);
  expect(agents.filter(({ pane }) => pane)).toMatchObject([
    { ref: 'mediator-blog:scheduler', project: 'blog', branch: 'feed' },
  ]);
});

test("a bare task id means only the nearest project's, and another's is reached by its name", async () => {
  const scratch = twoProjects();

  expect(await scratch.json('task', 'skip', 'api')).toMatchObject({ source: 'mediator' });
  expect((await scratch.run('task', 'skip', 'feed')).code).toBe(2);
  expect(await scratch.json('task', 'skip', 'mediator-blog:feed')).toMatchObject({ source: 'mediator-blog' });
  expect(await scratch.json('task', 'retry', 'api', '--project', 'blog')).toMatchObject({ source: 'mediator-blog' });
  expect(await scratch.json('log')).toHaveLength(3);
});

test('--project narrows a listing, and an agent sees only its own project', async () => {
  const scratch = twoProjects();

  expect(refsOf(await scratch.json('task', 'list'))).toEqual(['mediator:api']);
  expect(refsOf(await scratch.json('task', 'list', '--project', 'blog'))).toEqual([
    'mediator-blog:api',
    'mediator-blog:feed',
  ]);
  expect(refsOf(await scratch.json('inbox', 'list', '--project', 'shop'))).toEqual(['mediator:api']);
  expect(refsOf((await scratch.json('status', '--as', 'backend')).tasks)).toEqual(['mediator:api']);
  expect(await scratch.run('task', 'list', '--project', 'shed')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no project "shed"'),
  });
});
