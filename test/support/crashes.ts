/** Every kind of change, cut short at each call that touches the disk. `npm test` samples what `npm run stress` does. */
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/model/settings.ts';
import { commitPlan } from '../../src/swarm/act/job.ts';
import { auditTrail } from '../../src/swarm/act/undo.ts';
import { boardFiles, someMessages } from './bbs-files.ts';
import { chatFiles, lockOf, QUEUE } from './chat-files.ts';
import { startWithFault } from './faults.ts';
import { inScratch } from './in-scratch.ts';
import { mediatorFiles, shopFiles } from './mediator-files.ts';
import { POND_TASKS, pondConfig, pondFiles } from './pond-files.ts';

const board = () => boardFiles(someMessages(2));
const ESCALATE = 'escalate 03-cart-page --reason agent_request --as frontend';
/** More tasks than are synced in one group. */
const MANY = Array.from({ length: 34 }, (_, at) => `t${at}`);
const manyFailed = () => mediatorFiles(Object.fromEntries(MANY.map((id) => [id, { status: 'failed' }])));

/** Each is the files, the command, and any commands that come before it. */
export const CHANGES = {
  'Pond: a claim, which grows the file': [pondFiles, 'task claim open --agent coder'],
  'Pond: a retry, which shrinks it': [pondFiles, 'task retry failed'],
  'Pond: the first task': [() => ({ 'openclaw.json': pondConfig() }), 'task add Ship'],
  'Pond: an undo': [pondFiles, 'undo --yes', 'task add Ship'],
  'mediator: a skip': [shopFiles, 'task skip 02-payment-api'],
  'Pond: a batch': [pondFiles, 'task skip open failed'],
  'mediator: a batch': [shopFiles, 'task skip 02-payment-api 04-checkout-page 06-docs'],
  'mediator: a large batch': [manyFailed, `task retry ${MANY.join(' ')}`],
  'mediator: a batch that answers an escalation': [shopFiles, 'task skip 02-payment-api 03-cart-page', ESCALATE],
  'mediator: the undo of a batch': [shopFiles, 'undo --yes', 'task skip 02-payment-api 06-docs'],
  'mediator: a new task': [shopFiles, 'task add Ship'],
  'mediator: an escalation': [shopFiles, ESCALATE],
  'mediator: an answer': [shopFiles, 'takeover 03-cart-page', ESCALATE],
  'mediator: a switch of mode': [shopFiles, 'mode commander'],
  'mediator: an abort': [() => shopFiles({ kind: 'content' }), 'abort --yes'],
  'mediator: an undo': [shopFiles, 'undo --yes', 'task add Ship'],
  'BBS: init': [() => ({}), 'bbs init'],
  'BBS: a message': [board, 'bbs add --from dev --to test --type bug --summary Broken'],
  'BBS: a reply': [board, 'bbs reply m-20261201-01 --summary Fixed'],
  'BBS: an archive': [() => ({ ...boardFiles(), 'docs/bbs/cart.md': 'Notes\n' }), 'bbs archive --summary Done --yes'],
  'chat: init': [() => ({}), 'chat init nova atlas'],
  'chat: a turn': [chatFiles, 'chat say Hello --as nova'],
  'chat: a turn under its own lock': [() => ({ ...chatFiles(), [lockOf('nova')]: '' }), 'chat say Hello --as nova'],
  'chat: out of turn': [chatFiles, 'chat say Hello --as iris'],
  'chat: a pass': [chatFiles, 'chat pass'],
  'chat: an unlock': [() => ({ ...chatFiles(), [lockOf('iris')]: '' }), 'chat unlock iris --force'],
  'chat: a restore': [() => ({ ...chatFiles(), [QUEUE]: '{"queue": [' }), 'chat restore nova atlas'],
};

const isOwn = (path) => /\.swarmtop-|\.corrupt-/.test(path);
const without = (tree, isLeftOut) => Object.fromEntries(Object.entries(tree).filter(([path]) => !isLeftOut(path)));
const DOCTOR = { action: 'doctor', actor: { name: 'doctor', isOwner: true, isCertain: true } };

/**
 * Runs a change once for each call that `pick` chooses, with the fault `how` at that call, and checks the files before
 * and after the next writer. Gives the number of runs.
 */
export const cutShort = (name, how, pick = (numbers) => numbers) =>
  inScratch((scratch) => cutShortIn(scratch, name, how, pick));

async function cutShortIn(scratch, name, how, pick) {
  const [files, command, ...earlier] = CHANGES[name];
  for (const [path, content] of Object.entries(files())) scratch.write(path, content);
  // Ahead of the real clock, so that no lock that a run leaves can go stale by itself.
  const now = Date.now() + 9 * 60_000;
  const run = (words, fault = {}) => startWithFault(scratch, words.split(' '), { now, ...fault }).ended;
  for (const words of earlier) expect(await run(words, { now: now - 1000 })).toMatchObject({ code: 0 });
  const copy = (from, to) => {
    rmSync(to, { recursive: true, force: true });
    cpSync(from, to, { recursive: true, preserveTimestamps: true });
  };
  for (const folder of [scratch.dir, scratch.home]) copy(folder, `${folder}.old`);

  const old = scratch.tree();
  const trace = join(scratch.base, 'trace.json');
  expect(await run(command, { trace })).toMatchObject({ code: 0 });
  const fresh = scratch.tree();
  expect(fresh).not.toEqual(old);
  const calls = JSON.parse(scratch.read(trace));
  const numbers = pick([...calls.keys()].filter((at) => how !== 'tear' || calls[at].call.startsWith('write')));

  for (const at of numbers) {
    const where = `${name}, ${how} at ${at}: ${calls[at].call} ${calls[at].path}`;
    for (const folder of [scratch.dir, scratch.home]) copy(`${folder}.old`, folder);
    const { code, signal, stdout, stderr } = await run(command, { how, at });
    const left = without(scratch.tree(), isOwn);
    if (how === 'kill' || how === 'tear') expect(signal, where).toBe('SIGKILL');
    else expect(stderr, where).toMatch(code === 0 ? /^(warning: .*\n)*$/ : /^swarmtop: \/.*\n$/);
    if (how === 'kill') expectEachOldOrNew(left, old, fresh, where);

    await nextWriter(scratch, () => run(command), where);
    const isMade = expectWholeOrAbsent(scratch, { code, stdout, stderr, command }, { old, fresh, left }, where);
    if (signal) expect(auditTrail(await scratch.open()), where).toHaveLength(earlier.length + Number(isMade));
  }
  return numbers.length;
}

/** After the next writer, the change is all there or not at all, as the command reported. Says whether it is there. */
function expectWholeOrAbsent(scratch, { code, stdout, stderr, command }, { old, fresh, left }, where) {
  const isRescued = stdout.includes('because the chat could not be written') || stderr.includes('failed too');
  const tree = without(scratch.tree(), (path) => /\.corrupt-/.test(path) || (isRescued && /-journal/.test(path)));
  const isMade = JSON.stringify(tree) !== JSON.stringify(old);
  expect(tree, where).toEqual(isMade ? without(fresh, isOwn) : old);
  expect(readdirSync(scratch.dir, { recursive: true }).join(), where).not.toContain('.swarmtop-');
  if (code === 0 && !isRescued) expect(isMade, where).toBe(true);
  if (/Nothing was written/.test(stderr)) expect(left, where).toMatchObject(old);
  if (/Nothing was written/.test(stderr) && !command.includes('init')) expect(isMade, where).toBe(false);
  return isMade;
}

function expectEachOldOrNew(left, old, fresh, where) {
  for (const path of Object.keys(without({ ...old, ...fresh, ...left }, isOwn))) {
    // Pond's file may be padded with spaces, and a log is empty between its creation and its first entry.
    const content = (tree) => (path === POND_TASKS ? tree[path]?.trimEnd() : tree[path] || undefined);
    expect([content(old), content(fresh)], `${where}: ${path}`).toContain(content(left));
  }
}

/** A change that writes nothing; or, where no source was made yet, the same command again. */
async function nextWriter(scratch, again, where) {
  const swarm = await scratch.open({
    settings: { thresholds: { ...DEFAULT_SETTINGS.thresholds, lockWaitSeconds: 2 } },
  });
  const [open] = swarm.sources;
  if (open) await commitPlan(swarm, open, DOCTOR, () => ({ summary: '', edits: [] }));
  else expect((await again()).stderr, where).toMatch(/^$|cut short/);
}
