/**
 * One of many processes that change one source at once. Each action opens the swarm anew and goes through `perform`,
 * as a command does. It prints the changes that were acknowledged.
 */
import fc from 'fast-check';
import { DEFAULT_SETTINGS } from '../../src/model/settings.ts';
import { performBatch } from '../../src/swarm/act/batch.ts';
import { perform } from '../../src/swarm/act/perform.ts';
import { createContext } from '../../src/swarm/context.ts';
import { Swarm } from '../../src/swarm/swarm.ts';

const [system, me, wanted, seed] = process.argv.slice(2);
const dice = fc.sample(fc.noBias(fc.nat(9999)), { seed: Number(seed), numRuns: 10_007 });
let thrown = 0;
const roll = (sides) => dice[thrown++ % dice.length] % sides;

/** All go for the first few tasks, so that they do collide. */
function taskMove({ tasks }, tag) {
  const mine = tasks.find(({ status, agent }) => status === 'active' && agent === me);
  const task = tasks.filter(({ status }) => status === 'open' || status === 'failed')[roll(8)];
  if (mine && roll(3) > 0) return roll(3) > 0 ? ['fail', mine.id, { reason: tag }] : ['complete', mine.id];
  if (!task || roll(8) === 0) return ['add', null, { title: tag }];
  const open = tasks.filter(({ status }) => status === 'open').map(({ id }) => id);
  if (open.length > 1 && roll(4) === 0) return ['claim', open.slice(0, 3), { agent: me }];
  if (task.status === 'open') return ['claim', task.id, { agent: me }];
  // These also apply to a task that another process has reopened or claimed meanwhile. Their basis is what
  // this process has read, so the accounts can tell which state they left.
  return [roll(5) > 0 ? 'retry' : 'skip', task.id];
}

function boardMove({ messages }, tag) {
  const message = messages[roll(7)];
  if (!message || roll(2) === 0) return ['post', null, { from: me, to: 'test', type: 'bug', summary: tag }];
  return roll(3) > 0 ? ['handled', message.id] : ['reply', message.id, { from: me, summary: tag }];
}

/** Any process speaks for any member, so that several try to take one turn. */
function chatMove({ queues: [{ order }] }, tag) {
  const as = order[roll(order.length)];
  if (roll(10) === 0) return ['say', null, { text: tag }];
  return roll(6) === 0 ? ['pass', null, {}, as] : ['say', null, { text: tag }, as];
}

const move = { pond: taskMove, mediator: taskMove, bbs: boardMove, chat: chatMove }[system];
const settings = { ...DEFAULT_SETTINGS, thresholds: { ...DEFAULT_SETTINGS.thresholds, lockWaitSeconds: 1500 } };
const context = createContext(process.env, process.cwd(), settings);
const channel = { signal: new AbortController().signal, output() {}, progress() {} };
async function asBatch(swarm, request) {
  const requests = request.target.map((target) => ({ ...request, target }));
  const { outcomes, failures } = await performBatch(swarm, requests, channel);
  if (outcomes.length === 0) throw failures[0].error;
  return outcomes[0];
}

const made = [];
let refused = 0;
while (made.length < Number(wanted)) {
  const swarm = await Swarm.open(context, { folders: [process.cwd()], hosts: [] });
  await swarm.settle({ fetch: () => false, panes: false });
  const tag = `note ${me} ${made.length}.`;
  const [action, target, inputs = {}, as = 'user'] = move(swarm.snapshot, tag);
  const actor = { name: as, isOwner: as === 'user', isCertain: true };
  try {
    const request = { action, source: null, target, inputs, actor };
    const { change, data, warnings } = await (Array.isArray(target)
      ? asBatch(swarm, request)
      : perform(swarm, request, channel));
    made.push({ me, as, action, targets: data?.ids ?? [target], tag, data, warnings, summary: change.summary });
  } catch (error) {
    if (error.code !== 'refused' && error.code !== 'usage') throw error;
    refused++;
  }
}
process.stdout.write(JSON.stringify({ made, refused }));
