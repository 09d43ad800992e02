import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isRunning } from '../../src/programs/is-running.ts';
import { openDashboard } from '../support/dashboard.ts';
import { aScratch, eventually } from '../support/scratch.ts';

test('the demo leaves nothing behind when it is quit while an agent waits', async () => {
  const scratch = aScratch();
  const left = () => readdirSync(scratch.base).filter((name) => name.startsWith('swarmtop-demo'));
  const waiter = () => {
    const demo = join(scratch.base, left()[0]);
    const path = readdirSync(demo, { recursive: true }).find((name) => /escalations\/.*\.json$/.test(name));
    return JSON.parse(readFileSync(join(demo, path), 'utf8')).waiter.pid;
  };
  const screen = await openDashboard(scratch, { args: ['demo'] });
  await eventually(waiter).toBeGreaterThan(0);
  const pid = waiter();

  await screen.press('q');
  await screen.ended;

  await eventually(() => isRunning(pid)).toBe(false);
  expect(left()).toEqual([]);
});
