/** Entries in which a member calls on the owner with `@` and one of their names. Any later entry of the owner's answers them. */
import { join } from 'node:path';
import { fingerprint } from '../../model/fingerprint.ts';
import { newInboxItem } from '../../model/records.ts';
import type { InboxItem, Queue } from '../../model/snapshot.ts';
import { oneLine, shorten } from '../../model/text.ts';
import { LOG_FILE } from './file-names.ts';
import { findName } from './names.ts';

const CODE = /^ {0,3}(```|~~~)[\s\S]*?(?:^ {0,3}\1|(?![\s\S]))|`[^`\n]*`/gm;

/** Not a part of an address, of a package's name or of a longer name. */
function mentionOf(names: readonly string[]): RegExp {
  const escaped = names.map((name) => name.replace(/^@/, '').replace(/[^\w\u0080-\uffff]/g, '\\$&'));
  return new RegExp(String.raw`(?<![\w./@-])[@＠](?:${escaped.join('|')})(?![\w/-]|\.\w)`, 'i');
}

export function mentionItems(folder: string, { source, entries, order }: Queue, ownerNames: string[]): InboxItem[] {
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
