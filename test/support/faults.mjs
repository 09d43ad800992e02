// A `--import` preload that counts the calls which change the disk, and makes one of them go wrong.
// FAULT is JSON: {how, at} strikes at call number `at`; {how, call, path} at the first such call on a matching path.
//   kill   SIGKILL before the call            tear   SIGKILL after half of a write's bytes
//   stop   SIGSTOP before the call            after  SIGSTOP after the call
//   EIO    this call fails, having written half      ENOSPC  so does every later one that needs room
// `trace` names a file for the list of calls. `now` stops the clock and fixes new ids, so that runs can be compared.
import crypto from 'node:crypto';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const fault = JSON.parse(process.env.FAULT);
const NEED_ROOM = ['openSync', 'writeSync', 'writeFileSync', 'linkSync', 'mkdirSync', 'mkdir'];
const OTHERS = [
  'renameSync',
  'rmSync',
  'rmdirSync',
  'ftruncateSync',
  'fsyncSync',
  'fsync',
  'fchmodSync',
  'rmdir',
  'utimes',
];
const { writeFileSync } = fs;
const pathsOfDescriptors = new Map();
const calls = [];
let isNested = false;
let hasStruck = false;

const isWriting = (flags = 'r') => (typeof flags === 'string' ? flags !== 'r' : (flags & fs.constants.O_CREAT) !== 0);

function writeHalf(call, real, [target, bytes, ...rest]) {
  if (call === 'writeSync') real(target, bytes, rest[0], rest[1] >> 1, rest[2]);
  if (call === 'writeFileSync' && bytes.length > 0) real(target, bytes.slice(0, bytes.length >> 1), ...rest);
}

function strike(call, real, args) {
  if (!['kill', 'stop', 'after'].includes(fault.how) && !hasStruck) writeHalf(call, real, args);
  hasStruck = true;
  if (fault.how === 'kill' || fault.how === 'tear') process.kill(process.pid, 'SIGKILL');
  if (fault.how === 'stop' || fault.how === 'after') {
    const early = fault.how === 'after' && { value: real(...args) };
    fs.writeSync(2, 'stopping\n');
    process.kill(process.pid, 'SIGSTOP');
    return early ? early.value : real(...args);
  }
  const error = Object.assign(new Error(`${fault.how}: ${call} failed`), { code: fault.how, errno: -1 });
  if (call.endsWith('Sync')) throw error;
  process.nextTick(args.at(-1), error);
}

function intercept(call, real, args) {
  const target = call === 'renameSync' || call === 'linkSync' ? args[1] : args[0];
  const path = String(pathsOfDescriptors.get(target) ?? target);
  if (!fault.under.some((folder) => path.startsWith(folder)) || (call === 'openSync' && !isWriting(args[1])))
    return real(...args);
  const number = calls.push({ call, path }) - 1;
  const isNamed = !hasStruck && call === fault.call && new RegExp(fault.path).test(path);
  const staysFull = hasStruck && fault.how === 'ENOSPC' && NEED_ROOM.includes(call);
  return number === fault.at || isNamed || staysFull ? strike(call, real, args) : real(...args);
}

for (const call of [...NEED_ROOM, ...OTHERS]) {
  const real = fs[call];
  fs[call] = (...args) => {
    if (isNested) return real(...args);
    isNested = true;
    try {
      const result = intercept(call, real, args);
      if (call === 'openSync') pathsOfDescriptors.set(result, String(args[0]));
      return result;
    } finally {
      isNested = false;
    }
  };
}
if (fault.now) {
  Date.now = () => fault.now;
  crypto.randomUUID = () => '00000000-0000-4000-8000-000000000000';
}
syncBuiltinESMExports();
process.on('exit', () => {
  isNested = true;
  if (fault.trace) writeFileSync(fault.trace, JSON.stringify(calls));
});
