import { execFileSync, spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { shellQuote } from '../../src/model/text.ts';
import { BIN, eventually } from './scratch.ts';

/** Puts `swarmtop` on the scratch PATH, for shells, tmux and sshd. */
export function installSwarmtop(scratch) {
  const script = `#!/bin/sh\nexec ${shellQuote(process.execPath)} ${shellQuote(BIN)} "$@"\n`;
  return scratch.write(join(scratch.bin, 'swarmtop'), script, 0o755);
}

/** The tests that type run on both of these. `scripts/newest-tmux.sh` installs the second. */
export const TMUXES = ["the system's", 'the newest'];

/** Makes one of `TMUXES` the scratch's tmux, for its servers and for swarmtop. */
export function useTmux(scratch, which) {
  if (which === TMUXES[0]) return scratch;
  const path = process.env.SWARMTOP_TEST_NEWEST_TMUX;
  if (!path) throw new Error('SWARMTOP_TEST_NEWEST_TMUX is not set. Run these tests with their script in `scripts/`.');
  symlinkSync(path, join(scratch.bin, 'tmux'));
  return scratch;
}

/**
 * A tmux server of the test's own, ended with it. With the name `default` it is the one that the scratch's
 * commands find by themselves, as its TMUX_TMPDIR is the scratch folder.
 */
export function aTmux(scratch, { name = 'default', columns = 80, rows = 24 } = {}) {
  installSwarmtop(scratch);
  const tmux = new TmuxServer(scratch, name);
  tmux.run('-f', '/dev/null', 'new-session', '-d', '-s', 'main', '-x', `${columns}`, '-y', `${rows}`, '-c', '/', 'cat');
  tmux.socket = tmux.run('display-message', '-p', '#{socket_path}');
  onTestFinished(() => tmux.kill());
  return tmux;
}

class TmuxServer {
  socket = '';

  constructor(scratch, name) {
    this.scratch = scratch;
    this.name = name;
    this.env = { ...scratch.env, SHELL: '/bin/sh', TERM: 'xterm-256color' };
  }

  run = (...args) =>
    execFileSync('tmux', ['-u', '-L', this.name, ...args], { env: this.env, encoding: 'utf8' }).trimEnd();

  /** Opens a window that runs a shell command, in the background. `agent` sets its `@swarmtop-agent`. */
  open(command, { cwd = this.scratch.dir, agent = '', title = '' } = {}) {
    const id = this.run('new-window', '-d', '-P', '-F', '#{pane_id}', '-t', 'main:', '-c', cwd, command);
    if (agent) this.run('set-option', '-p', '-t', id, '@swarmtop-agent', agent);
    if (title) this.run('select-pane', '-t', id, '-T', title);
    return new TmuxPane(this, id);
  }

  /**
   * Attaches a real client, in a pane of a second server. That pane's screen is what a person would see, with the
   * status line and any popup, and its keys are theirs.
   */
  async attach(size = {}) {
    const outer = aTmux(this.scratch, { name: `outside-${this.name}`, ...size });
    const pane = outer.open(`TMUX= exec tmux -u -L ${this.name} attach -t main`);
    await eventually(() => this.run('list-clients')).toContain('main');
    return pane;
  }

  kill() {
    spawnSync('tmux', ['-S', this.socket, 'kill-server'], { env: this.env });
  }
}

class TmuxPane {
  constructor(server, id) {
    this.server = server;
    this.id = id;
  }

  /** The variables that a program in this pane gets from tmux. */
  get env() {
    return { TMUX: `${this.server.socket},${this.format('#{pid}')},0`, TMUX_PANE: this.id };
  }

  format = (format) => this.server.run('display-message', '-p', '-t', this.id, format);
  screen = (...flags) => this.server.run('capture-pane', '-p', ...flags, '-t', this.id);
  /** Keys by tmux's names: `Enter`, `C-b`, `x`. */
  press = (...keys) => this.server.run('send-keys', '-t', this.id, ...keys);
  type = (text) => this.server.run('send-keys', '-t', this.id, '-l', '--', text);
  shows = (text) => eventually(() => this.screen()).toMatch(text);
  hides = (text) => eventually(() => this.screen()).not.toMatch(text);
}
