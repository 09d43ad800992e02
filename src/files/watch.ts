import { statfsSync, watch as watchNatively } from 'node:fs';
import { basename, join } from 'node:path';
import { watch } from 'chokidar';
import { tryStat } from './try-stat.ts';

export interface WatchListener {
  changed(path: string): void;
  /** Anything in the folder may have changed, and so may the set of folders that are `reliable`. */
  reset(folder: string): void;
}

interface Watch {
  identity: string;
  close(): void;
}

/** Linux's numbers for NFS, SMB, CIFS, SMB2, FUSE (sshfs, virtiofs), 9P, Ceph, AFS, VirtualBox: other machines' writes raise no event. */
const NETWORK_TYPES = new Set([
  0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x65735546, 0x01021997, 0xc36400, 0x5346414f, 0x786f4256,
]);

/**
 * Only Linux's inotify is taken to report every change. macOS's FSEvents drops events under load, with a flag that Node
 * does not pass on, and its file system types have no fixed numbers. There, events make a change show at once, and
 * polling finds whatever they miss, on local disks and network mounts alike.
 */
const reportsEveryChange = () => process.platform === 'linux';

/** chokidar starts by looking at every entry: a third of a second for 10,000 files. A folder's size tells. */
const CROWDED_BYTES = 16 * 1024;

/**
 * Linux keeps 16,384 events for a process that is stopped or busy, and drops the rest with a notice that Node does not
 * pass on. So when this many arrive in one go, some may be missing, from any folder.
 */
const FLOOD = 4096;

/** Watches folders, one level deep, through their removal and return. */
export class FolderWatcher {
  /** The folders whose every change is reported. The rest must be polled. */
  readonly reliable = new Set<string>();
  private readonly watches = new Map<string, Watch>();
  private burst = 0;

  constructor(
    private readonly listener: WatchListener,
    private readonly pollOnly: boolean,
  ) {}

  /** Call it again now and then: it also notices a folder that has appeared or been replaced. */
  keep(folders: ReadonlySet<string>): void {
    for (const folder of this.watches.keys()) if (!folders.has(folder)) this.drop(folder);
    for (const folder of folders) {
      const stats = tryStat(folder);
      const identity = stats?.isDirectory() ? `${stats.dev} ${stats.ino} ${stats.birthtimeMs}` : 'missing';
      if (this.watches.get(folder)?.identity === identity) continue;
      this.drop(folder);
      const close = stats?.isDirectory() ? this.open(folder, stats.size > CROWDED_BYTES) : null;
      this.watches.set(folder, { identity, close: close ?? (() => {}) });
      this.listener.reset(folder);
    }
  }

  /** Whether some folder exists whose changes only polling can find. */
  get needsPolling(): boolean {
    return [...this.watches].some(([folder, { identity }]) => identity !== 'missing' && !this.reliable.has(folder));
  }

  close(): void {
    this.keep(new Set());
  }

  private countEvent(): void {
    if (this.burst++ > 0) return;
    setImmediate(() => {
      if (this.burst >= FLOOD) for (const folder of this.watches.keys()) this.listener.reset(folder);
      this.burst = 0;
    });
  }

  private drop(folder: string): void {
    this.watches.get(folder)?.close();
    this.watches.delete(folder);
    this.reliable.delete(folder);
  }

  private open(folder: string, crowded: boolean): (() => void) | null {
    const fail = () => {
      this.reliable.delete(folder);
      this.listener.reset(folder);
    };
    const report = (_event: string, name: string | null) => {
      this.countEvent();
      if (name && name !== basename(folder)) return this.listener.changed(join(folder, name));
      // The folder itself went, or the event has no name. The next `keep` starts afresh.
      this.drop(folder);
      this.listener.reset(folder);
    };
    try {
      if (this.pollOnly || (reportsEveryChange() && NETWORK_TYPES.has(statfsSync(folder).type))) return null;
      // With that variable set, chokidar takes a backend that sees no edit of a file.
      // It also takes a backslash for a separator, and so would watch another folder.
      if (crowded || process.env.CHOKIDAR_USEPOLLING || folder.includes('\\')) {
        const watcher = watchNatively(folder, report).on('error', fail);
        if (reportsEveryChange()) this.reliable.add(folder);
        return () => watcher.close();
      }
      // Raw events, because the digested ones are throttled and can drop the last write of a burst.
      const options = {
        depth: 0,
        backend: 'native',
        atomic: false,
        ignored: (path: string) => path !== folder,
      } as const;
      let failed = false;
      const watcher = watch(folder, options)
        .on('raw', report)
        .on('error', () => {
          failed = true;
          fail();
        })
        .on('ready', () => {
          if (!failed && reportsEveryChange()) this.reliable.add(folder);
          this.listener.reset(folder);
        });
      return () => void watcher.close();
    } catch {
      return null;
    }
  }
}
