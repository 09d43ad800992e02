import { SwarmError } from '../../../model/errors.ts';
import { refuse } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { detailsOf } from '../details.ts';
import type { MediatorSource } from '../source.ts';

const NO_RESULT = 'No result waits.';

export const showCandidate = defineHandler(
  {
    name: 'candidate',
    command: 'candidate',
    label: 'read result',
    help: "Read the agent team's finished result, which waits to be accepted or rejected",
    example: 'candidate',
    target: 'source',
    inputs: {},
    reads: true,
  },
  {
    offer: ({ view }) =>
      detailsOf(view).candidate ? { effect: `Read the result of ${view.source.name}.` } : refuse(NO_RESULT),
    async run(_, { team: { candidate } }: MediatorSource) {
      if (!candidate) throw new SwarmError('refused', NO_RESULT);
      return { summary: 'The result that waits for review', text: candidate.value.markdown, markdown: true };
    },
  },
);
