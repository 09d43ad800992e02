// Keeps V8's bytecode between runs. Node's own cache needs Node 22, and holds no function that was compiled lazily.
const fs = require('node:fs');
const { dirname, isAbsolute, join } = require('node:path');
const { Script } = require('node:vm');

const HOUR = 3_600_000;
const UNUSED_MS = 14 * 24 * HOUR;
/** A dashboard has drawn and started its watchers by then. */
const SAVE_AFTER_MS = 1500;

/** V8 compares only the length of the source, so the cache starts with the identity of the bundle and of Node. */
const headerOf = ({ dev, ino, size, mtimeMs, ctimeMs }) =>
  Buffer.from(`${[process.version, process.arch, dev, ino, size, mtimeMs, ctimeMs].join(' ').padEnd(159)}\n`);

/** Bytecode is code: it is used only if nobody else could have written it. */
const isPrivate = ({ uid, mode }) => uid === process.geteuid() && (mode & 0o022) === 0;

/** Each command has its own, as loading bytecode that it never runs would cost what the cache saves. */
function cachePath(args) {
  const { HOME = '', XDG_CACHE_HOME = '', NODE_DISABLE_COMPILE_CACHE } = process.env;
  const base = isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(HOME, '.cache');
  if (NODE_DISABLE_COMPILE_CACHE || !isAbsolute(base) || !process.geteuid) return null;
  const isCommand = (word, at) =>
    /^(?:[a-z]{1,16}|--help|--version)$/.test(word) && !/^--(?:dir|host|source|as|theme)$/.test(args[at - 1]);
  return join(
    base,
    'swarmtop',
    'bytecode',
    `${args.find(isCommand)?.replace('--', '') ?? 'dashboard'}-${process.version}`,
  );
}

function load(path, header) {
  let fd;
  try {
    fd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    const stats = fs.fstatSync(fd);
    if (!stats.isFile() || !isPrivate(stats) || !isPrivate(fs.lstatSync(dirname(path)))) return null;
    const bytes = fs.readFileSync(fd);
    if (!header.equals(bytes.subarray(0, header.length))) return null;
    return { data: bytes.subarray(header.length), age: Date.now() - stats.mtimeMs };
  } catch {
    return null;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

/** Under sudo, HOME can be somebody else's, who could not remove what we left there. */
function makeFolder(folder) {
  const stats = fs.statSync(folder, { throwIfNoEntry: false });
  if (stats) return stats.uid === process.geteuid();
  if (!makeFolder(dirname(folder))) return false;
  fs.mkdirSync(folder, { mode: 0o700, recursive: true });
  return true;
}

function save(path, header, script) {
  const folder = dirname(path);
  const draft = `${path}.${process.pid}`;
  try {
    if (!makeFolder(folder) || !isPrivate(fs.lstatSync(folder))) return;
    try {
      // V8 has no checksum, so the bytes must be on the disk before they get their name.
      fs.writeFileSync(draft, Buffer.concat([header, script.createCachedData()]), {
        flag: 'wx',
        mode: 0o600,
        flush: true,
      });
      fs.renameSync(draft, path);
    } finally {
      fs.rmSync(draft, { force: true });
    }
    for (const name of fs.readdirSync(folder)) {
      if (Date.now() - fs.lstatSync(join(folder, name)).mtimeMs > UNUSED_MS) fs.rmSync(join(folder, name));
    }
  } catch {
    // Without a cache the next run is merely slower.
  }
}

function compile({ path: filename, stats, source }, args) {
  const path = cachePath(args);
  const header = headerOf(stats);
  const cached = path && load(path, header);
  const script = new Script(source, { filename, cachedData: cached?.data });
  // Saving again now and then adds the functions that the first run did not need.
  const isGood = cached && !script.cachedDataRejected && Math.abs(cached.age) < HOUR;
  if (!path || isGood || args.includes('--read-only') || args.includes('--dry-run')) return script;

  const onExit = (code) => code === 0 && save(path, header, script);
  process.once('exit', onExit);
  setTimeout(() => {
    process.off('exit', onExit);
    save(path, header, script);
  }, SAVE_AFTER_MS).unref();
  return script;
}

module.exports = { compile };
