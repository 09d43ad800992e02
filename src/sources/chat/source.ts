import type { Reader } from '../../files/reader.ts';
import type { BackgroundAccess, Context, Job, Source, SourceLocation } from '../system.ts';
import { ChatReader } from './read.ts';
import { startAutoHeal } from './repair/auto-heal.ts';

/** One chat's folder. */
export interface ChatSource extends Source {
  folder: string;
  context: Context;
}

/** The part of a job that is the same for every action. */
export type ChatJob = Omit<Job, 'inputs'>;

export function open({ path: folder }: SourceLocation, id: string, context: Context): ChatSource {
  const chat = new ChatReader(folder, id, context);
  return {
    folder,
    context,
    scope: () => ({ folder }),
    folders: () => [folder],
    read: (reader: Reader, now: number) => chat.read(reader, now),
    start: (live: BackgroundAccess) => startAutoHeal(live, context),
  };
}
