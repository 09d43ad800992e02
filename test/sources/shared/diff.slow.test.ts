/** `diff`, with real git repositories, forks and snapshots. */
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { aRepository } from '../../support/git-repository.ts';
import { LOG, mediatorFiles } from '../../support/mediator-files.ts';
import { pondFiles, pondTask } from '../../support/pond-files.ts';
import { aScratch } from '../../support/scratch.ts';

const TASKS = { '01-api': { status: 'failed' }, '02-page': { status: 'in_progress', owner: 'frontend' } };
const filesIn = ({ text }) => [...text.matchAll(/^diff --git "?a\/(.*?)"? "?b\//gm)].map(([, name]) => name);

function aProject(options = {}) {
  const project = aRepository({ ...mediatorFiles(TASKS, options), 'app.js': 'one\n', '.gitignore': '*.log\n' });
  /** Makes a worktree with one commit, which adds `file`. */
  const worktree = (branch, file) => {
    const path = join(project.base, branch.replace('/', '-'));
    project.git('worktree', 'add', '-b', branch, path);
    project.write(join(path, file), `${file}\n`);
    project.git('-C', path, 'add', '-A');
    project.git('-C', path, 'commit', '-m', 'Work');
    return path;
  };
  return Object.assign(project, { worktree });
}

test("a task's diff has its committed, uncommitted and untracked work, and nothing that main gained since", async () => {
  const project = aProject();
  const path = project.worktree('agent/01-api', 'committed.js');
  project.worktree('agent/02-page', 'page.js');
  project
    .write(join(path, 'app.js'), 'two\n')
    .write(join(path, 'new "file".js'), 'new')
    .write(join(path, 'x.log'), 'x');
  project.write('later.js', 'later\n').commitAll();

  const { code, stdout, stderr } = await project.run('diff', '01-api');

  expect(code).toBe(0);
  expect(stderr).toMatch(/^Against main at \w{7}: 1 commit; uncommitted: app.js, new "file".js.\n$/);
  expect(filesIn({ text: stdout })).toEqual(['app.js', 'committed.js', 'new \\"file\\".js']);
  execFileSync('git', ['apply'], { cwd: project.dir, env: project.env, input: stdout });
  expect([project.read('app.js'), project.read('new "file".js')]).toEqual(['two\n', 'new']);
  expect(filesIn(await project.act('diff', 'frontend'))).toEqual(['page.js']);
});

test('a worktree with a random name is tied to its task by the log, and the latest attempt shows first', async () => {
  const project = aProject({
    log: '- 01-api started in worktree-agent-b1\n- 02-page started in worktree-agent-c2\n- 01-api retried in worktree-agent-a3\n',
  });
  for (const name of ['b1', 'c2', 'a3']) project.worktree(`worktree-agent-${name}`, `${name}.js`);

  const latest = await project.act('diff', '01-api');

  expect([filesIn(latest), latest.data.certain]).toEqual([['a3.js'], true]);
  expect(filesIn(await project.act('diff', '01-api', { pick: 'worktree-agent-b1' }))).toEqual(['b1.js']);
  await expect(project.act('diff', '01-api', { pick: 'worktree-agent-c2' })).rejects.toMatchObject({ code: 'usage' });
});

test('work that nothing ties to the task is offered, and is never passed off as certain', async () => {
  const project = aProject({ log: '- dispatched 01-api and 02-page in worktree-agent-a1, worktree-agent-b2\n' });
  project.worktree('worktree-agent-a1', 'a.js');
  project.worktree('worktree-agent-b2', 'b.js');
  project.worktree('my-own-idea', 'mine.js');

  const unsure = await project.act('diff', '01-api');
  const picked = await project.act('diff', '01-api', { pick: 'worktree-agent-b2' });

  expect(unsure.text).toBe('');
  expect(unsure.warnings).toEqual([expect.stringMatching(/not certain.*worktree-agent-a1, worktree-agent-b2\.$/)]);
  expect([filesIn(picked), picked.data.certain]).toEqual([['b.js'], false]);
});

test('a deleted worktree still shows its commits, also after a merge, and a deleted branch gives a note', async () => {
  const project = aProject();
  rmSync(project.worktree('agent/01-api', 'api.js'), { recursive: true });
  project.git('merge', 'agent/01-api');

  const left = await project.act('diff', '01-api');
  project.git('worktree', 'prune');
  project.git('branch', '-D', 'agent/01-api');

  expect(filesIn(left)).toEqual(['api.js']);
  expect(left.warnings.join(' ')).toMatch(/has been deleted.*merged already/);
  expect(await project.act('diff', '01-api')).toMatchObject({
    text: '',
    warnings: [expect.stringContaining('No worktree')],
  });
});

test("a folder at a deleted worktree's path does not show the owner's changes as the agent's", async () => {
  const project = aProject();
  project.git('worktree', 'add', '-b', 'agent/01-api', 'inner');
  rmSync(project.path('inner'), { recursive: true });
  project.write('inner/cache.txt', 'x').write('app.js', "the owner's\n");

  const diff = await project.act('diff', '01-api');

  expect(diff.text).toBe('');
  expect(diff.warnings.join(' ')).toContain('has been deleted');
});

test.runIf(process.platform === 'linux')('a file whose name is not UTF-8 is named in a note', async () => {
  const project = aProject();
  const path = project.worktree('agent/01-api', 'api.js');
  writeFileSync(Buffer.from(`${path}/caf\xe9.txt`, 'latin1'), 'menu\n');

  const diff = await project.act('diff', '01-api');

  expect(filesIn(diff)).toEqual(['api.js']);
  expect(diff.warnings.join(' ')).toMatch(/caf.\.txt \(its name is not UTF-8\)/);
});

test('a worktree that git has forgotten is not shown as the repository around it', async () => {
  const project = aRepository(pondFiles());
  project.git('worktree', 'add', '-b', 'idea', 'workspace-coder/inner');
  rmSync(project.path('.git/worktrees'), { recursive: true });
  project.write('workspace-coder/.git', project.read('workspace-coder/inner/.git'));

  expect(await project.act('diff', 'coder')).toMatchObject({
    text: '',
    warnings: [expect.stringContaining('is in no git repository')],
  });
});

test('binary files, huge files, links, pipes and escape sequences give notes or plain text', async () => {
  const project = aProject();
  const path = project.worktree('agent/01-api', 'api.js');
  project.write(join(path, 'picture.png'), Buffer.from([1, 0, 2])).write(join(path, 'huge.txt'), 'line\n'.repeat(1e6));
  project.write(join(path, 'app.js'), 'x\n'.repeat(3e6)).write(join(path, 'red.txt'), '\x1b[31mred\n');
  project.write('../private.txt', 'not for the diff\n');
  symlinkSync(project.path('../private.txt'), join(path, 'link'));
  execFileSync('mkfifo', [join(path, 'pipe')]);

  const { code, stdout, stderr } = await project.run('diff', '01-api');

  expect(code).toBe(0);
  expect(stderr).toContain('binary or too large: app.js, huge.txt, picture.png');
  expect(stdout).toContain('+^[[31mred');
  expect(stdout).not.toContain('not for the diff');
});

test('a diff of many large files is cut off with a note', async () => {
  const project = aProject();
  const path = project.worktree('agent/01-api', 'api.js');
  for (const name of 'abcd') project.write(join(path, name), `${name.repeat(99)}\n`.repeat(30_000));
  project.git('-C', path, 'add', '-A');

  const { text, warnings } = await project.act('diff', '01-api');

  expect(text.length).toBeLessThanOrEqual(8 * 2 ** 20 + 1);
  expect(text.startsWith('diff --git a/a b/a\n')).toBe(true);
  expect(warnings).toEqual([expect.stringContaining('cut off')]);
});

test("looking writes nothing, and runs no program that the repository's config names", async () => {
  const project = aProject();
  const path = project.worktree('agent/01-api', 'api.js');
  const script = join(project.base, 'named-program');
  project.write(script, `#!/bin/sh\ntouch '${project.base}/ran'\ncat\n`, 0o755);
  const keys = [
    'diff.external',
    'diff.x.textconv',
    'diff.x.command',
    'filter.x.clean',
    'filter.y.z.process',
    'core.fsmonitor',
    'core.pager',
  ];
  for (const key of keys) project.git('config', key, script);
  project.git('config', 'filter.x.required', 'true');
  project.write('.git/hooks/post-index-change', project.read(script), 0o755);
  project
    .write(join(path, '.gitattributes'), 'app.js diff=x filter=x\napi.js filter=y.z\n')
    .write(join(path, 'app.js'), 'two\n');
  utimesSync(join(path, 'api.js'), 1, 1);
  project.write('.git/worktrees/agent-01-api/index.lock', '');
  const before = project.tree();

  const { text } = await project.act('diff', '01-api');

  expect(text).toContain('-one\n+two\n');
  expect(project.has('../ran')).toBe(false);
  expect(project.tree()).toEqual(before);
});

test('what a terminal would hide is spelt out', async () => {
  const project = aProject();
  project.write('windows.txt', 'one\r\n').commitAll();
  const path = project.worktree('agent/01-api', 'api.js');
  project.write(join(path, 'app.js'), 'one\r\n').write(join(path, 'windows.txt'), 'one\r\ntwo\r\n');
  project
    .write(join(path, 'trick.js'), 'a\u202eb\u200bc\n')
    .write(join(path, 'latin.txt'), Buffer.from('caf\xe9\n', 'latin1'));

  const { stdout, stderr } = await project.run('diff', '01-api');

  expect(stdout).toMatch(/-one\n\+one\^M\n[\s\S]*\n\+two\n[\s\S]*\+a<U\+202E>b<U\+200B>c\n/);
  expect(stderr).toMatch(/invisible[\s\S]*not UTF-8/);
});

test("the owner's ignored files that a fork lacks are named, and never printed", async () => {
  const project = aProject({ kind: 'content' });
  project
    .write('.env', 'SECRET=1\n')
    .write('keys.log', 'SECRET=2\n')
    .write('.agent-team/forks/backend-01-api/app.js', 'two\n');

  const { text, warnings } = await project.act('diff', '01-api');

  expect(text).toContain('-one\n+two\n');
  expect(text).not.toContain('SECRET');
  expect(warnings.join(' ')).toContain('.env, .gitignore, keys.log');
});

test('a fork is compared with the project', async () => {
  const fork = '.agent-team/forks/backend-01-api';
  const files = mediatorFiles(TASKS, { kind: 'content' });
  const project = aScratch({
    ...files,
    'same.md': 'same\n',
    'guide/intro.md': 'old\n',
    'gone.md': 'gone\n',
    [`${fork}/README.md`]: files['README.md'],
    [`${fork}/same.md`]: 'same\n',
    [`${fork}/guide/intro.md`]: 'new\n',
    [`${fork}/guide/more.md`]: 'more\n',
    '.agent-team/forks/frontend-02-page/other.md': 'other\n',
  });

  const diff = await project.act('diff', '01-api');

  expect(filesIn(diff)).toEqual(['gone.md', 'guide/intro.md', 'guide/more.md']);
  expect(diff.text).toContain('-old\n+new\n');
});

test("a snapshot is compared with the project's file, and a manifest cannot lead outside the project", async () => {
  const folder = '.agent-team/snapshots/01-api-20260105T0900';
  const project = aScratch({
    ...mediatorFiles({ '01-api': { status: 'failed', outputs: ['made.csv', '../private.txt'] } }, { kind: 'office' }),
    'report.md': 'after\n',
    'made.csv': 'a,b\n',
    '../private.txt': 'private\n',
    [`${folder}/report.md`]: 'before\n',
    [`${folder}/x`]: 'x\n',
    [`${folder}/MANIFEST.jsonl`]: '{"original": "../private.txt", "snapshot": "x"}\n',
  });

  const diff = await project.act('diff', '01-api');

  expect(filesIn(diff)).toEqual(['made.csv', 'report.md']);
  expect(diff.text).toContain('-before\n+after\n');
});

test("a candidate's diff is the branch or the diff file that it names", async () => {
  const project = aProject();
  project.worktree('agent-team/integration-shop', 'merged.js');
  project.worktree('agent-team/integration-old', 'old.js');
  const candidate = (artifact) =>
    project.write('.agent-team/candidate.md', `quality: passed\nartifacts:\n  - ${artifact}\n`);

  candidate('agent-team/integration-shop');
  expect(filesIn(await project.act('diff', 'candidate'))).toEqual(['merged.js']);

  candidate('.agent-team/result.diff').write('.agent-team/result.diff', 'diff --git a/x.md b/x.md\n');
  expect(filesIn(await project.act('diff', 'candidate'))).toEqual(['x.md']);
});

test("a Pond agent's diff is that of its workspace, which is only likely to be its task's", async () => {
  const project = aRepository(pondFiles({ tasks: [pondTask('t1', { status: 'claimed', claimedByAgentId: 'coder' })] }));
  const { folder } = (await project.json('agent', 'list')).find(({ id }) => id === 'coder');
  mkdirSync(folder, { recursive: true });
  project.write(join(folder, 'notes.md'), 'notes\n').write('elsewhere.md', 'not the agent\n');

  const [ofAgent, ofTask] = [await project.act('diff', 'coder'), await project.act('diff', 't1')];

  expect(filesIn(ofAgent)).toEqual([expect.stringMatching(/notes\.md$/)]);
  expect([ofAgent.data.certain, ofTask.data.certain, ofTask.text]).toEqual([true, false, ofAgent.text]);
});

test("an agent's own repository is compared rightly before its first commit, on a branch and on a detached head", async () => {
  const project = aRepository(pondFiles());
  const folder = project.path('workspace-coder');
  const git = (...args) => project.git('-C', folder, ...args);
  const shown = async () => filesIn(await project.act('diff', 'coder'));
  project.write(join(folder, 'first.md'), 'first\n');
  git('init', '-b', 'main');
  git('add', '-A');
  expect(await shown()).toEqual(['first.md']);

  git('commit', '-m', 'First');
  expect(await shown()).toEqual([]);

  git('checkout', '-b', 'idea');
  project.write(join(folder, 'second.md'), 'second\n');
  git('add', '-A');
  git('commit', '-m', 'Second');
  expect(await shown()).toEqual(['second.md']);

  git('checkout', '--detach');
  expect(await shown()).toEqual(['second.md']);
});

/** A Pond agent whose workspace is a repository of its own. */
function aWorkspace(upstream) {
  const project = aRepository(pondFiles());
  const folder = project.path('workspace-coder');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  const git = (...args) => project.git('-C', folder, '-c', 'protocol.file.allow=always', ...args);
  const write = (name, content) => project.write(join(folder, name), content);
  const commit = (name, content = `${name}\n`) => {
    write(name, content);
    git('add', '-A');
    git('commit', '-m', name);
  };
  git(...(upstream ? ['clone', upstream.dir, '.'] : ['init', '-b', 'main']));
  return { project, folder, git, write, commit, diff: () => project.act('diff', 'coder') };
}

test('a branch is compared with the one that it was made from, and never so as to hide its own commits', async () => {
  const upstream = aRepository();
  upstream.branch('develop', { 'theirs.txt': 'x\n' });
  const { git, commit, diff } = aWorkspace(upstream);

  git('checkout', '-b', 'fix', 'origin/develop');
  commit('mine.txt');
  expect(filesIn(await diff())).toEqual(['mine.txt']);

  git('checkout', '-b', 'more');
  commit('more.txt');
  expect(filesIn(await diff())).toEqual(expect.arrayContaining(['mine.txt', 'more.txt']));

  git('checkout', 'develop');
  expect(filesIn(await diff())).toEqual(['theirs.txt']);

  git('checkout', '-b', 'other');
  commit('other.txt');
  expect(filesIn(await diff())).toEqual(['other.txt']);
});

test('commits that there is nothing to compare with are said to be left out', async () => {
  const { commit, diff } = aWorkspace();
  commit('first.txt');
  commit('second.txt');

  expect((await diff()).warnings).toEqual([expect.stringMatching(/^No commit is shown, because main has no upstream/)]);
});

test("the work in a submodule is shown, and its config's programs are not run", async () => {
  const { project, git, write, commit, diff } = aWorkspace();
  git('submodule', 'add', aRepository({ 'lib.js': 'one\n' }).dir, 'my lib');
  commit('first.txt');
  git('-C', 'my lib', 'config', 'filter.x.clean', `touch '${project.base}/ran'; cat`);
  write('my lib/lib.js', 'two\n');
  write('my lib/.gitattributes', 'lib.js filter=x\n');

  const { text, warnings } = await diff();

  expect(filesIn({ text })).toEqual(['my lib/lib.js', 'my lib/.gitattributes']);
  expect(text).toContain('-one\n+two\n');
  expect(warnings).toContainEqual(expect.stringMatching(/without git's filter "x".*my lib\/lib\.js/));
  expect(project.has('../ran')).toBe(false);
});

test('a file in Git LFS has changed only if its content has', async () => {
  const { folder, git, write, commit, diff } = aWorkspace();
  const pointer = (content) =>
    `version https://git-lfs.github.com/spec/v1\noid sha256:${createHash('sha256').update(content).digest('hex')}\nsize ${content.length}\n`;
  for (const name of ['same', 'edited', 'unfetched', 'deleted']) write(`${name}.bin`, pointer(name));
  commit('.gitattributes', '*.bin filter=lfs -text\n');
  git('checkout', '-b', 'idea');
  git('config', 'filter.lfs.process', 'git-lfs filter-process');
  write('same.bin', 'same');
  write('edited.bin', 'EDITED');
  utimesSync(join(folder, 'unfetched.bin'), 1, 1);
  rmSync(join(folder, 'deleted.bin'));
  write('.gitattributes', '*.bin filter=lfs -text\n# More\n');

  const shown = await diff();

  expect(filesIn(shown)).toEqual(['.gitattributes']);
  expect(shown.warnings).toEqual(['Changed, and not shown, being in Git LFS: deleted.bin, edited.bin.']);
});

test("a task's history has its lines of the log and the decisions on it, and no other task's", async () => {
  const project = aProject({
    log: '- 2026-01-05 09:10 01-api failed: the port is taken\n- 2026-01-05 09:11 01-api-docs failed: no\n',
  });
  await project.act('retry', '01-api', { note: 'Use port 81' });
  await project.json('undo', '--yes');
  await project.act('fail', '02-page', { reason: 'Another matter' });

  const { stdout } = await project.run('history', '01-api');

  expect(stdout).toMatch(
    /01-api is failed[\s\S]*09:10 01-api failed: the port is taken[\s\S]*Use port 81[\s\S]*by user, undone later/,
  );
  expect(stdout).not.toMatch(/01-api-docs|Another matter/);
  expect(project.read(LOG)).toContain('Another matter');
});
