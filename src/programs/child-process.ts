/** What the two ways of starting a program share: its result, and ending it. */

export interface RunResult {
  /** How it ended. `missing` means that the program is not installed. */
  ending: 'exited' | 'missing' | 'timeout' | 'cancelled';
  /** The exit code, or `null` if the program did not exit by itself. */
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Programs run in their own process group, out of reach of the terminal's signals, so we end them on exit. */
const running = new Set<number>();
const endAll = () => {
  for (const pid of running) signalGroup(pid, 'SIGTERM');
};

export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch {}
}

/** Keeps the process group on the list that is ended on exit, until what it returns is called. */
export function track(pid: number): () => void {
  if (running.size === 0) process.on('exit', endAll);
  running.add(pid);
  return () => {
    running.delete(pid);
    if (running.size === 0) process.off('exit', endAll);
  };
}
