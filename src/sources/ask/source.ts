import { Reader } from '../../files/reader.ts';
import { SECOND } from '../../model/time.ts';
import { type PendingQuestion, readPending } from '../shared/requests/pending.ts';
import type { BackgroundAccess, Context, Source, SourceLocation, SourceReading } from '../system.ts';
import { readQuestions } from './read.ts';

export const open = (place: SourceLocation, id: string, context: Context): Questions =>
  new Questions(place.path, id, context);

export class Questions implements Source {
  private readonly ownReader = new Reader(null);

  constructor(
    private readonly folder: string,
    private readonly id: string,
    private readonly context: Context,
  ) {}

  scope = () => null;
  folders = () => [this.folder];

  read(reader: Reader): SourceReading {
    return readQuestions(this.id, readPending(reader, this.folder), this.context.scope);
  }

  /** The questions that are open at this moment, in any project. */
  pending(): PendingQuestion[] {
    return this.ownReader.readAll(() => readPending(this.ownReader, this.folder));
  }

  /** An asker that is killed changes no file, so a question that is on show is checked every second. */
  start(live: BackgroundAccess): () => void {
    const timer = setInterval(() => {
      const shown = live.view().inbox;
      const open = shown.length > 0 ? this.pending() : [];
      if (shown.some(({ subject }) => !open.some(({ id }) => id === subject))) live.changed();
    }, SECOND).unref();
    return () => clearInterval(timer);
  }
}
