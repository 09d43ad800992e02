import type { Choice, Offer, Selection } from '../../model/action.ts';
import type { Task, View } from '../../model/snapshot.ts';
import { plural } from '../../model/text.ts';
import { candidates } from './agents.ts';
import { isRosterKnown, LEADER, sameAgent } from './roster.ts';
import { isMove, labelOf, type Move, whyNot } from './transitions.ts';

export const NOTHING_TO_ABORT = 'There is no open task to skip. Claimed tasks are left to finish.';

export function offer(action: string, { view, task }: Selection): Offer {
  if (action === 'add') {
    const choices = { agent: [{ value: '', note: 'nobody yet' }, ...choicesOf(view, null)] };
    return { effect: `Add a task to ${view.source.name}: open to all, or claimed for an agent.`, choices };
  }
  if (action === 'abort') return offerAbort(view);
  if (!isMove(action)) return { refusal: `Pond has no ${action}.` };
  if (!task) return { refusal: 'No task is selected.' };
  const refusal = whyNot(action, task);
  if (refusal) return { refusal };
  const effect = effectOf(action, task);
  if (action !== 'claim' && action !== 'swap') return { effect };
  const agent = choicesOf(view, action === 'swap' ? task.agent : null);
  if (agent[0]) return { effect, choices: { agent }, preset: { agent: agent[0].value } };
  return { refusal: isRosterKnown(view) ? 'The roster has no other agent.' : 'The roster cannot be read.' };
}

function effectOf(move: Move, task: Task): string {
  const label = labelOf(task);
  const loser = task.status === 'active' && task.agent ? ` ${task.agent} loses its claim.` : '';
  return {
    claim: `Claim ${label} for an agent.`,
    complete: `Mark ${label} done.`,
    fail: `Mark ${label} failed.`,
    retry: `Open ${label} again, for any agent to claim.${loser} A hint goes to whoever claims it.`,
    swap: `Hand ${label} to another agent.${loser}`,
    skip: `Give ${label} up. Pond will show it as failed.${loser}`,
    reopen: `Open ${label} again, dropping its claim and reason.`,
  }[move];
}

function offerAbort({ source, tasks }: View): Offer {
  const count = (status: string) => tasks.filter((task) => task.status === status).length;
  if (count('open') === 0) return { refusal: NOTHING_TO_ABORT };
  const left = count('active') > 0 ? `, and leave ${plural(count('active'), 'claimed task')} to finish` : '';
  return { effect: `Abort ${source.name} (${source.id}): skip ${plural(count('open'), 'open task')}${left}.` };
}

function choicesOf(view: View, except: string | null): Choice[] {
  return candidates(isRosterKnown(view) ? view.agents : [])
    .filter(({ id }) => !sameAgent(id, except))
    .map(({ id, role, state }) => ({
      value: id,
      note: [state, id === LEADER ? 'the leader' : role].filter(Boolean).join(', '),
    }));
}
