/** The actions that only read. */
import { FreshFiles } from '../../files/fresh.ts';
import type { Outcome } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { describeProblem } from '../../model/records.ts';
import type { Message, View } from '../../model/snapshot.ts';
import { plural } from '../../model/text.ts';
import { freshBoard } from './plans.ts';
import { names } from './roles.ts';

export function describeMessage({ id, from, to, type, summary, fields, body }: Message, withDetail = false): string {
  const rest = Object.entries(fields).map(([key, value]) => `  ${key}: ${value}`);
  const detail = withDetail && body !== '' ? ['', body.trimEnd()] : [];
  return [`${id}  ${from} → ${to}  ${type}`, `  ${summary}`, ...rest, ...detail].join('\n');
}

export function listMessages(view: View, role: string | undefined): Outcome {
  // An empty list would tell a role that nothing waits for it.
  const fault = view.problems.find(({ path, severity }) => severity === 'error' && path === view.source.details.board);
  if (fault) throw new SwarmError('failed', `${describeProblem(fault)}. ${fault.remedy ?? ''}`.trim());
  const messages = view.messages.filter(({ to }) => role === undefined || names(to, role) || names(to, 'all'));
  const summary = `${plural(messages.length, 'message')}${role === undefined ? '' : ` for ${role}`}`;
  const text = messages.map((message) => describeMessage(message)).join('\n\n') || `${summary}.`;
  return { summary, text, json: messages, warnings: view.problems.map(describeProblem) };
}

export function showMessage(view: View, id: string | null): Outcome {
  const message = view.messages.find((candidate) => candidate.id === id);
  if (!message) throw new SwarmError('refused', `${id} is no longer on the board.`);
  return { summary: message.id, text: describeMessage(message, true), json: message };
}

export function listHistory(folder: string): Outcome {
  const history = freshBoard(new FreshFiles(), folder).history.map(({ date, summary }) => ({ date, summary }));
  const text = history.map(({ date, summary }) => `${date}  ${summary}`).join('\n') || 'Nothing has been archived.';
  return { summary: "The board's history", text, json: history };
}
