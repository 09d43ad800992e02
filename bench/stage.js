// A scratch HOME, the projects in it, and the ways to start each program there.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installBacklog, installLazygit } from './peers.js';
import { ANY_TITLE, writeBacklog, writeRepository, writeSwarm } from './projects.js';
import { closeAll, Terminal } from './terminal.js';

export const SWARMTOP = [process.execPath, fileURLToPath(new URL('../bin/swarmtop.js', import.meta.url))];
const CHANGED_FILES = 1000;

export class Stage {
  /** The peers that have been used, by name. */
  peers = {};
  #base = realpathSync(mkdtempSync(join(tmpdir(), 'swarmtop-bench-')));
  #projects = new Set();
  env = {
    HOME: join(this.#base, 'home'),
    PATH: process.env.PATH,
    TMUX_TMPDIR: this.#base,
    TERM: 'xterm-256color',
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    GIT_CONFIG_NOSYSTEM: '1',
  };

  constructor() {
    mkdirSync(this.env.HOME);
  }

  /** The folder of that name, which `write` fills the first time. */
  project(name, write) {
    const folder = join(this.#base, name, 'shop');
    if (!this.#projects.has(name)) write(folder);
    this.#projects.add(name);
    return folder;
  }

  swarm(count) {
    return this.swarmtopIn(this.project(`swarm-${count}`, (folder) => writeSwarm(folder, count)));
  }

  swarmtopIn(folder) {
    return this.program(SWARMTOP, folder, [], ANY_TITLE);
  }

  backlog(count) {
    this.peers.backlog ??= installBacklog();
    const folder = this.project(`backlog-${count}`, (at) => writeBacklog(at, count, this.env));
    return this.program(this.peers.backlog.command, folder, ['board'], ANY_TITLE);
  }

  lazygit() {
    this.peers.lazygit ??= installLazygit();
    const folder = this.project('repository', (at) => writeRepository(at, CHANGED_FILES, this.env));
    return this.program(this.peers.lazygit.command, folder, [], '00001-task.md');
  }

  program(command, folder, screenArgs = [], firstFrame = '') {
    const start = (args) => new Terminal([...command, ...args], folder, this.env);
    const open = async () => {
      const terminal = start(screenArgs);
      return { terminal, ms: (await terminal.shows(firstFrame)) - terminal.startedAt };
    };
    return {
      folder,
      start,
      async timeFirstFrame() {
        const { terminal, ms } = await open();
        await terminal.quiet(500);
        await terminal.close();
        return { ms };
      },
      /** With its start-up behind it. */
      async open() {
        const { terminal } = await open();
        await terminal.quiet(1500);
        return terminal;
      },
      /** From start to exit. A run that fails, or does not print what it should, ends the benchmark. */
      async time(args, expected = '') {
        const terminal = start(args);
        const { exitCode, at } = await terminal.ended;
        if (exitCode !== 0) throw new Error(`${args.join(' ')} exited with ${exitCode}:\n${terminal.text}`);
        await terminal.shows(expected);
        return { ms: at - terminal.startedAt };
      },
    };
  }

  remove() {
    closeAll();
    rmSync(this.#base, { recursive: true, force: true, maxRetries: 5 });
  }
}
