import * as z from 'zod/mini';
import { StateStore } from '../../../../files/state-store.ts';
import { LIMITS } from '../../../../model/limits.ts';

const replySchema = z.object({ etag: z.string(), link: z.nullable(z.string()), body: z.string() });
const cacheSchema = z.object({ replies: z.array(z.tuple([z.string(), replySchema])) });

export type KeptReply = z.infer<typeof replySchema>;

const MOST_CHARS = 8 * 1024 * 1024;

/** Replies by address, with their ETags. It outlives a command, since GitHub does not count a 304 against the limit. */
export class ReplyCache {
  private readonly store: StateStore<z.infer<typeof cacheSchema>>;
  /** The one that was used last is at the end. */
  private readonly replies: Map<string, KeptReply>;
  private isChanged = false;

  constructor(
    folder: string,
    private readonly name: string,
  ) {
    this.store = new StateStore(folder, cacheSchema, LIMITS.fileBytes);
    this.replies = new Map(this.store.read(name)?.replies);
  }

  get(url: string): KeptReply | undefined {
    const reply = this.replies.get(url);
    if (reply && this.replies.delete(url)) this.replies.set(url, reply);
    return reply;
  }

  set(url: string, reply: KeptReply | null): void {
    this.isChanged = this.replies.delete(url) || reply !== null || this.isChanged;
    if (reply) this.replies.set(url, reply);
  }

  /** Keeps what was used last, up to a size. */
  save(): void {
    if (!this.isChanged) return;
    let room = MOST_CHARS;
    const replies = [...this.replies].reverse().filter(([, { body }]) => {
      room -= body.length;
      return room >= 0;
    });
    this.isChanged = !this.store.tryWrite(this.name, { replies: replies.reverse() });
  }
}
