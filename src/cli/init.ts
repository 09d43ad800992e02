/** The terminal's side of `swarmtop init`: its questions, the changes that it shows, and its summary. */

import { createInterface } from 'node:readline/promises';
import { findRepository } from '../files/git-repository.ts';
import { realPath } from '../files/real-path.ts';
import { tryStat } from '../files/try-stat.ts';
import { EXIT_CODES, SwarmError } from '../model/errors.ts';
import { describeProblem } from '../model/records.ts';
import { escapeControls, expandHome, plural } from '../model/text.ts';
import { createContext, loadInit, type Prompt, type SetupConsent, type StepReport } from '../swarm/index.ts';
import { print, printError, printJson } from './print.ts';
import { actorOf, type Flags, hasTerminal } from './session.ts';
import { SKILL } from './skill-text.ts';
import { abortOnSignal } from './waiting-output.ts';

export interface InitOptions {
  agents?: string[];
  /** `false` after `--no-skill`. */
  skill: boolean;
  pause?: boolean;
}

/** A new file that is longer than this is shown by its name and length, until the user asks for all of it. */
const SHOWN_LINES = 20;

export async function runInit(flags: Flags, parts: string[], options: InitOptions): Promise<void> {
  const { agents = [], skill, pause, ...others } = options;
  const { loadSettings, chooseSteps, runSteps } = await loadInit();
  const { settings, problems } = await loadSettings(process.env);
  const context = createContext(process.env, process.cwd(), settings, flags.readOnly);
  const project = projectOf(flags, context.home);
  const { signal } = abortOnSignal();
  const prompt = hasTerminal() && !flags.json ? promptUntil(signal) : undefined;
  const channel = { signal, output: printError, progress: (step: string) => printError(`${step}...`) };
  const session = { context, project, actor: await actorOf(flags), channel };
  const given = Object.entries<string>(others).map(([name, value]) => [
    name.replace(/[A-Z]/, '-$&').toLowerCase(),
    value,
  ]);
  const request = { parts, agents, flags: Object.fromEntries(given), skill: skill ? SKILL : null };

  if (prompt) print(`Setting up ${project}\n\n`);
  const steps = await chooseSteps(request, session, flags.yes && parts.length > 0 ? undefined : prompt);
  const reports = await runSteps(steps, session, consentOf(flags, parts, prompt));
  report(reports, project, flags);
  for (const problem of problems) printError(`warning: ${describeProblem(problem)}. The file is left as it is.`);
  // The summary must be read after an interruption too, so this prompt has a signal of its own.
  if (pause && prompt)
    await promptUntil(abortOnSignal().signal)('\nPress Enter to go back to the dashboard.').catch(() => {});
}

function projectOf({ dir = [], host }: Flags, home: string): string {
  if (host) throw new SwarmError('usage', '"init" makes its files on this machine. Run it there, with ssh.');
  const [named, another] = dir.map((folder) => expandHome(folder, home));
  if (another !== undefined) throw new SwarmError('usage', '"init" needs a single --dir.');
  if (named === undefined) return findRepository(process.cwd())?.root ?? realPath(process.cwd());
  if (!tryStat(named)?.isDirectory()) throw new SwarmError('usage', `${named} is not a folder.`);
  return realPath(named);
}

/** Ctrl-c and the end of input interrupt the whole of `init`, as a signal does. */
function promptUntil(signal: AbortSignal): Prompt {
  return async (question) => {
    const lines = createInterface({ input: process.stdin, output: process.stderr });
    const interrupt = () => void process.emit('SIGINT');
    lines.on('close', interrupt).on('SIGINT', interrupt);
    try {
      return await lines.question(`${escapeControls(question)} `, { signal });
    } catch {
      throw new SwarmError('failed', 'init was interrupted.');
    } finally {
      lines.off('close', interrupt).close();
    }
  };
}

function consentOf({ json, dryRun = false, yes = false }: Flags, named: string[], prompt?: Prompt): SetupConsent {
  const show: SetupConsent['show'] = ({ name }, { diff }, outside) => {
    const where = outside.length > 0 ? ' (outside this project)' : '';
    if (!json) print(`\nAdd ${name}${where}:\n${abridged(diff)}`);
  };
  const confirm: SetupConsent['confirm'] =
    prompt &&
    (async ({ diff }) => {
      for (;;) {
        const choices = abridged(diff) === diff ? '[y/N]' : '[y/N, or s to show all of it]';
        const answer = (await prompt(`Go ahead? ${choices}`)).trim().toLowerCase();
        if (answer !== 's') return answer === 'y' || answer === 'yes';
        print(diff);
      }
    });
  return { dryRun, yes, named, show, confirm };
}

const abridged = (diff: string) =>
  diff.replace(/^(--- \/dev\/null\n.*\n)@@.*\n((?:\+.*\n)+)/gm, (whole, names: string, body: string) => {
    const count = body.split('\n').length - 1;
    return count > SHOWN_LINES ? `${names}(a new file of ${plural(count, 'line')})\n` : whole;
  });

function report(reports: readonly StepReport[], project: string, { json, dryRun }: Flags): void {
  const failure = reports.find((step) => step.result === 'not done');
  if (failure) process.exitCode = EXIT_CODES[failure.code];
  const lines = reports.map((step) => `${step.result}: ${step.name}${'reason' in step ? `. ${step.reason}` : ''}`);
  if (json) {
    const error = failure && { code: failure.code, message: failure.reason };
    return printJson({ action: 'init', summary: lines.join('; '), project, steps: reports, dryRun, error });
  }
  const next = reports.flatMap((step) =>
    step.result === 'done' || step.result === 'already there' ? (step.next ?? []) : [],
  );
  print(['', dryRun ? 'Dry run, nothing was written:' : 'Summary:', ...lines.map((line) => `  ${line}`)].join('\n'));
  for (const warning of reports.flatMap(({ warnings }) => warnings)) printError(`warning: ${warning}`);
  if (next.length > 0 && !dryRun)
    print(['', 'Next:', ...next.map((line) => `  ${line}`), '  Watch it all:  swarmtop'].join('\n'));
  if (failure)
    printError('swarmtop: init did not do all of it. Once the cause is put right, run it again for the rest.');
}
