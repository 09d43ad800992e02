import { listInput, type Outcome, textInput } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import type { View } from '../../model/snapshot.ts';
import type { Context, Job } from '../system.ts';
import { healOnDemand } from './heal.ts';
import { planInit, planPass, planUnlock } from './plans.ts';
import { restore } from './restore.ts';
import { say } from './say.ts';
import { showChat, showJournal } from './show.ts';

const locksIn = ({ queues }: View) => queues[0]?.locks ?? [];

const byTheirOwnCycle = async () => ({ told: false, note: 'a member looks at the queue on its own cycle' });

export async function perform(job: Job, folder: string, context: Context): Promise<Outcome> {
  const { inputs, actor } = job;
  switch (job.action) {
    case 'chat-init':
      return job.commit((files) => planInit(files, folder, listInput(inputs, 'names')));
    case 'chat-show':
      return showChat(job, folder, context);
    case 'journal':
      return showJournal(job, folder, context);
    case 'say':
      return say(job, folder, context);
    case 'pass':
      return job.commit(
        (files, view) => planPass(files, folder, actor, locksIn(view), textInput(inputs, 'turn')),
        byTheirOwnCycle,
      );
    case 'unlock': {
      const wanted = { name: textInput(inputs, 'name') ?? '', force: inputs.force === true, now: context.now() };
      return job.commit((files, view) => planUnlock(files, folder, locksIn(view), wanted));
    }
    case 'heal':
      return healOnDemand(job, folder, context);
    case 'restore':
      return restore(job, folder, context);
    default:
      throw new SwarmError('refused', `The chat has no ${job.action}.`);
  }
}
