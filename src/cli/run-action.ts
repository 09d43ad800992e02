/** Runs an action or an undo from the command line, and reports its outcome. */

import { createInterface } from 'node:readline/promises';
import type { Action, ActionChannel, ActionRequest, Delivery, Inputs, Outcome } from '../model/action.ts';
import { EmptyBatchError, leftOutBy, messageOf, SwarmError } from '../model/errors.ts';
import { describeProblem } from '../model/records.ts';
import { escapeControls } from '../model/text.ts';
import type { SourceKind } from '../model/vocabulary.ts';
import {
  type BatchResult,
  journalKey,
  loadActions,
  loadJournal,
  perform,
  performBatch,
  type Swarm,
  SYSTEMS,
  undo,
  viewsNamed,
} from '../swarm/index.ts';
import { print, printError, printJson } from './print.ts';
import { actorOf, type Flags, hasTerminal, openSwarm, readJournals } from './session.ts';
import { abortOnSignal, writeOrFail } from './waiting-output.ts';

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** What a command with several REFs prints. It throws if the batch changed nothing at all. */
function asOneOutcome({ outcomes, failures }: BatchResult): Outcome {
  const codes = failures.map(({ error }) => (error instanceof SwarmError ? error.code : 'failed'));
  const leftOut = leftOutBy(failures);
  if (outcomes.length === 0)
    throw new EmptyBatchError(
      (['failed', 'refused'] as const).find((code) => codes.includes(code)) ?? 'usage',
      failures.map(({ error }) => messageOf(error)).join('\n'),
      leftOut,
    );
  // A refusal only leaves its target out. A disk error or an interruption must still fail the command.
  if (codes.includes('failed') || outcomes.some(({ data }) => data?.taken === false)) process.exitCode = 1;
  const joined = (part: (outcome: Outcome) => string | undefined) =>
    outcomes.flatMap((outcome) => part(outcome) ?? []).join('\n');
  const deliveries = outcomes.flatMap(({ delivery }) => delivery ?? []);
  return {
    summary: joined(({ summary }) => summary),
    diff: joined(({ diff }) => diff),
    line: joined(({ line }) => line) || undefined,
    delivery: deliveries.length > 0 ? Promise.all(deliveries).then(asOneDelivery) : undefined,
    data: {
      ...(outcomes.length === 1 && outcomes[0]?.data),
      ids: outcomes.flatMap(({ data }) => data?.ids ?? data?.id ?? []),
      leftOut: [...outcomes.flatMap(({ data }) => listIn(data?.leftOut)), ...leftOut],
    },
    warnings: [
      ...outcomes.flatMap(({ warnings = [] }) => warnings),
      ...leftOut.map(({ ref, reason }) => `Left out ${ref}: ${reason}`),
    ],
  };
}

const asOneDelivery = (deliveries: Delivery[]): Delivery => ({
  told: deliveries.every(({ told }) => told),
  note: [...new Set(deliveries.map(({ note }) => note))].join('; '),
});

const { select } = await loadActions();

export async function runAction(action: Action, targets: string[], inputs: Inputs, flags: Flags): Promise<void> {
  const [target = null] = targets;
  if (action.target === 'folder' && flags.host) {
    throw new SwarmError('usage', `"${action.command}" makes its files on this machine. Run it there, with ssh.`);
  }
  // A running agent can be in any project. A task's bare id means the nearest project's.
  const followsAgents = ['agent', 'item', 'subject'].includes(action.target);
  const swarm = await openSwarm(flags, { mayBeMissing: action.target === 'folder', ref: target ?? '', followsAgents });
  // With a config that was not read, the action may send notices that its owner had switched off.
  for (const problem of swarm.problems) printError(`warning: ${describeProblem(problem)}`);
  const fetch = (kind: SourceKind) => [target, ...targets].some((each) => mayBeMeant(kind, action, each, flags.source));
  const request = {
    ...(await commonRequest(flags)),
    action: action.name,
    source: flags.source ?? machineSource(swarm, action, flags),
    target,
    inputs,
  };
  const requests = targets.length > 1 ? [...new Set(targets)].map((each) => ({ ...request, target: each })) : [request];
  await swarm.settle({
    fetch,
    panes: followsAgents || isForMachine(action) || action.isTypedToAgent || swarm.searchScope.followsAgents === true,
  });
  // A command does not wait for the config's hosts unless it names something that this machine does not have.
  if (flags.host || (swarm.hosts.length > 0 && !requests.every((each) => isHere(swarm, action, each)))) {
    await swarm.connect(false, action.kinds.filter(fetch));
  }
  if (targets.length > 1) {
    const members = action.inputs.some(({ positional }) => positional) ? namedOnce(swarm, action, requests) : requests;
    return report(
      await withChannel(async (channel) => asOneOutcome(await performBatch(swarm, members, channel))),
      action.name,
      flags,
    );
  }
  const printResult = (outcome: Outcome) => writeOrFail(process.stdout, () => report(outcome, action.name, flags));
  await report(
    await withChannel((channel) =>
      perform(swarm, request, { ...channel, printResult, event: flags.json ? printError : print }),
    ),
    action.name,
    flags,
  );
}

/** Whether it acts on the source that every machine has of its own, as starting an agent does. */
const isForMachine = ({ target, kinds }: Action) =>
  target === 'source' && SYSTEMS.some(({ kind, alwaysAt }) => alwaysAt && kinds.includes(kind));

/** For such an action, `--host` says where it happens. */
function machineSource(swarm: Swarm, action: Action, { host: hosts = [], dir = [], project }: Flags): string | null {
  if (!isForMachine(action)) return null;
  if (project !== undefined || hosts.length + dir.length > 1) {
    throw new SwarmError(
      'usage',
      `"${action.command}" works in one place. Name its folder with --dir or --host, once.`,
    );
  }
  return hosts.length === 0 ? null : `${action.kinds[0]}@${swarm.hosts[0]?.name}`;
}

/** Text without its quotes reads as further REFs, so a REF that names nothing stops the whole command. */
function namedOnce(swarm: Swarm, action: Action, requests: ActionRequest[]): ActionRequest[] {
  const refOf = (request: ActionRequest) => {
    try {
      return select(swarm, action, request).subject?.ref;
    } catch (error) {
      throw new SwarmError('usage', `${messageOf(error)}\nNothing was sent. Put text of several words in quotes.`);
    }
  };
  return [...new Map(requests.map((request) => [refOf(request), request])).values()];
}

/** Whether the command could mean a source of this kind. One on a local file should not wait for a forge. */
function mayBeMeant(kind: SourceKind, action: Action, target: string | null, source: string | undefined): boolean {
  const namedSources = [source, target?.includes(':') ? target : undefined];
  if (!action.kinds.includes(kind) || !namedSources.every((name) => name?.startsWith(kind) ?? true)) return false;
  const id = target?.replace(/^.*:|@.*$/g, '');
  const { commands, agents } = SYSTEMS.find((system) => system.kind === kind) ?? {};
  // Of the running agents only an overlap's item needs fetching, and no answer to a request waits for that.
  if (agents) return action.target !== 'agent' && !action.settles && /@o/.test(target ?? '');
  return id === undefined || action.kinds.length === 1 || (commands?.idPattern?.test(id) ?? false);
}

function isHere(swarm: Swarm, action: Action, request: ActionRequest): boolean {
  try {
    return action.target === 'folder' || Boolean(select(swarm, action, request));
  } catch {
    return false;
  }
}

export async function runUndo(flags: Flags, id?: string): Promise<void> {
  const swarm = await readJournals(flags);
  const { changeToUndo, finishBeforeUndo } = await loadJournal();
  const finished = id === undefined ? await finishBeforeUndo(swarm, await commonRequest(flags)) : [];
  for (const warning of finished) printError(`warning: ${warning}`);
  const places = viewsNamed(swarm, flags.source ?? null).map(({ source }) => journalKey(source));
  const entry = changeToUndo(swarm, await actorOf(flags), id);
  if (!places.includes(entry.place)) {
    const where = `Your ${id ? '' : 'last '}change, "${entry.summary}", was in ${entry.source}, not ${flags.source}`;
    throw new SwarmError('refused', `${where}. Nothing was undone.`);
  }
  const request = { ...(await commonRequest(flags)), target: entry.id };
  await report(await withChannel((channel) => undo(swarm, request, channel)), 'undo', flags);
}

const commonRequest = async (flags: Flags) => ({
  actor: await actorOf(flags),
  dryRun: flags.dryRun,
  confirmed: flags.yes ? ('flag' as const) : undefined,
});

export async function withChannel(work: (channel: ActionChannel) => Promise<Outcome>): Promise<Outcome> {
  const { signal, stop } = abortOnSignal();
  try {
    return await work({
      signal,
      output: (chunk) => void process.stderr.write(escapeControls(chunk)),
      progress: (step) => printError(`${step}...`),
      ask: hasTerminal() ? (question) => ask(question, signal) : undefined,
    });
  } finally {
    stop();
  }
}

async function ask(question: string, signal: AbortSignal): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return /^y(es)?$/i.test((await lines.question(`${escapeControls(question)}\nGo ahead? [y/N] `, { signal })).trim());
  } catch {
    return false;
  } finally {
    lines.close();
  }
}

function describeDelivery({ told, note }: Delivery, line: string | undefined): string {
  if (told) return `Told: ${note}.`;
  return line === undefined ? `Not told: ${note}.` : `Not told: ${note}. Say to the agent:\n  ${line}`;
}

async function report(outcome: Outcome, action: string, flags: Flags): Promise<void> {
  if (outcome.data?.taken === false) process.exitCode = 1;
  if (!outcome.printed) await (flags.json ? reportAsJson(outcome, action, flags) : reportAsText(outcome, flags));
}

function printWarnings({ warnings = [] }: Outcome): void {
  for (const warning of warnings) printError(`warning: ${warning}`);
}

async function reportAsText(outcome: Outcome, { dryRun }: Flags): Promise<void> {
  const { summary, text, diff = '', line } = outcome;
  print(text ?? (dryRun ? `Dry run, nothing was written: ${summary}` : summary));
  print(diff);
  printWarnings(outcome);
  const delivery = await outcome.delivery;
  if (delivery) print(describeDelivery(delivery, line));
}

async function reportAsJson(outcome: Outcome, action: string, { dryRun }: Flags): Promise<void> {
  const { summary, data, json, text, diff = '', line = null, warnings = [] } = outcome;
  if (json !== undefined) printWarnings(outcome);
  const delivery = await outcome.delivery;
  const heard = { told: delivery?.told ?? null, delivery: delivery?.note ?? null, line };
  const standard = { action, summary, ...data, text, ...heard, warnings, ...(dryRun && { dryRun, diff }) };
  printJson(json === undefined ? standard : json);
}
