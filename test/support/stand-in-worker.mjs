#!/usr/bin/env node
// A stand-in for Claude Code as a worker of `swarmtop run`. It keeps the real program's record and transcript. Its work is
// the shell script ~/scripts/TASK.sh, or else ~/scripts/any.sh, and what that prints is its answer.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const { HOME } = process.env;
const { pid } = process;
const cwd = process.cwd();
const prompt = process.argv.at(-1);
const task = /^That is your task, (.+?)\. You/m.exec(prompt)?.[1] ?? 'plan';
const sessionId = randomUUID();
const record = `${HOME}/.claude/sessions/${pid}.json`;
const transcript = `${HOME}/.claude/projects/${cwd.replace(/[^a-zA-Z0-9]/g, '-')}/${sessionId}.jsonl`;
for (const path of [record, transcript]) mkdirSync(dirname(path), { recursive: true });

const promptedAt = Date.now();
const log = (line) =>
  appendFileSync(transcript, `${JSON.stringify({ uuid: randomUUID(), timestamp: new Date(), cwd, ...line })}\n`);
function report(status) {
  writeFileSync(
    `${record}.new`,
    JSON.stringify({ pid, cwd, sessionId, status, statusUpdatedAt: Date.now(), promptedAt }),
  );
  renameSync(`${record}.new`, record);
}
for (const signal of ['SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    rmSync(record, { force: true });
    process.exit();
  });
}

appendFileSync(`${HOME}/starts.jsonl`, `${JSON.stringify({ task, pid, cwd, prompt, at: promptedAt })}\n`);
const starts = readFileSync(`${HOME}/starts.jsonl`, 'utf8').split('\n');
const START = starts.filter((line) => line.startsWith(`{"task":${JSON.stringify(task)},`)).length;
log({ type: 'user', message: { role: 'user', content: prompt } });
report('busy');
const script = [task, 'any'].map((name) => `${HOME}/scripts/${name}.sh`).find(existsSync);
execFile('sh', [script], { env: { ...process.env, TASK: task, START, AGENT_PID: pid } }, (_, text) => {
  log({ type: 'assistant', message: { id: 'answer', content: [{ type: 'text', text }], stop_reason: 'end_turn' } });
  log({ type: 'system', subtype: 'turn_duration' });
  report('idle');
});
process.stdin.resume();
