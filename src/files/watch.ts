/** Watches the sources' folders with one `fs.watch` each. The architecture page says why this is not chokidar. */
import { type FSWatcher, statfsSync, watch } from 'node:fs';
import { basename, join } from 'node:path';
import { tryStat } from './try-stat.ts';

interface WatchListener {
  changed(path: string): void;
  /** Anything in the folder may have changed, and so may the set of folders that are `reliable`. */
  reset(folder: string): void;
}

/** Linux's numbers for NFS, SMB, CIFS, SMB2, FUSE, 9P, Ceph, AFS and VirtualBox, where others' writes raise no event. */
const NETWORK_FILE_SYSTEMS = new Set([
  0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x65735546, 0x01021997, 0xc36400, 0x5346414f, 0x786f4256,
]);

/**
 * Only Linux's inotify, on a local disk, is taken to report every change. macOS's FSEvents drops events under load, with
 * a flag that Node does not pass on. Elsewhere events still make a change show at once, and polling finds the rest.
 */
const reportsEveryChange = (folder: string) =>
  process.platform === 'linux' && !NETWORK_FILE_SYSTEMS.has(statfsSync(folder).type);

/**
 * Linux keeps 16,384 events for a process that is stopped or busy, and drops the rest with a notice that Node does not
 * pass on. So when this many arrive in one go, some may be missing, from any folder.
 */
const SUSPECT_BURST = 4096;

/** Watches folders, one level deep, through their removal and return. */
export class FolderWatcher {
  /** The folders whose every change is reported. The rest must be polled. */
  readonly reliable = new Set<string>();
  /** `identity` tells a folder from a later one of the same name. It is `null` for a folder that does not exist. */
  private readonly watches = new Map<string, { identity: string | null; watcher: FSWatcher | null }>();
  private burst = 0;

  constructor(
    private readonly listener: WatchListener,
    private readonly pollOnly: boolean,
  ) {}

  /** Watches exactly these folders. Call it again now and then, to notice one that has appeared or been replaced. */
  keep(folders: ReadonlySet<string>): void {
    for (const folder of this.watches.keys()) if (!folders.has(folder)) this.drop(folder);
    for (const folder of folders) {
      const stats = tryStat(folder);
      const identity = stats?.isDirectory() ? `${stats.dev} ${stats.ino} ${stats.birthtimeMs}` : null;
      if (this.watches.get(folder)?.identity === identity) continue;
      this.drop(folder);
      this.watches.set(folder, { identity, watcher: identity === null || this.pollOnly ? null : this.open(folder) });
      this.listener.reset(folder);
    }
  }

  /** Whether some folder exists whose changes only polling can be sure to find. */
  get needsPolling(): boolean {
    return [...this.watches].some(([folder, { identity }]) => identity !== null && !this.reliable.has(folder));
  }

  close(): void {
    this.keep(new Set());
  }

  private countEvent(): void {
    if (this.burst++ > 0) return;
    setImmediate(() => {
      if (this.burst >= SUSPECT_BURST) for (const folder of this.watches.keys()) this.listener.reset(folder);
      this.burst = 0;
    });
  }

  private drop(folder: string): void {
    this.watches.get(folder)?.watcher?.close();
    this.watches.delete(folder);
    this.reliable.delete(folder);
  }

  private open(folder: string): FSWatcher | null {
    try {
      const isReliable = reportsEveryChange(folder);
      const watcher = watch(folder, (_event, name) => {
        this.countEvent();
        if (name && name !== basename(folder)) return this.listener.changed(join(folder, name));
        // The folder itself went, or the event has no name. The next `keep` starts afresh.
        this.drop(folder);
        this.listener.reset(folder);
      });
      if (isReliable) this.reliable.add(folder);
      return watcher.on('error', () => {
        this.reliable.delete(folder);
        this.listener.reset(folder);
      });
    } catch {
      return null;
    }
  }
}
