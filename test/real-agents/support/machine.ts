import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { shellQuote } from '../../../src/model/text.ts';
import { aScratch, type Scratch } from '../../support/scratch.ts';
import { aTmux } from '../../support/tmux.ts';
import { startCodexDaemon } from './codex-daemon.ts';
import { executableOf, PROGRAMS, type ProgramName } from './programs.ts';
import { ScriptedModel } from './scripted-model.ts';
import type { Turn } from './turns.ts';

type Tmux = ReturnType<typeof aTmux>;
type Pane = ReturnType<Tmux['open']>;

export interface StartOptions {
  /** The folder name of the git repository to work in, which is made if it is missing. The default is `shop`. */
  project?: string;
  /** With `false`, the program stops at its trust dialog, and `start` does not wait for its input box. */
  trusted?: boolean;
  planMode?: boolean;
  /** Runs Codex's thread in its shared daemon, which is started first and stopped when the test ends. */
  daemon?: boolean;
  /** Runs the program in a terminal that the test can read and swarmtop cannot find. */
  outsideTmux?: boolean;
  args?: string[];
  env?: Record<string, string>;
}

/** A user's machine: a scratch HOME, and the tmux server that the scratch's commands find by themselves. */
export const aMachine = ({ scratch = aScratch(), columns = 120, rows = 40 } = {}) =>
  new Machine(scratch, { columns, rows });

/** When the test has finished, ends each process that still works in its scratch folder, by its id. Call it first. */
export function endLeftovers({ base }: Scratch) {
  onTestFinished(() => {
    for (const pid of existsSync('/proc/self') ? readdirSync('/proc').filter(Number) : []) {
      try {
        if (readlinkSync(`/proc/${pid}/cwd`).startsWith(`${base}/`)) process.kill(Number(pid), 'SIGKILL');
      } catch {
        // It has ended meanwhile, or is another user's.
      }
    }
  });
}

class Machine {
  readonly scratch: Scratch;
  readonly tmux: Tmux;
  /** Set once Codex's daemon has been started. */
  stopCodexDaemon: (() => Promise<void>) | null = null;
  private readonly size: { columns: number; rows: number };
  private hiddenTmux: Tmux | null = null;

  constructor(scratch: Scratch, size: { columns: number; rows: number }) {
    this.scratch = scratch;
    this.size = size;
    endLeftovers(scratch);
    this.tmux = aTmux(scratch, size);
    // Codex runs commands in a login shell, whose system profile replaces the PATH.
    scratch.write(join(scratch.home, '.profile'), `PATH=${shellQuote(scratch.env.PATH)}\n`);
  }

  /** Starts a program from a shell in a new window, as a user does, and waits until it takes a prompt. */
  async start(name: ProgramName, options: StartOptions = {}): Promise<RealAgent> {
    const { project = 'shop', trusted = true, planMode = false, daemon = false, outsideTmux = false } = options;
    const { scratch } = this;
    const program = PROGRAMS[name];
    const repository = this.repository(project);
    const model = await new ScriptedModel(program.api, repository).listen();
    const launch = program.prepare({ scratch, repository, modelUrl: model.url, trusted, planMode, daemon });
    this.install(name);
    if (daemon) this.stopCodexDaemon ??= await startCodexDaemon(scratch, launch.env);

    const variables = Object.entries({ ...launch.env, ...options.env }).map((pair) => shellQuote(pair.join('=')));
    const shell = `exec env ${outsideTmux ? '-u TMUX -u TMUX_PANE' : ''} ${variables.join(' ')} bash --norc --noprofile`;
    const pane = (outsideTmux ? this.hiddenTerminals() : this.tmux).open(shell, { cwd: repository });
    await pane.shows(/bash-[\d.]+[$#]/);
    pane.type([name, ...launch.args, ...(options.args ?? [])].map(shellQuote).join(' '));
    pane.press('Enter');

    const agent = new RealAgent(name, pane, model, repository);
    if (trusted) await agent.isReady();
    if (trusted && planMode && name === 'codex') await enterCodexPlanMode(pane);
    return agent;
  }

  /** Puts a program on the scratch PATH under its usual name. `start` does so by itself. */
  install(name: ProgramName) {
    const link = join(this.scratch.bin, name);
    if (!existsSync(link)) symlinkSync(executableOf(name), link);
  }

  /** The path of a git repository with one commit on `main`, made on first use. */
  repository(project: string): string {
    const path = join(this.scratch.base, project);
    if (existsSync(join(path, '.git'))) return path;
    mkdirSync(path, { recursive: true });
    const git = (...args: string[]) => execFileSync('git', args, { cwd: path, env: this.scratch.env });
    git('init', '--quiet', '--initial-branch', 'main');
    git(
      '-c',
      'user.name=Test',
      '-c',
      'user.email=test@example.com',
      'commit',
      '--quiet',
      '--allow-empty',
      '-m',
      'Start',
    );
    return path;
  }

  /** A second tmux server whose socket is outside the scratch's TMUX_TMPDIR. It stands in for a terminal window. */
  private hiddenTerminals(): Tmux {
    if (this.hiddenTmux) return this.hiddenTmux;
    const folder = join(this.scratch.base, 'hidden');
    mkdirSync(folder);
    const elsewhere = Object.assign(Object.create(this.scratch), { env: { ...this.scratch.env, TMUX_TMPDIR: folder } });
    this.hiddenTmux = aTmux(elsewhere, this.size);
    return this.hiddenTmux;
  }
}

/** Codex has no flag for its plan mode, and ignores the key until it has loaded its list of modes. */
async function enterCodexPlanMode(pane: Pane) {
  const screenAfterTrying = async () => {
    if (/Plan mode [(·]/.test(pane.screen())) return pane.screen();
    // The key switches the mode off again, so it is repeated only once a letter that follows it has been drawn.
    pane.press('BTab');
    pane.type('x');
    await pane.shows(/› x/);
    pane.press('BSpace');
    await pane.shows('Ask Codex to do anything');
    return '';
  };
  await expect.poll(screenAfterTrying, { timeout: 120_000, interval: 1000 }).toMatch(/Plan mode [(·]/);
}

export class RealAgent {
  readonly program: ProgramName;
  readonly pane: Pane;
  readonly model: ScriptedModel;
  /** The repository that it works in. */
  readonly dir: string;

  constructor(program: ProgramName, pane: Pane, model: ScriptedModel, dir: string) {
    this.program = program;
    this.pane = pane;
    this.model = model;
    this.dir = dir;
  }

  /** Waits for the input box. Start-up is slow on a loaded machine, so this waits longer than `pane.shows`. */
  isReady = () =>
    expect.poll(() => this.pane.screen(), { timeout: 120_000, interval: 100 }).toMatch(PROGRAMS[this.program].ready);

  /** Scripts the model's next turns, types a short prompt as the user would, and waits until the model has it. */
  async prompt(text: string, ...turns: Turn[]) {
    const requestsBefore = this.model.requests.length;
    this.model.will(...turns);
    this.pane.type(text);
    await this.pane.shows(text);
    // Codex and Gemini CLI take an Enter that closely follows typing for part of a paste.
    await sleep(300);
    this.pane.press('Enter');
    await expect.poll(() => this.model.requests.length, { timeout: 60_000 }).toBeGreaterThan(requestsBefore);
  }

  /** Waits until the pane shows the prompt for a command. */
  asksToRun = () => this.pane.shows(PROGRAMS[this.program].commandPrompt);

  /** Presses a key at a prompt that has just appeared. Claude Code ignores keys in a prompt's first moments. */
  async choose(key: string) {
    await sleep(1000);
    this.pane.press(key);
  }

  has = (path: string) => existsSync(join(this.dir, path));
  read = (path: string) => readFileSync(join(this.dir, path), 'utf8');
}
