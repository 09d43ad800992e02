// Agents at work, on a thread of their own: tasks are rewritten in place, and the chat and the log grow.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { CHAT_LOG, chatEntry, logEntry, TEAM_LOG, taskAt, VISIBLE_TASK, writeTeamTask } from './projects.js';

const { folder, count, seconds, rate } = workerData;
const start = performance.now();
for (let number = 0; number < seconds * rate; number++) {
  const wait = start + (number * 1000) / rate - performance.now();
  if (wait > 0) await sleep(wait);
  if (number % 50 === 0) appendFileSync(join(folder, CHAT_LOG), chatEntry(`Report ${number}.`));
  else if (number % 50 === 25) appendFileSync(join(folder, TEAM_LOG), logEntry(`[Wave ${number}] dispatched=1`));
  else {
    const task = taskAt((number * 7919) % count);
    // Running work finishes and starts again. The open column, where the cursor is, keeps its rows.
    const finishes = task.status === 'in_progress' && Math.floor(number / count) % 2 === 0;
    writeTeamTask(folder, { ...task, title: `${task.title} v${number}`, status: finishes ? 'done' : task.status });
  }
}
writeTeamTask(folder, { ...VISIBLE_TASK, title: 'The last write' });
parentPort.postMessage(performance.timeOrigin + performance.now());
