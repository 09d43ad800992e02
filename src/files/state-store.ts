/** Keeps small records of swarmtop's own as JSON files in its state folder. */
import { randomUUID } from 'node:crypto';
import { linkSync, readdirSync, utimesSync } from 'node:fs';
import { basename, join } from 'node:path';
import type * as z from 'zod/mini';
import { causeOf, errnoOf } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { readBytes } from './read-bytes.ts';
import { tryStat } from './try-stat.ts';
import { tryRemove, writePrivately } from './write-file.ts';

const VERSION = 1;

/** Tries to write a small file in the folder. It gives the cause if that fails, as on a full or read-only disk. */
export function whyNotWritable(folder: string): string | null {
  const probe = join(folder, `.${randomUUID()}`);
  try {
    writePrivately(probe, 'probe');
    return null;
  } catch (error) {
    return causeOf(error);
  } finally {
    tryRemove(probe);
  }
}

/**
 * A folder of records of one shape, each in a file of its own that only its user can read. A record that is damaged,
 * or that a later version wrote, reads as missing: these records are conveniences, and never the agents' work.
 * A large schema that every command loads is wrapped in `z.lazy`, because building it takes about a millisecond.
 */
export class StateStore<Value extends object> {
  constructor(
    readonly folder: string,
    private readonly schema: z.ZodMiniType<Value>,
    private readonly byteLimit: number = LIMITS.smallFileBytes,
    private readonly ending = '.json',
  ) {}

  pathOf(name: string): string {
    return join(this.folder, `${name}${this.ending}`);
  }

  names(): string[] {
    try {
      const files = readdirSync(this.folder).filter((file) => file.endsWith(this.ending));
      return files.map((file) => basename(file, this.ending));
    } catch {
      return [];
    }
  }

  read(name: string): Value | null {
    try {
      return this.parse(readBytes(this.pathOf(name), this.byteLimit)?.toString() ?? 'null');
    } catch {
      return null;
    }
  }

  /** For a `Reader`, which parses a file again only when it changes. It throws for text that is not JSON. */
  readonly parse = (text: string): Value | null => {
    const stored = JSON.parse(text);
    return (stored?.version ?? VERSION) === VERSION ? (this.schema.safeParse(stored).data ?? null) : null;
  };

  /** The file is replaced whole or not at all. It throws if the folder cannot be written. */
  write(name: string, value: Value): void {
    writePrivately(this.pathOf(name), JSON.stringify({ version: VERSION, ...value }));
  }

  /** For a record whose loss must not stop the work at hand. Says whether it was written. */
  tryWrite(name: string, value: Value): boolean {
    try {
      this.write(name, value);
      return true;
    } catch {
      return false;
    }
  }

  /** Writes a record, whole, unless it exists. Of any number of processes that try, exactly one gets `true`. */
  create(name: string, value: Value): boolean {
    const draft = `.${randomUUID()}`;
    this.write(draft, value);
    try {
      linkSync(this.pathOf(draft), this.pathOf(name));
      return true;
    } catch (error) {
      if (errnoOf(error) === 'EEXIST') return false;
      throw error;
    } finally {
      this.remove(draft);
    }
  }

  /** `null` for a record that does not exist. */
  modifiedMs(name: string): number | null {
    return tryStat(this.pathOf(name))?.mtimeMs ?? null;
  }

  /** Sets a record's time to now, which also wakes whoever watches it. */
  touch(name: string): void {
    try {
      utimesSync(this.pathOf(name), new Date(), new Date());
    } catch {
      // The record has been removed.
    }
  }

  remove(name: string): void {
    tryRemove(this.pathOf(name));
  }
}
