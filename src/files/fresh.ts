import { readdirSync } from 'node:fs';
import { causeOf, ParseError, SwarmError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { describeProblem } from '../model/records.ts';
import { checkNoConflict } from './conflict-markers.ts';
import { decode, type Encoding, UTF8 } from './encoding.ts';
import { isMissing, readBytes } from './read-bytes.ts';
import type { Parser } from './reader.ts';

/** A file as a plan first read it. */
interface FileAsRead {
  bytes: Buffer | null;
  text: string | null;
  encoding: Encoding;
}

/** A file that a plan needs and cannot read. It may only be half-written. */
export class UnreadableFile extends SwarmError {
  constructor(path: string, error: unknown) {
    const { line, remedy } = error instanceof ParseError ? error : { line: null, remedy: null };
    const problem = describeProblem({ path, line, message: causeOf(error) });
    super('failed', `${problem}. Nothing was written.${remedy ? ` ${remedy}` : ''}`);
  }
}

/** What a plan reads from: the disk as it is now. It remembers the bytes, which the commit checks again. */
export class FreshFiles {
  readonly originals = new Map<string, FileAsRead>();
  /** The parser that each file was read with, which must also accept what is written. */
  readonly parsers = new Map<string, Parser<unknown>>();
  /** A plan for many tasks asks for the same file many times. */
  private readonly parsed = new Map<string, unknown>();

  /** `limitOf` gives the size up to which a file can be read, which no change may take it past. */
  constructor(readonly limitOf: (path: string) => number = () => LIMITS.fileBytes) {}

  original(path: string): FileAsRead {
    const known = this.originals.get(path);
    if (known) return known;
    try {
      const bytes = readBytes(path, LIMITS.fileBytes);
      const original = bytes ? { bytes, ...decode(bytes) } : { bytes, text: null, encoding: UTF8 };
      checkNoConflict(original.text ?? '');
      this.originals.set(path, original);
      return original;
    } catch (error) {
      throw new UnreadableFile(path, error);
    }
  }

  /** `null` for a missing file. */
  text(path: string): string | null {
    return this.original(path).text;
  }

  parse<T>(path: string, parse: Parser<T>): T | null {
    const text = this.text(path);
    if (this.parsers.get(path) !== parse) this.parsed.delete(path);
    this.parsers.set(path, parse);
    try {
      if (text !== null && !this.parsed.has(path)) this.parsed.set(path, parse(text, path));
      return (this.parsed.get(path) as T | undefined) ?? null;
    } catch (error) {
      throw error instanceof ParseError ? new UnreadableFile(path, error) : error;
    }
  }

  /** The names in a folder, sorted. */
  list(folder: string): string[] {
    try {
      return readdirSync(folder).sort();
    } catch (error) {
      if (isMissing(error)) return [];
      throw new UnreadableFile(folder, error);
    }
  }
}
