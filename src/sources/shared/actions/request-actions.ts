/** The actions that answer a request in the inbox. Each source that has requests gives them a handler. */
import { declareAction } from '../../handler.ts';
import { list, optional, text } from '../../inputs.ts';

export const ALLOW = declareAction({
  name: 'allow',
  command: 'inbox allow',
  key: 'y',
  label: 'allow once',
  help: "Allow an agent's request, this once",
  example: 'inbox allow backend',
  target: 'item',
  inputs: {},
  settles: 'allows',
  who: 'person',
});

export const DENY = declareAction({
  name: 'deny',
  command: 'inbox deny',
  key: 'n',
  label: 'deny',
  help: "Refuse an agent's request",
  example: 'inbox deny backend --note "Use the staging database"',
  target: 'item',
  inputs: { note: optional(text('what the agent should do instead', { ask: true })) },
  settles: 'denies',
  who: 'person',
});

export const ANSWER = declareAction({
  name: 'answer',
  command: 'inbox answer',
  key: 'R',
  label: 'answer',
  help: "Pick one of a request's choices, or answer its questions",
  example: 'inbox answer backend Postgres',
  target: 'item',
  inputs: {
    answer: list("for each question, a choice's label or number, or your own words", { positional: true }),
    note: optional(text('a remark that goes with the answer, where the asker takes one')),
  },
  settles: 'answers',
  who: 'person',
});
