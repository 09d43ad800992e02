/** Reading the chat and journals a page at a time, from the end. */
import { join } from 'node:path';
import { readPage } from '../../files/tail.ts';
import { numberInput, type Outcome } from '../../model/action.ts';
import { causeOf, SwarmError } from '../../model/errors.ts';
import { describeProblem } from '../../model/records.ts';
import type { Queue } from '../../model/snapshot.ts';
import { ago } from '../../model/time.ts';
import type { Context, Job } from '../system.ts';
import { LOG } from './file-names.ts';
import { journalPath } from './journal.ts';
import { isUsableName, unusableName } from './names.ts';

/** An agent reads the first page into its context, so a page is small. */
const PAGE_BYTES = 16 * 1024;

export function showChat(job: Job, folder: string, context: Context): Outcome {
  const page = pageOf(job, join(folder, LOG), 'Nobody has written yet.');
  if (job.inputs.before !== undefined) return { summary: 'An earlier page of the chat', ...page };
  const { queues, problems } = job.view();
  const [queue] = queues;
  const earlier = page.data.earlier === null ? [] : [`Earlier: \`swarmtop chat show --before ${page.data.earlier}\``];
  const footer = [...(queue ? stateOf(queue, context.now()) : []), ...earlier].map((line) => `- ${line}`);
  return {
    ...page,
    summary: 'The end of the chat',
    text: `${page.text.trimEnd()}\n\n---\n${footer.join('\n')}`,
    data: { ...queue, ...page.data },
    warnings: [...new Set([...problems.map(describeProblem), ...page.warnings])],
  };
}

export function showJournal(job: Job, folder: string, context: Context): Outcome {
  const name = job.target ?? '';
  if (!isUsableName(name)) throw new SwarmError('usage', `${unusableName(name)}.`);
  const path = journalPath(folder, name, context);
  return { summary: `The journal of ${name}`, ...pageOf(job, path, `${name} has no journal at ${path}.`) };
}

function stateOf({ order, locks }: Queue, now: number): string[] {
  const held = locks.map(
    ({ agent, since, stale }) => `Lock: ${agent}, made ${ago(since, now)}${stale ? ' (stale)' : ''}`,
  );
  return [`Turn: ${order.join(' → ') || 'nobody'}`, ...held];
}

function pageOf({ inputs }: Job, path: string, whenEmpty: string) {
  const before = numberInput(inputs, 'before');
  if (before !== undefined && !Number.isSafeInteger(before))
    throw new SwarmError('usage', '--before takes a whole number.');
  try {
    const page = readPage(path, before, PAGE_BYTES);
    const earlier = page && page.start > 0 ? page.start : null;
    const text = page?.damage?.isTotal ? 'This part cannot be read.\n' : page?.text.replaceAll('\r\n', '\n');
    return {
      text: text || (before === undefined ? whenEmpty : ''),
      markdown: true as const,
      log: { earlier: earlier === null ? null : { before: earlier } },
      data: { path, earlier },
      warnings: page?.damage ? [describeProblem({ path, ...page.damage })] : [],
    };
  } catch (error) {
    throw new SwarmError('failed', `${path}: ${causeOf(error)}.`);
  }
}
