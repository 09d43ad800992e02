/**
 * `withLock` releases with `.then(release)`, which hands proper-lockfile an argument that it takes for its
 * callback, and every write then ends the process. Delete this file once that reads `.then(() => release())`.
 */
import lockfile from 'proper-lockfile';

const { lock } = lockfile;
lockfile.lock = async (...args) => {
  const release = await lock(...args);
  return () => release();
};
