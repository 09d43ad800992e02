/**
 * Asks git small questions from code that cannot wait for a promise. An answer is kept, in memory and in the state
 * folder, until one of the files that it depends on changes. So git runs once for each change, not for each look or start.
 */
import * as z from 'zod/mini';
import { fingerprint } from '../model/fingerprint.ts';
import { SECOND } from '../model/time.ts';
import { StateStore } from './state-store.ts';
import { tryStat } from './try-stat.ts';

type Environment = Record<string, string | undefined>;
type Answer = [question: string, stamp: string, output: string];

const RECORD = 'git-answers';
const MOST_KEPT = 200;
const TIMEOUT_MS = 10 * SECOND;
const RETRY_MS = 15 * SECOND;

const recordSchema = z.lazy(() => z.object({ answers: z.array(z.tuple([z.string(), z.string(), z.string()])) }));
const failures = new Map<string, { stamp: string; until: number }>();
let setup: { env: Environment; store?: StateStore<{ answers: Answer[] }>; readOnly?: boolean } = { env: process.env };
let answers: Map<string, Answer> | undefined;

/** Says where this process finds git, and where it keeps the answers. */
export function setUpGitAnswers(env: Environment, stateFolder: string, readOnly: boolean): void {
  setup = { env, store: new StateStore(stateFolder, recordSchema), readOnly };
}

/** Git replaces a file to change it, so the file's stamp changes even within one step of the file system's clock. */
export function stampOf(path: string): string {
  const stats = tryStat(path);
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
}

/** What a git command that only reads printed, or `null` if it failed. `gitFolder` may also be a `.git` file. */
export function askGit(gitFolder: string, args: readonly string[], dependsOn: readonly string[]): string | null {
  const question = [gitFolder, ...args].join(' ');
  const stamp = fingerprint(dependsOn.map(stampOf));
  answers ??= new Map(setup.store?.read(RECORD)?.answers.map((answer) => [answer[0], answer]));
  const known = answers.get(question);
  if (known?.[1] === stamp) return known[2];
  const failure = failures.get(question);
  if (failure?.stamp === stamp && performance.now() < failure.until) return null;

  const output = runGit(gitFolder, args);
  answers.delete(question);
  if (output === null) failures.set(question, { stamp, until: performance.now() + RETRY_MS });
  else {
    answers.set(question, [question, stamp, output]);
    if (!setup.readOnly) setup.store?.tryWrite(RECORD, { answers: [...answers.values()].slice(-MOST_KEPT) });
  }
  return output;
}

function runGit(gitFolder: string, args: readonly string[]): string | null {
  // `node:child_process` brings the network modules along, and most commands start no program.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  // The variables that git sets for a hook would turn the question on another repository, so none is passed on.
  const env = { PATH: setup.env.PATH, HOME: setup.env.HOME };
  const options = { env, cwd: '/', encoding: 'utf8', timeout: TIMEOUT_MS, maxBuffer: Infinity } as const;
  const { status, stdout } = spawnSync('git', [`--git-dir=${gitFolder}`, ...args], options);
  return status === 0 ? stdout : null;
}
