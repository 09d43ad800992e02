/** Keeps small records of swarmtop's own as JSON files in its state folder. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod/mini';
import { LIMITS } from '../model/limits.ts';
import { readBytes } from './read-bytes.ts';
import { tryRemove, writePrivately } from './write-file.ts';

const VERSION = 1;
const ENDING = '.json';

/**
 * A folder of records of one shape, each in a file of its own that only its user can read. A record that is damaged,
 * or that a later version wrote, reads as missing: these records are conveniences, and never the agents' work.
 */
export class StateStore<Value extends object> {
  constructor(
    readonly folder: string,
    private readonly schema: z.ZodMiniType<Value>,
    private readonly byteLimit: number = LIMITS.smallFileBytes,
  ) {}

  pathOf(name: string): string {
    return join(this.folder, `${name}${ENDING}`);
  }

  names(): string[] {
    try {
      return readdirSync(this.folder).flatMap((file) => (file.endsWith(ENDING) ? file.slice(0, -ENDING.length) : []));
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

  remove(name: string): void {
    tryRemove(this.pathOf(name));
  }
}
