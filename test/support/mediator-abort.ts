import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export const ODD_NAMES = ['plain', "it's $(touch oops) `touch oops` *", '-rf', 'two\nlines ```\u001b[2J%s\\ 文\n'];

/** Aborts the run. `cleanUp` runs the report's commands in a shell, as an owner who trusts them would. */
export async function abort(scratch) {
  const report = readFileSync((await scratch.act('abort')).data.report, 'utf8');
  const script = /^```sh\n(.*?)^```$/ms.exec(report)?.[1] ?? '';
  return {
    report,
    script,
    leftAlone: /^## Left alone\n(.*?)^## /ms.exec(report)?.[1] ?? '',
    cleanUp: () => execFileSync('sh', ['-ec', script], { cwd: scratch.home, env: scratch.env }),
  };
}
