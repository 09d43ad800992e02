import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isRunning } from '../../src/programs/recorded-process.ts';
import { openDashboard } from '../support/dashboard.ts';
import { aScratch, eventually } from '../support/scratch.ts';

test('the demo leaves nothing behind when it is quit while an agent waits', async () => {
  const scratch = aScratch();
  const left = () => readdirSync(scratch.base).filter((name) => name.startsWith('swarmtop-demo'));
  const waiter = () => {
    const demo = join(scratch.base, left()[0]);
    const path = readdirSync(demo, { recursive: true }).find((name) => name.includes('.swarmtop-wait-'));
    return JSON.parse(readFileSync(join(demo, path), 'utf8')).pid;
  };
  const screen = await openDashboard(scratch, { args: ['demo'] });
  // The agents' locks come and go, so a listing of their folders can fail and is tried again.
  const pid = await vi.waitFor(waiter, { timeout: 30_000 });
  expect(isRunning(pid)).toBe(true);

  await screen.press('q');
  await screen.ended;

  await eventually(() => isRunning(pid)).toBe(false);
  expect(left()).toEqual([]);
});
