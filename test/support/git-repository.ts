import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';
import { aScratch } from './scratch.ts';

/** A scratch project that is a git repository, with its files committed on `main`. */
export const aRepository = (files) => asRepository(aScratch(files));

export function asRepository(scratch) {
  scratch.write('../home/.gitconfig', '[user]\nname = Test\nemail = test@example.com\n[core]\neditor = true\n');
  const tryGit = (...args) => spawnSync('git', args, { cwd: scratch.dir, env: scratch.env, encoding: 'utf8' });
  /** Runs a git command that must succeed, and gives its output. */
  const git = (...args) => {
    const { status, stdout, stderr } = tryGit(...args);
    expect(status, `git ${args.join(' ')}: ${stdout}${stderr}`).toBe(0);
    return stdout;
  };
  const commitAll = () => {
    git('add', '-A');
    git('commit', '--allow-empty', '-m', 'Work');
  };
  git('init', '-b', 'main');
  commitAll();
  /** Makes a branch that has these files, and returns to `main`. */
  const branch = (name, changed) => {
    git('checkout', '-b', name);
    for (const [path, text] of Object.entries(changed)) scratch.write(path, text);
    commitAll();
    git('checkout', 'main');
  };
  return Object.assign(scratch, { git, tryGit, commitAll, branch });
}
