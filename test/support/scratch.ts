import { spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/model/settings.ts';
import { aimAt } from '../../src/swarm/act/basis.ts';
import { perform } from '../../src/swarm/act/perform.ts';
import { select } from '../../src/swarm/act/select.ts';
import { actionNamed } from '../../src/swarm/actions.ts';
import { createContext } from '../../src/swarm/context.ts';
import { Swarm } from '../../src/swarm/swarm.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(ROOT, 'bin/swarmtop.js');

/** Waits for something that another process does. */
export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 25 });

/** A scratch project folder with a scratch HOME beside it, removed when the test ends. */
export function aScratch(files = {}) {
  const scratch = new Scratch();
  onTestFinished(() => scratch.remove());
  for (const [path, content] of Object.entries(files)) scratch.write(path, content);
  return scratch;
}

export class Scratch {
  base = realpathSync(mkdtempSync(join(tmpdir(), 'swarmtop-test-')));
  dir = join(this.base, 'shop');
  home = join(this.base, 'home');
  /** First on the PATH, for stand-in commands. */
  bin = join(this.base, 'bin');
  children = new Set();
  env = {
    HOME: this.home,
    PATH: `${this.bin}:/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin`,
    LANG: 'C.UTF-8',
    TZ: process.env.TZ,
    TMPDIR: this.base,
    TMUX_TMPDIR: this.base,
    GIT_CONFIG_NOSYSTEM: '1',
  };

  constructor() {
    for (const folder of [this.dir, this.home, this.bin]) mkdirSync(folder);
    symlinkSync(process.execPath, join(this.bin, 'node'));
  }

  path = (path) => resolve(this.dir, path);
  read = (path) => readFileSync(this.path(path), 'utf8');
  bytes = (path) => readFileSync(this.path(path));
  has = (path) => existsSync(this.path(path));

  write(path, content, mode = undefined) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), content, { mode });
    return this;
  }

  /** Makes a file look `minutes` old. */
  age(path, minutes) {
    const then = new Date(Date.now() - minutes * 60_000);
    utimesSync(this.path(path), then, then);
    return this;
  }

  config(settings) {
    return this.write(join(this.home, '.config/swarmtop/config.json'), JSON.stringify(settings, null, 2));
  }

  /** Every file of the project with its bytes, for showing that nothing else changed. */
  tree() {
    const files = readdirSync(this.dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const paths = files.map((entry) => relative(this.dir, join(entry.parentPath, entry.name))).sort();
    return Object.fromEntries(paths.map((path) => [path, this.bytes(path).toString('latin1')]));
  }

  /** Starts the real command, with no terminal. `ended` gives its exit code and output. */
  start(args, { env = {}, cwd = this.dir, input = '', node = [] } = {}) {
    const child = spawn(process.execPath, [...node, BIN, ...args], { cwd, env: { ...this.env, ...env } });
    const seen = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (chunk) => {
        seen[name] += chunk;
      });
    }
    child.stdin.on('error', () => {}).end(input);
    this.children.add(child);
    const ended = new Promise((done) =>
      child.on('close', (code, signal) => {
        this.children.delete(child);
        done({ code, signal, ...seen });
      }),
    );
    return { child, seen, ended };
  }

  run = (...args) => this.start(args).ended;

  /** Runs a command that must succeed, and gives its JSON. */
  async json(...args) {
    const { code, stdout, stderr } = await this.run('--json', ...args);
    expect(code, stdout + stderr).toBe(0);
    return JSON.parse(stdout);
  }

  /** The swarm in this process: much quicker than a command, for many cases or with a clock of its own. */
  async open({ now = Date.now, settings = {}, agents = undefined } = {}) {
    const context = { ...createContext(this.env, this.dir, { ...DEFAULT_SETTINGS, ...settings }), now, agents };
    const swarm = await Swarm.open(context, { folders: [this.dir], hosts: [] });
    await swarm.settle({ fetch: () => true });
    return swarm;
  }

  /** What a prompt that is opened now would aim at. `act` takes it as `seen`, to decide later on what was shown. */
  async see(name, target = null, inputs = {}, { source = null, ...options } = {}) {
    const action = actionNamed(name);
    return aimAt(action, select(await this.open(options), action, { source, target }), inputs);
  }

  /** Performs an action in this process, already confirmed. Rejects with the `SwarmError`. */
  async act(action, target = null, inputs = {}, options = {}) {
    const { as = 'user', source = null, seen = {}, signal = new AbortController().signal } = options;
    const actor = { name: as, isOwner: as === 'user', isCertain: true };
    const channel = { signal, output() {}, progress() {} };
    return perform(
      await this.open(options),
      { action, source, target, ...seen, inputs, actor, confirmed: 'flag' },
      channel,
    );
  }

  remove() {
    for (const child of this.children) child.kill('SIGKILL');
    // A dashboard whose terminal has just gone may still be saving its state, so the whole removal is tried again.
    for (let tries = 20; ; tries--) {
      try {
        return rmSync(this.base, { recursive: true, force: true, maxRetries: 2 });
      } catch (error) {
        if (tries === 0) throw error;
      }
    }
  }
}
