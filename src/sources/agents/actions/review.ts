/** Sends an agent comments on the lines of its work, as one prompt. */
import type { Offer } from '../../../model/action.ts';
import { isRefusal, type Refusal, refuseAsUsageError, throwIfRefused } from '../../../model/plan.ts';
import { oneLine, plural, shorten } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { list } from '../../inputs.ts';
import type { RunningAgents } from '../source.ts';
import { offerToSend, sendTo } from './send.ts';

const COMMENT = /^.+?:\d+(-\d+)?:\s*\S/;

function promptOf(comments: readonly string[]): string | Refusal {
  const malformed = comments.find((comment) => !COMMENT.test(comment));
  if (malformed !== undefined) {
    return refuseAsUsageError(`"${shorten(oneLine(malformed), 60)}" is no comment. Write each as "FILE:LINE: TEXT".`);
  }
  const opening = `I have reviewed your changes. Please address ${comments.length > 1 ? 'these comments' : 'this comment'}:`;
  return [opening, ...comments.map((comment) => comment.trim())].join('\n\n');
}

export const review = defineHandler(
  {
    name: 'send-review',
    command: 'agent review',
    key: '#',
    label: 'send comments',
    help: 'Send an agent your comments on the lines of its diff, as one prompt',
    example: 'agent review backend "src/cart.js:12: Round half up" "src/tax.js:3: Name this rate" --yes',
    target: 'agent',
    inputs: { comment: list('each as "FILE:LINE: TEXT"', { positional: true }) },
    confirm: true,
    sendsComments: true,
    who: 'person',
  },
  {
    offer(selection, { comment = [] }): Offer {
      const text = promptOf(comment);
      if (isRefusal(text)) return text;
      const offered = offerToSend(selection, text);
      if (isRefusal(offered)) return offered;
      const effect = `Send ${selection.agent.name} ${plural(comment.length, 'comment')} as one prompt.`;
      return { effect, basis: offered.basis, mustSee: text };
    },
    async run(job, source: RunningAgents) {
      const { comment } = job.inputs;
      const outcome = await sendTo(job, source, { text: throwIfRefused(promptOf(comment)) });
      const summary = `Sent ${plural(comment.length, 'comment')} to ${job.selection.agent.name}`;
      return outcome.data?.taken === false ? outcome : { ...outcome, summary };
    },
  },
);
