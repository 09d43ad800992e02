import type { Choice, Offer, Selection } from '../../model/action.ts';
import { graphOf } from '../../model/graph.ts';
import type { Task, View } from '../../model/snapshot.ts';
import { listSome, plural } from '../../model/text.ts';
import { OWNER } from '../../model/vocabulary.ts';
import { MODE_MEANINGS, type Mode } from './actions.ts';
import { rankerOf } from './candidates.ts';
import { detailsOf } from './details.ts';
import { isTransition, type Transition, whyNot } from './transitions.ts';

export function offer(action: string, { view, task }: Selection): Offer {
  const { name } = view.source;
  if (action === 'takeover' && !task) return modeOffer('commander', view);
  if (isTransition(action)) {
    if (!task) return { refusal: 'Select a task first.' };
    const refusal = whyNot(action, task, view.tasks);
    return refusal === null ? taskOffer(action, task, view) : { refusal };
  }
  switch (action) {
    case 'commander':
    case 'observer':
      return modeOffer(action, view);
    case 'abort': {
      const { pending, running } = unfinishedIn(view.tasks);
      const tasks = `skip ${plural(pending, 'pending task')}, let ${running} in progress finish`;
      return {
        effect: `Abort the run in ${name}: ${tasks}, switch to commander mode and write a report. Nothing is cleaned up.`,
      };
    }
    case 'add': {
      const present = view.agents.filter(({ state }) => state !== 'gone');
      const agent = [
        { value: '', note: 'nobody yet' },
        ...present.map(({ id, role }) => ({ value: id, note: role ?? '' })),
      ];
      return { effect: `Add a pending task to ${name}.`, choices: { agent } };
    }
    case 'mode':
      return { effect: `Show the mode of ${name}.` };
    case 'team-log':
      return { effect: `Read the log of ${name}.` };
    case 'candidate':
      return detailsOf(view).hasCandidate ? { effect: `Read the result of ${name}.` } : { refusal: 'No result waits.' };
    default:
      return { refusal: `An agent team has no action "${action}".` };
  }
}

const counted = new WeakMap<readonly Task[], { pending: number; running: number }>();

/** The footer asks on every key, so it is counted once for each list. */
function unfinishedIn(tasks: readonly Task[]) {
  const count = (status: string) => tasks.reduce((sum, { nativeStatus }) => sum + Number(nativeStatus === status), 0);
  const counts = counted.get(tasks) ?? { pending: count('pending'), running: count('in_progress') };
  counted.set(tasks, counts);
  return counts;
}

function modeOffer(mode: Mode, { source }: View): Offer {
  if (source.mode === mode) return { refusal: `${source.name} is already in ${mode} mode.` };
  return { effect: `Switch ${source.name} to ${mode} mode: ${MODE_MEANINGS[mode]}. Running tasks go on.` };
}

function taskOffer(action: Transition, task: Task, view: View): Offer {
  const { id, agent } = task;
  const others = (): Choice[] =>
    rankerOf(detailsOf(view), view.tasks)(task).map(({ value, note }) => ({ value, note }));
  const pick = (effect: string, choices: Choice[]) => ({
    effect,
    preset: { agent: choices[0]?.value },
    choices: { agent: choices },
  });
  const frees = () => {
    const freed = graphOf(view.tasks).freedBy(id);
    const ids = freed.filter(({ nativeStatus }) => nativeStatus === 'pending').map((each) => each.id);
    return ids.length > 0 ? ` That frees ${listSome(ids)}.` : '';
  };
  switch (action) {
    case 'claim': {
      const present = view.agents.find(
        (each) => each.id.toLowerCase() === agent?.toLowerCase() && each.state !== 'gone',
      );
      const own = present ? [{ value: present.id, note: 'its owner' }] : [];
      const choices = [...own, ...others(), { value: OWNER, note: 'you' }];
      return pick(`Mark ${id} in progress. The scheduler will then not dispatch it.`, choices);
    }
    case 'swap': {
      const choices = others();
      if (choices.length === 0) return { refusal: 'There is no other agent. Define one in .claude/agents.' };
      return pick(`Hand ${id}${agent ? ` from ${agent}` : ''} to another agent. Its attempts are kept.`, choices);
    }
    case 'complete':
      return { effect: `Mark ${id} done.${frees()}` };
    case 'skip':
      return { effect: `Skip ${id}.${frees()}` };
    case 'fail':
    case 'escalate':
      return { effect: `Mark ${id} failed. An agent that is working on it is not stopped.` };
    case 'retry':
      return { effect: `Put ${id} back in the queue${agent ? ` for ${agent}` : ''}, with its attempts at 0.` };
    case 'takeover':
      return { effect: `Take ${id} yourself, and switch ${view.source.name} to commander mode.` };
    case 'reopen': {
      const kept =
        task.status === 'failed' ? 'Its owner stays, and one attempt is counted' : 'Its owner and attempts stay';
      return { effect: `Make ${id} pending again. ${kept}.` };
    }
  }
}
