/** Handing the terminal to another program: the user's editor, their pager, or the set-up command. */
import { spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { decode } from '../../files/encoding.ts';
import { tryStat } from '../../files/try-stat.ts';
import { causeOf } from '../../model/errors.ts';
import { escapeControls, shellQuote } from '../../model/text.ts';
import type { Ui } from '../ui.ts';
import { currentTab, readyEvidence } from './evidence.ts';
import { waitFor, warn } from './notices.ts';

interface UserProgram {
  /** The command as the user set it, which may have arguments. */
  command: string;
  /** The environment variable that chooses it. */
  variable?: string;
  /** A shell script that runs it on the file `$1`. The path is never part of the script. */
  script: string;
  path?: string;
}

/** A shell reports a program that a signal ended as this number plus the signal's. */
const SIGNALLED = 128;
const COULD_NOT_START = [126, 127];

/** Gives the terminal to the user's own editor or pager, and says afterwards if it did not end well. */
function runInTerminal(
  ui: Ui,
  program: UserProgram,
  report = (failure: string | null): unknown => failure && warn(ui, failure),
): Promise<void> {
  const run = () =>
    new Promise<number>((resolve, reject) => {
      // The trap keeps the shell waiting when the program handles Ctrl-c and goes on.
      const args = ['-c', `trap : INT QUIT; ${program.script}`, 'sh', program.path ?? ''];
      spawn('/bin/sh', args, { stdio: 'inherit', env: ui.swarm.context.env })
        .on('error', reject)
        .on('exit', (code, signal) => resolve(signal ? SIGNALLED + constants.signals[signal] : (code ?? 0)));
    });
  const onEnd = (code: number) => report(code === 0 ? null : describeEnding(program, code));
  return waitFor(ui, `Running ${program.command}`, () => ui.shell.lend(run), onEnd);
}

function describeEnding({ command, variable }: UserProgram, code: number): string {
  if (variable && COULD_NOT_START.includes(code))
    return `${command} could not be started. Set ${variable} to the one that you use.`;
  if (code === SIGNALLED + constants.signals.SIGINT) return `${command} was interrupted with Ctrl-c.`;
  const signal = Object.entries(constants.signals).find(([, number]) => SIGNALLED + number === code);
  return signal ? `${command} was ended by ${signal[0]}.` : `${command} ended with exit code ${code}.`;
}

export async function openInEditor(ui: Ui): Promise<void> {
  const { selection } = ui.store;
  const { readOnly } = ui.swarm.context;
  const path = selection?.item?.path ?? selection?.task?.path ?? selection?.message?.path;
  if (readOnly) return warn(ui, 'swarmtop was started with --read-only.');
  if (!selection || !path) return warn(ui, 'Nothing that has a file is selected.');
  if (selection.view.source.host) return warn(ui, `That file is on ${selection.view.source.host}: ${path}`);
  if (!isAbsolute(path) || !tryStat(path)?.isFile()) return warn(ui, `Not a file: ${path}`);
  await runInTerminal(ui, editorFor(ui, path));
}

function editorFor({ swarm: { context } }: Ui, path: string) {
  const variable = context.env.VISUAL ? 'VISUAL' : 'EDITOR';
  const command = context.env[variable] || 'vi';
  return { command, variable, script: `${command} "$1"`, path };
}

/** Lets the owner write a text in their editor. If that does not end well, `done` gets the old text and the reason. */
export async function editInEditor(
  ui: Ui,
  text: string,
  done: (text: string, failure: string | null) => void,
): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'swarmtop-text-'));
  const path = join(folder, 'text.md');
  writeFileSync(path, text);
  await runInTerminal(ui, editorFor(ui, path), (failure) => {
    try {
      done(failure ? text : decode(readFileSync(path)).text.trimEnd(), failure);
      rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      done(text, `${path}: ${causeOf(error)}. The file has been kept.`);
    }
  });
}

/** Hands the detail's diff, output or history to the user's own pager. */
export async function openInPager(ui: Ui): Promise<void> {
  const shown = currentTab(ui);
  const tab = shown === 'report' ? 'diff' : shown;
  const evidence = readyEvidence(ui, tab);
  if (!evidence) {
    return warn(ui, `No diff, output or history has been read. ${ui.keymap.keyOf('next-tab')} goes to the next tab.`);
  }
  const { env } = ui.swarm.context;
  const variable = tab === 'diff' && env.GIT_PAGER ? 'GIT_PAGER' : 'PAGER';
  const command = env[variable] || 'less';
  const folder = mkdtempSync(join(tmpdir(), 'swarmtop-pager-'));
  try {
    const path = join(folder, `${tab}.txt`);
    // A pager may pass escape sequences on to the terminal.
    writeFileSync(path, escapeControls(evidence.text));
    await runInTerminal(ui, { command, variable, script: `{ ${command}\n} < "$1"`, path });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Hands the terminal to `swarmtop init`, which asks what to set up, and then looks for what it made. */
export async function runSetup(ui: Ui): Promise<void> {
  const { swarm, dryRun } = ui;
  if (swarm.context.readOnly) return warn(ui, 'swarmtop was started with --read-only.');
  const folder = swarm.searchScope.folders.slice(0, 1).flatMap((path) => ['--dir', path]);
  const flags = ['--pause', ...folder, ...(dryRun ? ['--dry-run'] : [])];
  const words = [process.execPath, process.argv[1] ?? '', 'init', ...flags];
  await runInTerminal(ui, { command: 'swarmtop init', script: words.map(shellQuote).join(' ') });
  await swarm.rediscover();
}
