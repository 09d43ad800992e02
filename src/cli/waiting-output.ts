/** What a process needs that blocks for an answer, and must know whether it really passed the answer on. */

/** Aborted by the first signal that would have ended the process, so that it can withdraw its question. */
export function abortOnSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => controller.abort());
  return controller.signal;
}

/** Resolves once the system has taken the text, and rejects if its reader has gone. */
export function writeOrFail(stream: NodeJS.WriteStream, text: string): Promise<void> {
  // Other commands exit with 0 on a closed pipe, which here would pass for an answer.
  stream.removeAllListeners('error').on('error', () => {});
  return new Promise((resolve, reject) => stream.write(text, (error) => (error ? reject(error) : resolve())));
}
