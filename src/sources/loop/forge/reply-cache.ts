import { readBytes } from '../../../files/read-bytes.ts';
import { writePrivately } from '../../../files/write-file.ts';
import { LIMITS } from '../../../model/limits.ts';

export interface KeptReply {
  etag: string;
  link: string | null;
  body: string;
}

const MOST_CHARS = 8 * 1024 * 1024;

/** Replies by address, with their ETags. It outlives a command, since GitHub does not count a 304 against the limit. */
export class ReplyCache {
  private readonly replies = new Map<string, KeptReply>();
  private isChanged = false;

  constructor(private readonly path: string) {
    try {
      const { version, replies } = JSON.parse(readBytes(path, LIMITS.fileBytes)?.toString() ?? '{}');
      for (const [url, reply] of version === 1 ? replies : []) {
        if (typeof reply.etag === 'string' && typeof reply.body === 'string') this.replies.set(url, reply);
      }
    } catch {
      // A damaged cache only costs full replies.
    }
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
    try {
      writePrivately(this.path, JSON.stringify({ version: 1, replies: replies.reverse() }));
      this.isChanged = false;
    } catch {
      // As above.
    }
  }
}
