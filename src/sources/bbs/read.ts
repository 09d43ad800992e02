/** Reads a board into a view. */
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import type { LoadedFile, Reader } from '../../files/reader.ts';
import { StateStore } from '../../files/state-store.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { LIMITS } from '../../model/limits.ts';
import { newMessage, newProblem } from '../../model/records.ts';
import type { Message, Problem, SourceInfo } from '../../model/snapshot.ts';
import { shellQuote, shorten } from '../../model/text.ts';
import { DAY, parseTime, toIso } from '../../model/time.ts';
import { liveMarks } from '../shared/waiting/waiter-marks.ts';
import type { Context, SourceReading } from '../system.ts';
import type { BoardDetails } from './details.ts';
import { type Board, type BoardMessage, parseBoard } from './formats/board.ts';
import { inboxOf } from './inbox.ts';
import { roleOf } from './roles.ts';
import { BOARD_FOLDER, BOARD_LIMITS, BOARD_NAMES, boardPathAmong } from './rules.ts';
import { findDetail, isTopic } from './topic-files.ts';

// Dates the messages. The board stores no times, so the user's state folder records when each was first seen.

/** A hostile board has 100,000 entries; a real one has seven. */
const MOST_KEPT = 100;

const recordSchema = z.object({ times: z.record(z.string(), z.number()) });

export class FirstSeen {
  private readonly store: StateStore<z.infer<typeof recordSchema>>;
  private readonly name: string;
  private times: Record<string, number> | null = null;

  constructor(
    folder: string,
    private readonly context: Context,
  ) {
    this.store = new StateStore(join(context.stateFolder, 'boards'), recordSchema);
    this.name = fingerprint(folder);
  }

  /** A message is no younger than the board that first showed it, nor than its id's day. */
  timesOf(postings: readonly BoardMessage[], boardMs: number): number[] {
    const known = this.times ?? this.store.read(this.name)?.times ?? {};
    const dated = postings.map(({ id, summary }) => {
      const key = fingerprint([id, summary]);
      return [key, Math.floor(Math.min(boardMs, endOfDay(id), known[key] ?? boardMs))] as const;
    });
    this.times = Object.fromEntries(dated.slice(-MOST_KEPT));
    const isNews = JSON.stringify(this.times) !== JSON.stringify(known);
    if (isNews && !this.context.readOnly) this.store.tryWrite(this.name, { times: this.times });
    return dated.map(([, time]) => time);
  }
}

function endOfDay(id: string): number {
  const day = parseTime(/^m-(\d{4})(\d\d)(\d\d)-/.exec(id)?.slice(1).join('-'));
  return day === null ? Number.POSITIVE_INFINITY : day + DAY - 1000;
}

export class BoardReader {
  /** The folders that hold the board and the detail files last read. */
  folders: string[];

  constructor(
    private readonly folder: string,
    private readonly source: string,
    private readonly firstSeen: FirstSeen,
    private readonly ownerNames: readonly string[],
  ) {
    this.folders = [folder];
  }

  read(reader: Reader): SourceReading {
    const { folder, source } = this;
    const files = reader.list(folder).map(({ name }) => name);
    const path = boardPathAmong(folder, files);
    const loaded = reader.file(path, parseBoard);
    const problems = (loaded?.value.flaws ?? []).map((flaw) =>
      newProblem(source, { path, severity: 'warning', ...flaw }),
    );
    if (BOARD_NAMES.every((name) => files.includes(name))) {
      const message = `this older board is not read, because ${BOARD_NAMES[0]} is beside it`;
      const remedy = 'Move its messages to the newer board, then delete it.';
      problems.push(newProblem(source, { path: join(folder, BOARD_NAMES[1]), severity: 'warning', message, remedy }));
    }
    this.folders = [folder];
    const messages = loaded ? this.messagesOf(loaded, path, reader, problems) : [];
    const details: BoardDetails = {
      capacity: BOARD_LIMITS.messages,
      board: path,
      topics: files.filter((name) => isTopic(folder, name)),
    };
    const stale = loaded?.outdated ? { since: toIso(loaded.modifiedMs), remedy: `Repair ${path}.` } : null;
    const inbox = inboxOf(source, path, messages, liveMarks(folder, files), this.ownerNames);
    return { source: { details, stale, waitingWork: waitingWorkIn(messages) }, messages, inbox, problems };
  }

  private messagesOf({ value, modifiedMs }: LoadedFile<Board>, path: string, reader: Reader, problems: Problem[]) {
    const times = this.firstSeen.timesOf(value.postings, modifiedMs);
    return value.postings.map((posting, index): Message => {
      const { id, from, to, type, summary, fields, line } = posting;
      const sentAt = toIso(times[index] ?? modifiedMs);
      const body = this.detailOf(posting, reader, (message) => {
        const remedy = `A detail file belongs in ${BOARD_FOLDER}/.`;
        problems.push(newProblem(this.source, { path, line, severity: 'warning', message, remedy }));
      });
      return newMessage(this.source, { id, from, to, type, summary, fields, sentAt, path, body });
    });
  }

  private detailOf({ id, fields }: BoardMessage, reader: Reader, warn: (message: string) => void): string {
    if (fields.detail === undefined) return '';
    const detail = findDetail(this.folder, fields.detail);
    if (detail.is === 'outside') warn(`the detail of ${id} is outside ${BOARD_FOLDER}/, so it is not shown`);
    if (detail.is === 'missing') warn(`the detail file of ${id} does not exist`);
    if (detail.is !== 'file') return '';
    if (!this.folders.includes(dirname(detail.path))) this.folders.push(dirname(detail.path));
    return reader.file(detail.path, (text) => text.replaceAll('\r\n', '\n'), LIMITS.smallFileBytes)?.value ?? '';
  }
}

/** Each role's oldest message. The line holds none of an agent's words, since the owner types it as their own. */
function waitingWorkIn(messages: readonly Message[]): SourceInfo['waitingWork'] {
  const oldest = new Map(
    messages
      .toReversed()
      .flatMap((message) =>
        message.to.split(/[,，、/]/).map((to) => [roleOf(to.trim()).replace(/^@/, '').toLowerCase(), message]),
      ),
  );
  return [...oldest].map(([agent, { from, type, summary }]) => ({
    agent,
    title: `${agent} has a ${type} from ${from}: ${shorten(summary, 120)}`,
    line: `A message waits for you on the board. Read it with: swarmtop bbs list --to ${shellQuote(agent)}`,
  }));
}
