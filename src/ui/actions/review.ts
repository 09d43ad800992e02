/** Comments on the lines of an agent's diff, gathered there and then sent as one prompt. */
import type { Action, Input, Outcome } from '../../model/action.ts';
import { isRefusal } from '../../model/plan.ts';
import { selectionOf } from '../../model/selection.ts';
import { expectTypeAhead } from '../input/type-ahead.ts';
import type { Detail } from '../pages/current-detail.ts';
import type { ReviewComment } from '../state/comments.ts';
import { newPrompt } from '../state/mode.ts';
import { textField } from '../state/text-field.ts';
import { isSamePlace } from '../text/document.ts';
import type { Ui } from '../ui.ts';
import { reviewed } from './evidence.ts';
import { warn } from './notices.ts';
import { promptFor } from './prompt-for.ts';

const COMMENT: Input = { name: 'comment', type: 'long', help: 'what should change here' };
/** How much of a very long line a comment quotes. */
const QUOTED_CHARS = 200;

/** Opens the box for the comment on the line under the cursor. */
export function commentOnLine(ui: Ui, { document, cursor }: Detail): void {
  const selection = reviewed(ui);
  const place = cursor === null ? undefined : document.placeAt?.(cursor);
  if (!selection || !place) {
    expectTypeAhead(ui);
    return warn(ui, 'Move the cursor to a line of code to comment on it.');
  }
  const before = ui.comments.on(selection).find((comment) => isSamePlace(comment, place));
  const prompt = newPrompt({
    title: `Comment on ${place.path}:${place.line}`,
    verb: 'keep',
    parts: [
      { names: [], effect: before ? 'An empty comment is deleted.' : '', quoted: place.code.slice(0, QUOTED_CHARS) },
    ],
    fields: [{ kind: 'text', input: COMMENT, text: textField(before?.text) }],
    operation: {
      type: 'note',
      keep({ comment = '' }) {
        if (ui.comments.write(selection, place, String(comment))) return;
        warn(ui, 'The state folder cannot be written, so this comment is kept only until you quit.');
      },
    },
  });
  ui.store.set({ mode: prompt });
}

function commentInWords({ path, line, code, text }: ReviewComment): string {
  const note = code.startsWith('-') ? '(on a removed line, numbered as before your change) ' : '';
  return `${path}:${line}: ${note}${text}\n> ${code.slice(0, QUOTED_CHARS)}`;
}

/** Opens the prompt that sends the comments. They are forgotten only once the agent has taken them. */
export function sendComments(ui: Ui, action: Action): void {
  const selection = reviewed(ui);
  const comments = selection ? ui.comments.on(selection) : [];
  if (!selection || comments.length === 0) {
    return warn(ui, `No comments yet. In an agent's open diff, ${ui.keymap.keyOf('open')} comments on a line.`);
  }
  const prompt = promptFor(ui.swarm, action, [
    { ...selectionOf(selection.view, selection.agent), inputs: { comment: comments.map(commentInWords) } },
  ]);
  if (isRefusal(prompt)) return warn(ui, `${prompt.refusal.replace(/\.$/, '')}. Your comments are kept.`);
  const onDone = async ({ delivery }: Outcome) => {
    if (delivery && !(await delivery).told) return;
    ui.comments.forget(selection, comments);
    ui.store.set({});
  };
  if (prompt.operation.type === 'action')
    ui.store.set({ mode: { ...prompt, operation: { ...prompt.operation, onDone } } });
}
