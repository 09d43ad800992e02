import { setImmediate } from 'node:timers/promises';

/**
 * Gives unused memory back to the system now. V8 leaves an idle process alone for up to 100 seconds, and the inspector
 * is Node's only way to ask sooner without a flag. Its session is inside this process, and opens no port.
 */
export async function collectGarbage(): Promise<void> {
  if (!process.features.inspector) return;
  const { Session } = await import('node:inspector/promises');
  const session = new Session();
  session.connect();
  // The collection is a task of V8's, which neither keeps Node running nor wakes it.
  const keepAwake = setInterval(() => {}, 5);
  await session.post('HeapProfiler.collectGarbage');
  clearInterval(keepAwake);
  // Disconnecting while V8 still delivers its reply would deadlock.
  await setImmediate();
  session.disconnect();
}
