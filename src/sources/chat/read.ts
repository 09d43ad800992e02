/** Reads a chat's files into a view. */

import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { LoadedFile, Reader } from '../../files/reader.ts';
import { tryStat } from '../../files/try-stat.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { LIMITS } from '../../model/limits.ts';
import { newInboxItem, newProblem } from '../../model/records.ts';
import type { InboxItem, Problem, Queue } from '../../model/snapshot.ts';
import { foldName, oneLine, sameName, shorten } from '../../model/text.ts';
import { MINUTE, toIso } from '../../model/time.ts';
import { OWNER } from '../../model/vocabulary.ts';
import { OWNER_NAMES, USUAL_OWNER_NAMES } from '../shared/owner-names.ts';
import type { Context, SourceReading } from '../system.ts';
import { HEALS_FILE, LOCK_SUFFIX, LOG_FILE, QUEUE_FILE } from './file-names.ts';
import { type ChatEntry, parseChat } from './formats/entries.ts';
import { parseHeals } from './formats/heal-records.ts';
import { parseQueue, type QueueFile } from './formats/queue.ts';
import { corruptItem, waitingItems } from './inbox.ts';
import { journalPath } from './journal.ts';
import { agentOf, type ChatDetails, type Lock, type Member, memberStatus } from './members.ts';
import { findName, isUsableName, nearName } from './names.ts';
import { readLastGoodQueue, saveLastGoodQueue } from './repair/last-good.ts';
import { lastWriteIn, type WriteTimes, writeTimesOf } from './write-times.ts';

// Entries in which a member calls on the owner with `@` and one of their names. Any later entry of the owner's answers them.

const CODE = /^ {0,3}(```|~~~)[\s\S]*?(?:^ {0,3}\1|(?![\s\S]))|`[^`\n]*`/gm;

/** Not a part of an address, of a package's name or of a longer name. */
function mentionOf(names: readonly string[]): RegExp {
  const escaped = names.map((name) => name.replace(/^@/, '').replace(/[^\w\u0080-\uffff]/g, '\\$&'));
  return new RegExp(String.raw`(?<![\w./@-])[@＠](?:${escaped.join('|')})(?![\w/-]|\.\w)`, 'i');
}

function mentionItems(folder: string, { source, entries, order }: Queue, ownerNames: string[]): InboxItem[] {
  const mention = mentionOf(ownerNames);
  const isOwner = (author: string) => findName(ownerNames, author) && !findName(order, author);
  const unanswered = entries.slice(entries.findLastIndex(({ author }) => isOwner(author)) + 1);
  const items = unanswered.flatMap(({ author, at, text }) => {
    const line = mention.test(text) ? mentioningLine(text, mention) : undefined;
    if (line === undefined) return [];
    return newInboxItem(source, {
      tier: 1,
      kind: 'question',
      subject: `mention-${fingerprint([author, text]).slice(-8)}`,
      subjectType: 'source',
      title: `${author}: ${shorten(oneLine(line), 200)}`,
      why: `${author} wrote to you in the chat, and you have not written since.`,
      agent: author,
      options: ['say', 'dismiss'],
      advice: { say: 'answer in the chat', dismiss: 'if it needs no answer' },
      since: at,
      path: join(folder, LOG_FILE),
      body: text,
    });
  });
  // A member that repeats its words is still asking one thing, since it first did.
  return items.filter(({ ref }, at) => items.findIndex((other) => other.ref === ref) === at);
}

/** Code and quotations of others do not count. */
function mentioningLine(text: string, mention: RegExp): string | undefined {
  const prose = text.replace(CODE, (code) => code.replace(/[@＠]/g, ' ')).split('\n');
  const at = prose.findIndex((line) => mention.test(line) && !line.trimStart().startsWith('>'));
  return text.split('\n')[at];
}

const LATEST_ENTRIES = 50;

const isoOrNull = (ms: number | null) => (ms === null ? null : toIso(ms));

export class ChatReader {
  private kept: QueueFile | null = null;

  constructor(
    private readonly folder: string,
    private readonly source: string,
    private readonly context: Context,
  ) {}

  read(reader: Reader, now: number): SourceReading {
    const { folder, source, context } = this;
    const path = join(folder, QUEUE_FILE);
    const { queue, fault, problems } = this.queueIn(reader, path);
    const order = queue?.value.order ?? [];
    const logFile = reader.tail(join(folder, LOG_FILE), (stretch) => parseChat(stretch).slice(-LATEST_ENTRIES));
    const log = logFile?.value ?? [];
    const times = writeTimesOf(queue, logFile);
    const locks = this.locksIn(reader, order, now);
    const members = queue ? this.membersOf(queue, times, locks, reader, now) : [];
    if (queue && !fault) {
      const warnings = [...queue.value.warnings, ...misspellings(queue.value, log, locks)];
      problems.push(...warnings.map((warning) => newProblem(source, { path, severity: 'warning', ...warning })));
    }
    problems.push(
      ...headingWarnings(log).map((warning) => newProblem(source, { path: join(folder, LOG_FILE), ...warning })),
    );
    const entries = log.map(({ author, text }, at) => {
      return { author: findName([...order, OWNER], author) ?? author, at: isoOrNull(times.entries[at] ?? null), text };
    });
    const lastWrite = Object.fromEntries(members.map(({ name, wroteMs }) => [name, isoOrNull(wroteMs)]));
    const shown: Queue = { source, order, turn: order[0] ?? null, lastWrite, locks, entries };
    const details: ChatDetails = {
      silent: members.filter(({ silentSinceMs }) => silentSinceMs !== null).map(({ name }) => name),
      healed: members.filter(({ heal }) => heal).map(({ name }) => name),
      corrupt: fault !== undefined,
      restorable: fault && queue ? order : null,
    };
    const stale = fault && queue ? { since: toIso(queue.modifiedMs), remedy: 'Run `swarmtop chat restore`.' } : null;
    const { thresholds } = context.settings;
    const ownerNames = [...USUAL_OWNER_NAMES, ...OWNER_NAMES.of(context.settings)];
    const waitingWork = (fault || locks.length > 0 ? [] : order.slice(0, 1)).map((agent) => ({
      agent,
      title: `It is ${agent}'s turn in the chat`,
      line: 'It is your turn in the collective chat. Read it with `swarmtop chat show`, and then speak or pass.',
    }));
    return {
      source: { details, stale, waitingWork },
      queues: [shown],
      agents: members.map((member) => agentOf(source, member, order)),
      inbox: [
        ...(fault ? [corruptItem(source, fault, details.restorable)] : []),
        ...mentionItems(folder, shown, ownerNames),
        ...waitingItems({ source, folder, thresholds, locks, members: fault ? [] : members }),
      ],
      problems,
    };
  }

  /** The queue, or its last good copy together with what is wrong. */
  private queueIn(reader: Reader, path: string) {
    const { folder, source, context } = this;
    const loaded = reader.file(path, parseQueue, LIMITS.smallFileBytes);
    const problems: Problem[] = [];
    let fault = reader.problems.find((problem) => problem.path === path);
    if (!loaded && !fault && !reader.unsettled) {
      const remedy = '`swarmtop chat restore` puts back the last good copy; `swarmtop chat init NAME...` starts anew.';
      fault = newProblem(source, { path, severity: 'error', message: 'the queue does not exist', remedy });
      problems.push(fault);
    }
    if (loaded && !loaded.outdated && loaded.value !== this.kept) {
      saveLastGoodQueue(folder, loaded, context);
      this.kept = loaded.value;
    }
    return { queue: fault ? (readLastGoodQueue(folder, context) ?? loaded) : loaded, fault, problems };
  }

  private locksIn(reader: Reader, order: readonly string[], now: number): Lock[] {
    const limit = this.context.settings.thresholds.staleLockMinutes * MINUTE;
    return reader.list(this.folder).flatMap(({ name, path }) => {
      const stats = name.endsWith(LOCK_SUFFIX) && !name.startsWith('.') ? tryStat(path, lstatSync) : null;
      const written = name.slice(0, -LOCK_SUFFIX.length);
      const member = stats ? findName(order, written) : undefined;
      // A chat's lock is empty. Other `.lock` files, such as yarn.lock, are not.
      if (!stats?.isFile() || (stats.size > 0 && member === undefined)) return [];
      return { agent: member ?? written, since: toIso(stats.mtimeMs), stale: now - stats.mtimeMs >= limit };
    });
  }

  private membersOf(queue: LoadedFile<QueueFile>, times: WriteTimes, locks: Lock[], reader: Reader, now: number) {
    const { folder, context } = this;
    const heals = reader.file(join(folder, HEALS_FILE), parseHeals, LIMITS.smallFileBytes)?.value ?? [];
    const names = new Map(queue.value.order.toReversed().map((name) => [foldName(name), name]));
    return [...new Set(queue.value.order.map(foldName))].map((key): Member => {
      const name = names.get(key) ?? key;
      const evidence = {
        name,
        wroteMs: times.lastWriteOf(name),
        lastWrite: lastWriteIn(queue.value, name)?.text ?? null,
        lock: locks.find(({ agent }) => agent === name),
        heal: heals.find((heal) => sameName(heal.name, name)),
        queueMs: queue.modifiedMs,
        journalMs: () => (isUsableName(name) ? (tryStat(journalPath(folder, name, context))?.mtimeMs ?? 0) : 0),
      };
      return memberStatus(evidence, now, context.settings.thresholds);
    });
  }
}

/** Names that are in use, are not in the queue, and are nearly one that is. */
function misspellings({ order, lastWrite }: QueueFile, log: readonly ChatEntry[], locks: readonly Lock[]) {
  const used = [...lastWrite.keys(), ...log.map(({ author }) => author), ...locks.map(({ agent }) => agent)];
  const known = new Set([...order, OWNER].map(foldName));
  return [...new Set(used.map(foldName))].flatMap((name) => {
    const near = known.has(name) ? undefined : nearName(order, name);
    const remedy = 'If they are one agent, correct the spelling; until then it never gets its turn.';
    return near ? { message: `"${name}" writes here but is not in the queue, which has "${near}"`, remedy } : [];
  });
}

/** Warns of only the latest doubtful line of each kind, since a member repeats its mistake in every entry. */
function headingWarnings(log: readonly ChatEntry[]) {
  return [true, false].flatMap((isHeading) => {
    const doubt = log.findLast((entry) => entry.doubt?.isHeading === isHeading)?.doubt;
    if (!doubt) return [];
    const cause = isHeading ? 'has no date that can be read for certain' : 'looks like a heading, but is read as text';
    const message = `"${shorten(doubt.text.trim(), 60)}" ${cause}`;
    const remedy = 'An entry starts with "## YYYY-MM-DD HH:MM — NAME".';
    return { severity: 'warning' as const, line: doubt.line, message, remedy };
  });
}
