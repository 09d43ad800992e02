import { join } from 'node:path';
import { INTENT_FILE, interruptedChangeProblems } from '../../files/interrupted-changes.ts';
import { Reader } from '../../files/reader.ts';
import { ReplacedFiles } from '../../files/replaced-files.ts';
import { tryStat } from '../../files/try-stat.ts';
import { messageOf } from '../../model/errors.ts';
import { withBlockedCount } from '../../model/inbox.ts';
import { newProblem } from '../../model/records.ts';
import type { View } from '../../model/snapshot.ts';
import {
  type Context,
  type Driver,
  locationKey,
  type Source,
  type SourceLocation,
  type SourceReading,
} from '../../sources/system.ts';

/** A source on this machine, with its reader and its latest view. */
export class OpenSource {
  readonly key: string;
  readonly source: Source;
  readonly reader: Reader;
  private reading: SourceReading = {};
  private current: View | null = null;
  private replaced: ReplacedFiles | undefined;

  constructor(
    readonly location: SourceLocation,
    readonly id: string,
    driver: Driver,
    private readonly context: Context,
  ) {
    this.key = locationKey(location);
    this.source = driver.open(location, id, context);
    this.reader = new Reader(id);
  }

  get view(): View {
    this.current ??= this.read();
    return this.current;
  }

  /** Whether a change to its files is under way, or was cut short by a crash. */
  get isMidChange(): boolean {
    const folder = this.source.scope()?.folder;
    return Boolean(folder && tryStat(join(folder, INTENT_FILE)));
  }

  /** The old files that changes have replaced. `folder` is that of its lock. */
  replacedIn(folder: string): ReplacedFiles {
    this.replaced ??= new ReplacedFiles(folder, this.context.stateFolder);
    return this.replaced;
  }

  /** Makes the next use of `view` read the source again. */
  expire(): void {
    this.current = null;
  }

  /** Frees the memory of its last reading. The next use of `view` parses every file again. */
  forget(): void {
    this.reading = this.reader.readAll(() => ({}));
    this.source.forget?.();
  }

  /** Reads the source now, and checks every file on disk without relying on the watcher. */
  freshView(): View {
    this.reader.invalidate();
    this.expire();
    return this.view;
  }

  private read(): View {
    const { id, location, reader, source } = this;
    const extra = reader.readAll(() => {
      try {
        this.reading = source.read(reader, this.context.now());
        const folder = source.scope()?.folder;
        return folder
          ? [...interruptedChangeProblems(id, folder, reader), ...this.replacedIn(folder).lostWrites(id)]
          : [];
      } catch (error) {
        // A fault in one reader must not take the other sources off the screen.
        const message = `swarmtop could not read this source: ${messageOf(error)}`;
        return [newProblem(id, { path: location.path, severity: 'error', message })];
      }
    });
    const { agents = [], tasks = [], messages = [], queues = [], inbox = [], problems = [] } = this.reading;
    const plain = {
      host: null,
      project: null,
      viaAgent: false,
      leader: null,
      mode: null,
      badges: [],
      stale: null,
      details: {},
    };
    return {
      source: { id, ...location, ...plain, ...this.reading.source },
      agents,
      tasks,
      messages,
      queues,
      inbox: inbox.map((item) => withBlockedCount(item, tasks)),
      problems: [...reader.problems, ...problems, ...extra],
    };
  }
}
