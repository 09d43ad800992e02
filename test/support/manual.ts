import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ROOT } from './scratch.ts';
import { installSwarmtop } from './tmux.ts';

/** The `swarmtop` lines of each `sh` block of a page. */
export const commandBlocks = (page) =>
  [...readFileSync(join(ROOT, page), 'utf8').matchAll(/```sh\n(.*?)```/gs)]
    .map(([, block]) => block.replaceAll('\\\n', '').match(/^(?:\w+=\S+ )*swarmtop .*/gm) ?? [])
    .filter((lines) => lines.length > 0);

/** Runs a line as a reader would, in a shell. It must succeed; one that waits for the owner must be left waiting. */
export async function runLine(scratch, line, env = {}) {
  installSwarmtop(scratch);
  const waits = / --wait\b/.test(line);
  const command = waits ? line.replace(' --wait', ' --wait --timeout 0.2') : line;
  const { code, output } = await new Promise((done) =>
    execFile(
      '/bin/sh',
      ['-c', command],
      { cwd: scratch.dir, env: { ...scratch.env, ...env } },
      (error, stdout, stderr) => done({ code: error?.code ?? 0, output: stdout + stderr }),
    ),
  );
  expect(code, `${line}\n${output}`).toBe(waits ? 4 : 0);
  return output;
}
