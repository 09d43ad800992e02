import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { POND_TASKS, pondFiles, pondTask } from './pond-files.ts';
import { aScratch } from './scratch.ts';

/** Claims `count` tasks while another process keeps saving stale copies. Each claim must stand or be reported. */
export async function claimBesideLocklessWriter(count) {
  const ids = Array.from({ length: count }, (_, number) => `t${1000 + number}`);
  const scratch = aScratch(pondFiles({ tasks: ids.map((id) => pondTask(id)) }));
  scratch.env.SWARMTOP_NO_NOTICES = '1';
  const program = fileURLToPath(new URL('lockless-writer.mjs', import.meta.url));
  const writer = spawn(process.execPath, [program, scratch.path(POND_TASKS)], { stdio: ['pipe', 'pipe', 'inherit'] });
  scratch.children.add(writer);
  await once(writer.stdout, 'data');

  const at = Date.now();
  const acknowledged = [];
  for (const id of ids) {
    try {
      await scratch.act('claim', id, { agent: 'coder' }, { now: () => at });
      acknowledged.push(id);
    } catch (error) {
      if (!['failed', 'usage'].includes(error.code)) throw error;
    }
  }
  writer.stdin.end();
  await once(writer, 'close');

  const { tasks, inbox, problems } = (await scratch.open({ now: () => at })).snapshot;
  const lost = acknowledged.filter((id) => tasks.find((task) => task.id === id)?.status !== 'active');
  const reported = inbox.filter(({ kind }) => kind === 'overwritten').map(({ subject }) => subject);
  // Two writers in one inode can also leave it unreadable, which is reported in its own way.
  if (tasks.length === 0) expect(problems).toMatchObject([{ severity: 'error', path: scratch.path(POND_TASKS) }]);
  else expect(reported.sort()).toEqual(lost);
  return { acknowledged: acknowledged.length, lost: lost.length, isReadable: tasks.length > 0 };
}
