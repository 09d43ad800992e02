/** The source that docs/architecture.md shows and the program of CONTRIBUTING.md, added to a copy of the code as they say. */
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { aScratch, ROOT } from '../support/scratch.ts';

const PROGRAMS = 'src/sources/agents/programs/index.ts';
const COPIED = ['bin', 'scripts', 'src', 'themes', 'package.json', 'tsconfig.json'];

function aCopyWithTheExample() {
  const copy = aScratch();
  for (const name of COPIED) cpSync(join(ROOT, name), copy.path(name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), copy.path('node_modules'));
  for (const page of ['docs/architecture.md', 'CONTRIBUTING.md']) {
    const [, example] = /```ts\n([\s\S]*?)```/.exec(readFileSync(join(ROOT, page), 'utf8'));
    for (const file of example.split(/^\/\/ (?=src\/)/m).slice(1)) copy.write(file.split('\n')[0], `// ${file}`);
  }
  const programs = copy.read(PROGRAMS).replace('BUILT_IN = [', 'BUILT_IN = [parrot, ');
  copy.write(PROGRAMS, `import { parrot } from './parrot.ts';\n${programs}`);
  const registry = copy.read('src/sources/registry.ts').replace('System[] = [', 'System[] = [todo, ');
  return copy.write('src/sources/registry.ts', `import { todo } from './todo/index.ts';\n${registry}`);
}

test('without its basis the example does not compile', () => {
  const copy = aCopyWithTheExample();
  const path = 'src/sources/todo/actions/index.ts';
  copy.write(path, copy.read(path).replace(', basis: shownOf(task)', ''));

  const { stdout } = spawnSync(process.execPath, ['node_modules/.bin/tsc'], {
    cwd: copy.dir,
    env: copy.env,
    encoding: 'utf8',
  });

  expect(stdout).toMatch(/^src\/sources\/todo\/actions\/index.ts.*Property 'basis' is missing/s);
});

test('the examples compile, the program is known, and the tasks are listed, completed together, and undone', () => {
  const copy = aCopyWithTheExample();
  const inCopy = { cwd: copy.dir, env: copy.env, encoding: 'utf8' };
  expect(spawnSync(process.execPath, ['node_modules/.bin/tsc'], inCopy)).toMatchObject({ status: 0, stdout: '' });
  execFileSync(process.execPath, ['scripts/build.js'], inCopy);
  const project = aScratch({ 'TODO.txt': 'Buy milk\nx Call home\nWater the plants\n' });
  const inProject = { cwd: project.dir, env: project.env, encoding: 'utf8' };
  const swarmtop = (...args) => spawnSync(process.execPath, [copy.path('bin/swarmtop.js'), ...args], inProject);

  project.write(join(project.bin, 'parrot'), '#!/bin/sh\n', 0o755);
  expect(swarmtop('agent', 'start', '--program', 'parot', '--dry-run').stderr).toContain('parrot');
  expect(swarmtop('task', 'list').stdout).toContain('Water the plants');
  expect(swarmtop('task', 'complete', '2').status).toBe(3);
  expect(swarmtop('task', 'complete', '1', '3').status).toBe(0);
  expect(project.read('TODO.txt')).toBe('x Buy milk\nx Call home\nx Water the plants\n');
  expect(swarmtop('undo', '--yes').status).toBe(0);
  expect(project.read('TODO.txt')).toBe('x Buy milk\nx Call home\nWater the plants\n');
});
