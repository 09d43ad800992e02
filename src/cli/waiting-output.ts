/** What a process needs that blocks for an answer, and must know whether it really passed the answer on. */
import { once } from 'node:events';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Until `stop`, the first signal only aborts `signal`, so that the work can clear up. A second one ends the process. */
export function abortOnSignal(): { signal: AbortSignal; stop(): void } {
  const controller = new AbortController();
  const cancel = () => (controller.signal.aborted ? process.exit(1) : controller.abort());
  for (const name of SIGNALS) process.on(name, cancel);
  const stop = () => {
    for (const name of SIGNALS) process.off(name, cancel);
  };
  return { signal: controller.signal, stop };
}

/** Resolves once the system has taken what `write` sends to the stream, and rejects if its reader has gone. */
export async function writeOrFail(stream: NodeJS.WriteStream, write: () => unknown): Promise<void> {
  // Other commands exit with 0 on a closed pipe, which here would pass for an answer.
  for (const each of [process.stdout, process.stderr]) each.removeAllListeners('error').on('error', () => {});
  const failure = once(stream, 'error').then(([error]) => error);
  await write();
  const error = await Promise.race([failure, new Promise((resolve) => stream.write('', resolve))]);
  if (error) throw error;
}
