import { type Actor, type Inputs, type Outcome, textInput } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { isRefusal, refuse } from '../../model/plan.ts';
import { removeDeadMarks } from '../shared/waiting/waiter-marks.ts';
import type { Context, Job } from '../system.ts';
import { ask } from './ask.ts';
import { senderRefusal } from './authority.ts';
import { type Draft, draftOf } from './draft.ts';
import { listHistory, listMessages, showMessage } from './listing.ts';
import { freshBoard, planArchive, planClear, planInit } from './plans.ts';
import { commitAndTell, handled, post } from './post.ts';
import { isTopic } from './topics.ts';
import { contentKey } from './waiters.ts';

export async function perform(job: Job, folder: string, context: Context): Promise<Outcome> {
  if (job.action === 'bbs-list') return listMessages(job.view(), textInput(job.inputs, 'to'));
  if (job.action === 'bbs-show') return showMessage(job.view(), job.target);
  if (job.action === 'bbs-history') return listHistory(folder);
  const outcome = await change(job, folder, context);
  if (!job.dryRun) removeDeadMarks(folder);
  return outcome;
}

function change(job: Job, folder: string, context: Context): Promise<Outcome> {
  const { inputs } = job;
  switch (job.action) {
    case 'bbs-init':
      return job.commit((files) => planInit(files, folder));
    case 'post':
      return add(job, folder, context);
    case 'reply':
      return reply(job, folder, context);
    case 'handled':
      return commitAndTell(job, (files, listener) => handled(files, folder, job.target, job.actor, listener));
    case 'clear':
      return job.commit((files) => planClear(freshBoard(files, folder), textInput(inputs, 'seen')));
    case 'archive':
      return job.commit((files) => {
        const board = freshBoard(files, folder);
        const topics = board.names.filter((name) => isTopic(folder, name));
        return planArchive(board, topics, inputs, context.now());
      });
    default:
      throw new SwarmError('refused', `The board has no ${job.action}.`);
  }
}

function checkedDraft(inputs: Inputs, actor: Actor, context: Context): Draft {
  const draft = draftOf(inputs, context.now());
  if (isRefusal(draft)) throw new SwarmError(draft.code, draft.refusal);
  const forged = senderRefusal(actor, draft.from);
  if (forged) throw new SwarmError(forged.code, forged.refusal);
  return draft;
}

function add(job: Job, folder: string, context: Context): Promise<Outcome> {
  const { wait, timeout } = job.inputs;
  if (timeout !== undefined && wait !== true) throw new SwarmError('usage', '--timeout goes with --wait.');
  const draft = checkedDraft(job.inputs, job.actor, context);
  if (wait === true && !job.dryRun) return ask(job, folder, draft, context);
  return commitAndTell(job, (files, listener) => post(freshBoard(files, folder), draft, listener));
}

function reply(job: Job, folder: string, context: Context): Promise<Outcome> {
  const { inputs, actor, target } = job;
  const question = job.view().messages.find(({ id }) => id === target);
  if (!question) throw new SwarmError('refused', `${target} is no longer on the board.`);
  const from = textInput(inputs, 'from') ?? actor.name;
  const type = textInput(inputs, 'type') ?? (actor.isOwner && from === actor.name ? 'decision' : 'reply');
  const draft = checkedDraft({ ...inputs, from, type, to: question.from, 'reply-to': question.id }, actor, context);
  return commitAndTell(job, (files, listener) => {
    const board = freshBoard(files, folder);
    const stands = board.postings.some((one) => one.id === target && contentKey(one) === contentKey(question));
    return stands
      ? post(board, draft, listener)
      : refuse(`${target} was handled or changed meanwhile. Nothing was written.`);
  });
}
