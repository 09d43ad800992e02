/** The lock that lets one swarmtop at a time type to an agent. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { lockHolderPath } from '../../../src/files/lock-holders.ts';
import { AgentMemory } from '../../../src/sources/agents/records/agent-memory.ts';
import { aScratch } from '../../support/scratch.ts';

test('what a killed holder has left is taken over although it has not gone stale', async () => {
  const scratch = aScratch();
  const folder = join(scratch.base, 'agents');
  // With the clocks stopped, no lock grows old.
  vi.useFakeTimers({ toFake: ['Date', 'performance'], now: Date.now() });
  onTestFinished(() => vi.useRealTimers());
  mkdirSync(join(folder, 'locks/key/.swarmtop-lock'), { recursive: true });
  scratch.write(lockHolderPath(join(folder, 'locks/key'), true), '');

  expect(await new AgentMemory(folder, false).withLock('key', async () => 'typed')).toBe('typed');
});

test("one agent's holders take turns, and another agent's does not wait for them", async () => {
  const memory = new AgentMemory(join(aScratch().base, 'agents'), false);
  const order = [];
  let second = null;

  await memory.withLock('one', async () => {
    second = memory.withLock('one', async () => order.push('second'));
    await memory.withLock('two', async () => order.push('other agent'));
    order.push('first');
  });
  await second;

  expect(order).toEqual(['other agent', 'first', 'second']);
});
