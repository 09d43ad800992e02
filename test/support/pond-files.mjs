// Writes as Pond does: open, flock, read, truncate, write. It fails on a file that Pond would refuse.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { closeSync, constants, fsyncSync, ftruncateSync, openSync, readFileSync, writeSync } from 'node:fs';
import { text } from 'node:stream/consumers';

const [path, prefix, count] = process.argv.slice(2);
const released = text(process.stdin);

function open() {
  const flags = constants.O_RDWR | constants.O_CREAT;
  const MACOS_O_EXLOCK = 0x20;
  if (process.platform === 'darwin') return openSync(path, flags | MACOS_O_EXLOCK);
  const fd = openSync(path, flags);
  execFileSync('flock', ['--exclusive', '3'], { stdio: ['ignore', 'ignore', 'inherit', fd] });
  return fd;
}

function strictly({ id, title, status, createdAtMs, updatedAtMs, claimedByAgentId, failureReason }) {
  for (const value of [id, title, status, claimedByAgentId ?? '', failureReason ?? '']) {
    assert(typeof value === 'string' && value.isWellFormed());
  }
  assert(Number.isInteger(createdAtMs) && Number.isInteger(updatedAtMs));
  const optional = { claimedByAgentId: claimedByAgentId ?? undefined, failureReason: failureReason ?? undefined };
  return { id, title, status, createdAtMs, updatedAtMs, ...optional };
}

for (let number = 0; number < Number(count); number++) {
  const fd = open();
  const content = readFileSync(fd, 'utf8');
  const tasks = (content.trim() === '' ? [] : (JSON.parse(content).tasks ?? [])).map(strictly);
  if (number === 0) writeSync(1, 'locked\n');
  await released;
  const now = Date.now();
  tasks.push({ id: `${prefix}-${number}`, title: 'From Pond', status: 'open', createdAtMs: now, updatedAtMs: now });
  ftruncateSync(fd, 0);
  writeSync(fd, JSON.stringify({ tasks }, null, 2), 0);
  fsyncSync(fd);
  closeSync(fd);
}
