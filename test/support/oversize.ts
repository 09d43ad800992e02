/** Files that are past a limit, or are not files, in the place of each one that a source reads. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { LIMITS } from '../../src/model/limits.ts';
import { BOARD, boardFiles, someMessages } from './bbs-files.ts';
import { chatFiles, QUEUE } from './chat-files.ts';
import { claudeFiles, claudeLetter, claudeTask } from './claude-files.ts';
import { shopFiles } from './mediator-files.ts';
import { POND_TASKS, pondFiles } from './pond-files.ts';
import { aScratch } from './scratch.ts';

export const INBOX = '../home/.claude/teams/docs/inboxes/writer.json';
const HEAP_MB = 512;

export const everySource = () => ({
  ...shopFiles(),
  ...pondFiles(),
  ...boardFiles(someMessages(2)),
  ...chatFiles(),
  ...claudeFiles({
    under: '../home/.claude/',
    tasks: [claudeTask('1')],
    inboxes: { writer: [claudeLetter('team-lead', 'Hi')] },
  }),
});

export const READ_WHOLE = [
  POND_TASKS,
  'openclaw.json',
  'team/default.json',
  BOARD,
  QUEUE,
  '.agent-team/tasks/06-docs.md',
  '.agent-team/state.md',
  '.agent-team/candidate.md',
  '.agent-team/escalations/one.json',
  '.claude/agents/writer.md',
  'README.md',
  INBOX,
  '../home/.claude/tasks/docs/1.json',
];

/** Each makes the thing, and has the words that its problem must hold. */
export const NON_FILES = {
  'a FIFO': [(path) => execFileSync('mkfifo', [path]), 'not a regular file'],
  'a symlink loop': [(path) => symlinkSync(path, path), 'loop'],
  'a link to an endless device': [(path) => symlinkSync('/dev/zero', path), 'not a regular file'],
  'a file of 8 GB': [(path) => execFileSync('touch', [path]) && truncateSync(path, 2 ** 33), 'over the limit'],
};

export function aSwarmWith(paths, make) {
  const scratch = aScratch(everySource());
  for (const path of paths.map(scratch.path)) {
    rmSync(path, { force: true });
    mkdirSync(dirname(path), { recursive: true });
    make(path);
  }
  return scratch;
}

/** `piece` over and over, to just under `bytes`. */
export const filled = (piece, bytes = LIMITS.fileBytes) => piece.repeat((bytes - 1000) / piece.length);

export async function statusUnderCap(scratch) {
  const node = [`--max-old-space-size=${HEAP_MB}`];
  const { code, stdout, stderr } = await scratch.start(['status', '--json'], { node }).ended;
  expect(code, stderr.slice(0, 500)).toBe(0);
  return JSON.parse(stdout);
}
