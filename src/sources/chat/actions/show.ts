/** Reading the chat and journals a page at a time, from the end. */
import { join } from 'node:path';
import { SwarmError } from '../../../model/errors.ts';
import { describeProblem } from '../../../model/records.ts';
import type { Queue } from '../../../model/snapshot.ts';
import { ago } from '../../../model/time.ts';
import { defineHandler } from '../../handler.ts';
import { LOG_PAGE_INPUT, readLogPage } from '../../shared/actions/log-page.ts';
import { LOG_FILE } from '../file-names.ts';
import { journalPath } from '../journal.ts';
import { isUsableName, unusableName } from '../names.ts';
import type { ChatSource } from '../source.ts';

/** An agent reads the first page into its context, so a page is small. */
const PAGE_BYTES = 16 * 1024;

export const showChat = defineHandler(
  {
    name: 'chat-show',
    command: 'chat show',
    key: 'V',
    label: 'read chat',
    help: 'Show the latest entries, the turn and the locks',
    example: 'chat show',
    target: 'source',
    inputs: { before: LOG_PAGE_INPUT },
    reads: true,
  },
  {
    offer: () => ({ effect: 'Read the whole chat, from its end.' }),
    async run({ inputs: { before }, view }, { folder, context }: ChatSource) {
      const page = pageOf(join(folder, LOG_FILE), before, 'Nobody has written yet.');
      if (before !== undefined) return { summary: 'An earlier page of the chat', ...page };
      const { queues, problems } = view();
      const [queue] = queues;
      const { earlier } = page.data;
      const footer = [
        ...(queue ? describeQueue(queue, context.now()) : []),
        ...(earlier === null ? [] : [`Earlier: \`swarmtop chat show --before ${earlier}\``]),
      ];
      return {
        ...page,
        summary: 'The end of the chat',
        text: `${page.text.trimEnd()}\n\n---\n- ${footer.join('\n- ')}`,
        data: { ...queue, ...page.data },
        warnings: [...new Set([...problems.map(describeProblem), ...page.warnings])],
      };
    },
  },
);

export const showJournal = defineHandler(
  {
    name: 'journal',
    command: 'chat journal',
    key: 'H',
    label: 'read journal',
    help: "Show the end of a member's journal",
    example: 'chat journal atlas',
    target: 'agent',
    inputs: { before: LOG_PAGE_INPUT },
    reads: true,
  },
  {
    offer: ({ agent }) => ({ effect: `Read the journal of ${agent.id}.` }),
    async run({ inputs, selection }, { folder, context }: ChatSource) {
      const name = selection.agent.id;
      if (!isUsableName(name)) throw new SwarmError('usage', `${unusableName(name)}.`);
      const path = journalPath(folder, name, context);
      return {
        summary: `The journal of ${name}`,
        ...pageOf(path, inputs.before, `${name} has no journal at ${path}.`),
      };
    },
  },
);

function describeQueue({ order, locks }: Queue, now: number): string[] {
  const held = locks.map(
    ({ agent, since, stale }) => `Lock: ${agent}, made ${ago(since, now)}${stale ? ' (stale)' : ''}`,
  );
  return [`Turn: ${order.join(' → ') || 'nobody'}`, ...held];
}

function pageOf(path: string, before: number | undefined, whenEmpty: string) {
  if (!Number.isSafeInteger(before ?? 0)) throw new SwarmError('usage', '--before takes a whole number.');
  const { text, earlier, log, warnings } = readLogPage(path, before, PAGE_BYTES);
  const shown = text || (before === undefined ? whenEmpty : '');
  return { text: shown, markdown: true as const, log, data: { path, earlier }, warnings };
}
