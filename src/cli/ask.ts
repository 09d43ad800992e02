/** `swarmtop ask` puts a question into the owner's inbox, and blocks until it is answered. */

import { realpathSync } from 'node:fs';
import { tryStat } from '../files/try-stat.ts';
import { causeOf, EXIT_CODES, errnoOf, SwarmError } from '../model/errors.ts';
import { throwIfRefused } from '../model/plan.ts';
import { DEFAULT_SETTINGS } from '../model/settings.ts';
import { escapeControls, expandHome } from '../model/text.ts';
import { createContext, loadAsk, type Question, type Reply } from '../swarm/index.ts';
import { print, printError, printJson } from './print.ts';
import { actorOf, type Flags } from './session.ts';
import { abortOnSignal, writeOrFail } from './waiting-output.ts';

const { checkOptions, questionsFolder, waitForAnswer } = await loadAsk();

export interface AskOptions {
  option?: string[];
  timeout?: number;
}

export async function askOwner(flags: Flags, text: string, { option = [], timeout }: AskOptions): Promise<void> {
  const { home, stateFolder } = createContext(process.env, process.cwd(), DEFAULT_SETTINGS);
  const question = await checkedQuestion(flags, text, option, home);
  if (flags.dryRun) {
    const summary = `Dry run, nothing was written: would ask "${question.text}"`;
    return flags.json ? printJson({ action: 'ask', summary, dryRun: true, question }) : print(summary);
  }
  if (flags.readOnly) throw new SwarmError('refused', 'swarmtop was started with --read-only. Nothing was written.');

  const folder = questionsFolder(stateFolder);
  const isAnswered = await waitForAnswer({
    folder,
    idPrefix: 'q',
    question,
    signal: abortOnSignal().signal,
    timeout,
    deliver: (reply) => printReply(reply as Reply, flags),
  }).catch((error) => {
    if (error instanceof SwarmError) error.message += ' The question was withdrawn.';
    if (error instanceof SwarmError || errnoOf(error) === undefined) throw error;
    const place = errnoOf(error) === 'EPIPE' ? 'The answer could not be printed' : folder;
    throw new SwarmError('failed', `${place}: ${causeOf(error)}.`);
  });
  if (!isAnswered) throw new SwarmError('failed', `The question was removed from ${folder} with no answer.`);
}

async function checkedQuestion(flags: Flags, text: string, options: string[], home: string): Promise<Question> {
  if (flags.host) throw new SwarmError('usage', '"ask" asks on this machine. The owner sees it there, or with --host.');
  if (text.trim() === '') throw new SwarmError('usage', 'TEXT is needed: the question.');
  throwIfRefused(checkOptions(options));
  const [named = '.', another] = flags.dir ?? [];
  if (another !== undefined) throw new SwarmError('usage', '"ask" needs a single --dir.');
  const folder = expandHome(named, home);
  if (!tryStat(folder)?.isDirectory()) throw new SwarmError('usage', `${named} is not a folder.`);
  const actor = await actorOf(flags);
  return { text: text.trim(), options, folder: realpathSync.native(folder), asker: actor.isOwner ? null : actor.name };
}

/** Standard output holds the answer alone, so that a script can compare it. */
async function printReply(reply: Reply, { json }: Flags): Promise<void> {
  const { stdout, stderr } = process;
  const { note } = reply;
  if (reply.is === 'answer') {
    const { answer } = reply;
    await writeOrFail(stdout, () => (json ? printJson({ answer, note }) : stdout.write(`${escapeControls(answer)}\n`)));
    if (note && !json) await writeOrFail(stderr, () => printError(`Note: ${note}`));
    return;
  }
  process.exitCode = EXIT_CODES.refused;
  const message = `The owner declined to answer${note ? `: ${note}` : '.'}`;
  if (json) await writeOrFail(stdout, () => printJson({ error: { code: 'refused', message }, note }));
  else await writeOrFail(stderr, () => printError(`swarmtop: ${message}`));
}
