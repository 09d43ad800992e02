/** Reads one transcript from its end, and then by what is appended. Its size bounds neither the time nor the memory. */
import type { Stats } from 'node:fs';
import { readRange, withRegularFile } from '../../../files/read-bytes.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { causeOf } from '../../../model/errors.ts';
import { isRecord } from '../../../model/json-value.ts';
import { Conversation } from './conversation.ts';
import type { TranscriptAdapter } from './format.ts';

const KB = 1024;
const MB = KB * KB;
/** A file up to this size is read whole, which also gives its sums of tokens. */
const SMALL_BYTES = MB;
/** The first reading of a larger file takes this much, and four times as much until it has what it needs. */
const FIRST_TAIL_BYTES = 256 * KB;
/** This far back it goes for the last prompt, and this far for the open calls. No longer line is ever read. */
const PROMPT_BYTES = 4 * MB;
const MOST_BYTES = 16 * MB;
/** The first prompt comes after the program's own instructions. */
const HEAD_BYTES = 128 * KB;
const TURNS_KEPT = 20;
const NEWLINE = 0x0a;

const inMegabytes = (bytes: number) => `${(bytes / MB).toFixed(1)} MB`;

/** The start of a transcript's first line, for a program whose files say there whose they are. */
export function startOf(path: string): string {
  try {
    return withRegularFile(path, (fd) => readRange(fd, 0, 4 * KB).toString())?.split('\n', 1)[0] ?? '';
  } catch {
    return '';
  }
}

export class TranscriptFile {
  /** `null` while the file is missing or cannot be read. */
  conversation: Conversation | null = null;
  private stats: Stats | null = null;
  /** The range of the file that has been read. It ends at the end of a line. */
  private start = 0;
  private end = 0;
  private badLines = 0;
  private failure: string | null = null;
  private firstPrompt?: string | null;
  /** Set if it is a row of a database, and no file. */
  row?: Record<string, unknown>;

  /** With `turnsWanted`, the first reading goes back for that many turns. */
  constructor(
    readonly path: string,
    private readonly adapter: TranscriptAdapter,
    private readonly turnsWanted = 0,
  ) {}

  get modifiedAt(): number {
    return this.stats?.mtimeMs ?? 0;
  }

  /** Whether each call that is open is known. A line that is still being written may be one more. */
  get knowsEveryOpenCall(): boolean {
    return this.conversation?.knowsEveryOpenCall === true && (!!this.row || this.end === this.stats?.size);
  }

  get isFromStart(): boolean {
    return this.start === 0;
  }

  /** Whatever limits what is known, in sentences for `agent explain`. */
  get limits(): string[] {
    const { conversation, stats, start, end, badLines } = this;
    if (this.row) return [];
    if (!conversation || !stats) return [this.failure ? `It cannot be read: ${this.failure}.` : 'It is missing.'];
    return [
      start > 0 && `It is huge (${inMegabytes(stats.size)}), so only its last ${inMegabytes(end - start)} were read.`,
      end < stats.size && 'It is cut: its last line has no end yet.',
      badLines > 0 && `It is damaged or cut: ${badLines} of its lines could not be read.`,
      end > start && conversation.events === 0 && 'No line of it is understood: it is new, or of a new format.',
    ].filter((limit) => limit !== false);
  }

  /** The conversation's title, or else its first prompt. For that, the head of a large file is read once. */
  get topic(): string | null {
    const { conversation } = this;
    if (!conversation || conversation.title) return conversation?.title ?? null;
    if (this.start > 0 && this.firstPrompt === undefined) {
      const head = new Conversation(true, 1);
      this.withFile((fd) => this.addLines(head, readRange(fd, 0, HEAD_BYTES)));
      this.firstPrompt = head.firstPrompt;
    }
    return this.firstPrompt ?? conversation.firstPrompt;
  }

  takeRow(row: Record<string, unknown>): void {
    if (row === this.row) return;
    this.row = row;
    this.conversation = new Conversation(true, Number.POSITIVE_INFINITY);
    for (const event of this.adapter.read(row, this.path)) this.conversation.add(event);
  }

  /** Reads what has been written since the last call, and says whether there was anything. */
  update(): boolean {
    if (this.row) return false;
    const [before, now] = [this.stats, tryStat(this.path)];
    if (before?.size === now?.size && before?.mtimeMs === now?.mtimeMs && before?.ino === now?.ino) return false;
    this.failure = null;
    const stats = this.withFile((fd, opened) => {
      const { conversation, end } = this;
      const hasGrown = before?.ino === opened.ino && opened.size > before.size && opened.size - end <= MOST_BYTES;
      // A file that was written anew in place is unlikely to have a line end just where the old one had.
      if (conversation && hasGrown && (end === 0 || readRange(fd, end - 1, 1)[0] === NEWLINE))
        this.append(conversation, readRange(fd, end, opened.size - end));
      else this.readTail(fd, opened.size);
      return opened;
    });
    this.stats = stats ?? now;
    if (!stats) this.conversation = null;
    return true;
  }

  private withFile<T>(use: (fd: number, stats: Stats) => T): T | null {
    try {
      return withRegularFile(this.path, use);
    } catch (error) {
      this.failure = causeOf(error);
      return null;
    }
  }

  private readTail(fd: number, size: number): void {
    this.firstPrompt = undefined;
    for (let length = size <= SMALL_BYTES ? size : FIRST_TAIL_BYTES; ; length *= 4) {
      const from = Math.max(0, size - length);
      const bytes = readRange(fd, from, size - from);
      const skipped = from === 0 ? 0 : bytes.indexOf(NEWLINE) + 1;
      const conversation = new Conversation(from === 0, Math.max(this.turnsWanted, TURNS_KEPT));
      this.conversation = conversation;
      this.start = this.end = from + skipped;
      this.badLines = 0;
      this.append(conversation, bytes.subarray(skipped));
      if (from === 0 || length >= MOST_BYTES || this.hasEnough(conversation, length)) return;
    }
  }

  /** Unread answers reach back to the last prompt that the owner typed under an answer. */
  private hasEnough({ turns, knowsEveryOpenCall }: Conversation, length: number): boolean {
    const prompted = turns.filter(({ prompt }) => prompt !== null);
    const reachesBack = length >= PROMPT_BYTES || prompted.some(({ isUnattended }) => !isUnattended);
    return knowsEveryOpenCall && prompted.length >= this.turnsWanted && (reachesBack || turns.length >= TURNS_KEPT);
  }

  private append(conversation: Conversation, bytes: Buffer): void {
    this.badLines += this.addLines(conversation, bytes);
    this.end += bytes.lastIndexOf(NEWLINE) + 1;
  }

  /** Adds each whole line, and gives the number of those that are not JSON. */
  private addLines(conversation: Conversation, bytes: Buffer): number {
    let bad = 0;
    for (let at = 0, end = bytes.indexOf(NEWLINE); end !== -1; at = end + 1, end = bytes.indexOf(NEWLINE, at)) {
      if (this.adapter.skip?.test(bytes.toString('latin1', at, Math.min(end, at + 100)))) continue;
      const text = bytes.toString('utf8', at, end).trim();
      try {
        const line: unknown = text === '' ? null : JSON.parse(text);
        if (isRecord(line)) for (const event of this.adapter.read(line, this.path)) conversation.add(event);
      } catch {
        bad++;
        conversation.noteGap();
      }
    }
    return bad;
  }
}
