/** A source as our change found and left it, even if a writer that takes no lock was saving it whenever we looked. */
import { basename, dirname } from 'node:path';
import { decode } from '../../files/encoding.ts';
import { readBytes } from '../../files/read-bytes.ts';
import { type FolderEntry, type LoadedFile, type Parser, Reader } from '../../files/reader.ts';
import { sameBytes, type WriteStep } from '../../files/steps.ts';
import { LIMITS } from '../../model/limits.ts';
import type { View } from '../../model/snapshot.ts';
import type { OpenSource } from '../read/open-source.ts';

type Written = ReadonlyMap<string, Buffer | null>;

class WrittenReader extends Reader {
  constructor(
    source: string,
    private readonly written: Written,
    private readonly at: number,
  ) {
    super(source);
  }

  override file<T>(path: string, parse: Parser<T>, limit?: number): LoadedFile<T> | null {
    const bytes = this.written.get(path);
    if (bytes === undefined) return super.file(path, parse, limit);
    return bytes && { value: parse(decode(bytes).text, path), modifiedMs: this.at };
  }

  override list(folder: string): readonly FolderEntry[] {
    const ours = [...this.written].filter(([path, bytes]) => bytes && dirname(path) === folder);
    return [
      ...super.list(folder).filter(({ path }) => !this.written.has(path)),
      ...ours.map(([path]) => ({ name: basename(path), path, isFolder: false })),
    ].sort((a, b) => (a.name < b.name ? -1 : 1));
  }
}

/** Call it before the source is read again. `planned` is the view that the plan was given. */
export function viewBeforeChange(open: OpenSource, planned: View, steps: readonly WriteStep[], at: number): View {
  return viewOf(open, planned, bytesOf(steps, 'before'), at, () => false);
}

export function viewAfterChange(open: OpenSource, steps: readonly WriteStep[], at: number): View {
  const isOverwritten = (path: string, bytes: Buffer | null) => !sameBytes(readBytes(path, LIMITS.fileBytes), bytes);
  return viewOf(open, open.view, bytesOf(steps, 'after'), at, isOverwritten);
}

const bytesOf = (steps: readonly WriteStep[], side: 'before' | 'after'): Written =>
  new Map(steps.flatMap((step) => (step.op === 'replace' ? [[step.path, step[side]]] : [])));

/** `view`, if it was read from these bytes. Otherwise the whole source is read again, with them in their files' place. */
function viewOf(
  open: OpenSource,
  view: View,
  written: Written,
  at: number,
  isSuspect: (path: string, bytes: Buffer | null) => boolean,
): View {
  try {
    if (![...written].some(([path, bytes]) => open.reader.differs(path, bytes) || isSuspect(path, bytes))) return view;
    const reader = new WrittenReader(open.id, written, at);
    const { source, tasks = [], messages = [], queues = [] } = reader.readAll(() => open.source.read(reader, at));
    open.expire();
    return { ...view, source: { ...view.source, ...source }, tasks, messages, queues };
  } catch {
    return view;
  }
}
