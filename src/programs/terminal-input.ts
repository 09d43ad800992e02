/** How the program in a pane takes what is typed. */
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { isInteractiveShell, type PaneProcess } from './pane-processes.ts';
import type { Runner } from './run.ts';

const TIMEOUT_MS = 3000;

/**
 * `lines`: it waits for a whole line, so nothing acts before the Enter. `keys`: it has switched line mode off, and any
 * letter may act at once. `nothing`: it is not seen to read, so a line would wait for the next reader, such as a shell.
 */
export type TerminalInput = 'lines' | 'keys' | 'nothing';

export async function terminalInput(
  terminal: string,
  processes: readonly PaneProcess[],
  run: Runner,
): Promise<TerminalInput> {
  const isLinux = process.platform === 'linux';
  const { stdout } = await run('stty', [isLinux ? '-F' : '-f', terminal, '-a'], { timeoutMs: TIMEOUT_MS });
  if (/(^|\s)-icanon\b/.test(stdout)) return 'keys';
  if (!/\bicanon\b/.test(stdout)) return 'nothing';
  // Only Linux shows what a process waits for. Elsewhere it has to do that no shell could get the line.
  const isReading = isLinux
    ? processes.some(({ pid, isForeground }) => isForeground && waitsForTerminal(pid, terminal))
    : !processes.some(isInteractiveShell);
  return isReading ? 'lines' : 'nothing';
}

/** One of the process's threads sleeps in a terminal's `read`, or it has the terminal among the files that it polls. */
function waitsForTerminal(pid: number, terminal: string): boolean {
  const read = (name: string) => {
    try {
      return readFileSync(`/proc/${pid}/${name}`, 'utf8');
    } catch {
      return '';
    }
  };
  const isTerminal = (fd: number) => [terminal, '/dev/tty'].includes(readlinkSync(`/proc/${pid}/fd/${fd}`));
  const descriptorBeingRead = (thread: string) =>
    /^(wait_woken|n_tty_read)/.test(read(`task/${thread}/wchan`))
      ? Number(read(`task/${thread}/syscall`).split(' ')[1] ?? 0)
      : [];
  const descriptorsPolledBy = (fd: string) =>
    [...read(`fdinfo/${fd}`).matchAll(/^tfd: +(\d+)/gm)].map(([, polled]) => Number(polled));
  try {
    return (
      readdirSync(`/proc/${pid}/task`).flatMap(descriptorBeingRead).some(isTerminal) ||
      readdirSync(`/proc/${pid}/fd`).flatMap(descriptorsPolledBy).some(isTerminal)
    );
  } catch {
    return false;
  }
}
