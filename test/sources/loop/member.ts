import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { Scratch } from '../../support/scratch.ts';

/**
 * The owner or a team, on a machine of its own. When the test ends, none of `secrets` may be in anything that
 * swarmtop printed or left on that machine.
 */
export function aMember(env, secrets) {
  const member = new Member();
  Object.assign(member.env, env);
  onTestFinished(() => {
    try {
      const files = readdirSync(member.base, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
      const texts = [
        ...files.map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), 'latin1')]),
        ...member.printed.map((read) => ['the output', read()]),
      ];
      const forms = secrets.flatMap((secret) => [secret, btoa(`x-access-token:${secret}`)]);
      expect(texts.filter(([, text]) => forms.some((form) => text.includes(form)))).toEqual([]);
    } finally {
      member.remove();
    }
  });
  return member;
}

class Member extends Scratch {
  printed = [];
  /** For the test's own git, which swarmtop never sees. */
  gitSettings = [];

  start(args, options) {
    const started = super.start(args, options);
    this.printed.push(() => started.seen.stdout + started.seen.stderr);
    return started;
  }

  async git(...args) {
    const settings = ['user.name=Test', 'user.email=test@example.invalid', ...this.gitSettings];
    const all = [...settings.flatMap((setting) => ['-c', setting]), ...args];
    return (await promisify(execFile)('git', all, { cwd: this.dir, env: this.env })).stdout.trim();
  }

  /** Commits these files on a branch that starts at `from`, and goes back to main. */
  async commit(branch, files, from = 'main') {
    await this.git('checkout', '-q', '-B', branch, from);
    for (const [path, text] of Object.entries(files)) this.write(path, text);
    await this.git('add', '--', ...Object.keys(files));
    await this.git('commit', '-q', '-m', `Change ${Object.keys(files).join(', ')}`);
    const commit = await this.git('rev-parse', 'HEAD');
    await this.git('checkout', '-q', 'main');
    return commit;
  }

  loop = (...args) => this.json('loop', ...args.map(String));

  /** Runs a `loop` command that must end with this exit code, and gives its message. */
  async fails(code, ...args) {
    const result = await this.run('--json', 'loop', ...args.map(String));
    expect(result.code, result.stdout + result.stderr).toBe(code);
    return JSON.parse(result.stdout).error.message;
  }

  isRefused = (...args) => this.fails(3, ...args);

  /** What a train must not leave behind. */
  async leftovers() {
    const worktrees = (await this.git('worktree', 'list')).split('\n').slice(1);
    return [...worktrees, ...readdirSync(this.base).filter((name) => name.startsWith('swarmtop-train-'))];
  }
}
