/** A source as our change left it, even if a writer that takes no lock has saved over it before we could look. */
import { basename, dirname } from 'node:path';
import { decode } from '../../files/encoding.ts';
import { readBytes } from '../../files/read-bytes.ts';
import { type FolderEntry, type Loaded, type Parser, Reader } from '../../files/reader.ts';
import { type Step, sameBytes } from '../../files/steps.ts';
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

  override file<T>(path: string, parse: Parser<T>, limit?: number): Loaded<T> | null {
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

export function viewAsWritten(open: OpenSource, steps: readonly Step[], at: number): View {
  const { view } = open;
  const written: Written = new Map(steps.flatMap((step) => (step.op === 'replace' ? [[step.path, step.after]] : [])));
  try {
    if ([...written].every(([path, bytes]) => sameBytes(readBytes(path, LIMITS.fileBytes), bytes))) return view;
    const reader = new WrittenReader(open.id, written, at);
    const { source, tasks = [], messages = [], queues = [] } = reader.readAll(() => open.source.read(reader, at));
    open.expire();
    return { ...view, source: { ...view.source, ...source }, tasks, messages, queues };
  } catch {
    return view;
  }
}
