import { basename } from 'node:path';
import type { AgentRequest } from '../../model/agent-request.ts';
import { newInboxItem } from '../../model/records.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import { oneLine, shorten } from '../../model/text.ts';
import { toIso } from '../../model/time.ts';
import type { PendingQuestion } from '../shared/requests/pending.ts';
import { numberedOptions } from './options.ts';
import type { Question } from './question.ts';

/** `project` is the name of the folder's repository, if it has one. */
export function itemOf(
  source: string,
  pending: PendingQuestion,
  question: Question,
  project: string | null,
): InboxItem {
  const { text, options, folder, asker } = question;
  const choices = options.map((option) => ({ label: oneLine(option), effect: 'other' as const }));
  const summary = shorten(oneLine(text), 200);
  const request: AgentRequest = {
    id: pending.id,
    type: 'question',
    summary,
    text,
    choices,
    questions: [{ text, choices, multiple: false, freeText: options.length === 0 }],
  };
  const advice = {
    answer: options.length > 0 ? 'pick one of its options' : 'type your answer',
    deny: 'decline to answer, with a note if you like',
  };
  return newInboxItem(source, {
    tier: 1,
    kind: 'question',
    subject: pending.id,
    subjectType: 'source',
    title: asker ? `${asker}: ${summary}` : summary,
    why: `${asker ?? `Process ${pending.waiter.pid}`} is blocked until you answer.`,
    agent: asker,
    project: project ?? (basename(folder) || null),
    request,
    awaited: true,
    options: Object.keys(advice),
    advice,
    since: toIso(pending.since),
    path: folder,
    // The asker's words are data, so they are shown as a block of code and never read as Markdown.
    body: [text, ...numberedOptions(options)].join('\n').replace(/^/gm, '    '),
  });
}
