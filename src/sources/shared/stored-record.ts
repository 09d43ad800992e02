import type { Reader } from '../../files/reader.ts';
import type { StateStore } from '../../files/state-store.ts';

/** Reads one of a store's files through a source's reader, which caches it. A damaged one is ignored. */
export function readStored<Value extends object>(store: StateStore<Value>, reader: Reader, path: string): Value | null {
  const parse = (text: string) => {
    try {
      return store.parse(text);
    } catch {
      return null;
    }
  };
  return reader.file(path, parse)?.value ?? null;
}
