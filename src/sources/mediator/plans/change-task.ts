/** The actions that move one task: its file, its row in the index, the answer to its escalation, and the log. */
import { type Inputs, textInput } from '../../../model/action.ts';
import { isRefusal, misuse, type Plan, type Refusal, refuse } from '../../../model/plan.ts';
import type { Task } from '../../../model/snapshot.ts';
import { listSome, oneLine, plural, shellQuote } from '../../../model/text.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { setFields } from '../formats/edit-fields.ts';
import type { Answer } from '../formats/escalation-file.ts';
import { withHint } from '../formats/hint.ts';
import type { LogEvent } from '../formats/log-file.ts';
import { parseTaskFile } from '../formats/task-file.ts';
import { openEscalation, type Team } from '../team.ts';
import { TRANSITIONS, type Transition, whyNot } from '../transitions.ts';
import { answerEdits } from './answers.ts';
import {
  agentNamed,
  freshTask,
  indexEdits,
  logEdit,
  modeEdit,
  readyAfter,
  rowOf,
  type Scene,
  strangerWarnings,
} from './scene.ts';
import { schedulerLine } from './scheduler-line.ts';

export type TaskAction = Exclude<Transition, 'escalate'>;

interface Move {
  summary: string;
  event: LogEvent;
  fields?: { owner?: string; attempts?: number };
  hint?: string;
  /** For the moves that are the owner's decisions: the answer, and the same in words. */
  decision?: { answer: Answer; words: string };
}

export function changeTask(scene: Scene, action: TaskAction, id: string, inputs: Inputs): Plan {
  const fresh = freshTask(scene, id);
  if (isRefusal(fresh)) return fresh;
  const { task, file } = fresh;
  const refusal = whyNot(action, task, scene.view.tasks);
  if (refusal !== null) return refuse(refusal);
  const move = moveFor(scene, action, task, inputs);
  if (isRefusal(move)) return move;

  const status = TRANSITIONS[action].to;
  const edited = setFields(fresh.text, { status, ...move.fields });
  const text = move.hint === undefined ? edited : withHint(edited, move.hint, scene.now);
  const row = rowOf(id, parseTaskFile(text, file.path), file);
  const wasReady = new Set(readyAfter(scene.view.tasks, []));
  const freed = readyAfter(scene.view.tasks, [row]).filter((other) => other !== id && !wasReady.has(other));
  const { decision } = move;
  return {
    summary: move.summary + (freed.length > 0 ? `; ${listSome(freed)} ${freed.length === 1 ? 'is' : 'are'} ready` : ''),
    subject: id,
    edits: [
      { op: 'write', path: file.path, text },
      ...indexEdits(scene, [row]),
      ...(action === 'takeover' ? [modeEdit(scene, 'commander')] : []),
      ...(decision ? answerEdits(scene, id, decision.answer, row) : []),
      logEdit(scene, { ...move.event, subject: id }),
    ],
    data: { nativeStatus: status, agent: row.owner, attempts: row.attempts, freed, ...decision?.answer },
    memo: { since: task.updatedAt },
    tell: decision && { agent: null, line: schedulerLine(oneLine(decision.words), scene.view.tasks, row) },
    warnings: [
      ...(action === 'complete' && file.gate.status === 'failed' ? [`The quality gate of ${id} says failed.`] : []),
      ...strangerWarnings(scene, id, row.owner),
    ],
  };
}

function moveFor(scene: Scene, action: TaskAction, task: Task, inputs: Inputs): Move | Refusal {
  const { id } = task;
  const note = textInput(inputs, 'note');
  const decide = (answer: Answer, words: string) => ({
    answer: note === undefined ? answer : { ...answer, note },
    words: `The owner decided to ${words}${note === undefined ? '' : ` (${note})`}. The task files are already updated.`,
  });
  switch (action) {
    case 'claim': {
      const given = textInput(inputs, 'agent') ?? (scene.actor.isOwner ? task.agent : scene.actor.name);
      if (given === null) return misuse(`${id} has no owner. Say who takes it with --agent.`);
      const owner = agentNamed(scene, given);
      if (typeof owner !== 'string') return owner;
      const fields = owner === task.agent ? {} : { owner };
      return { summary: `Claimed ${id} for ${owner}`, fields, event: { action: 'claim', fields: { owner } } };
    }
    case 'complete':
      return { summary: `Completed ${id}`, event: { action: 'done' } };
    case 'fail': {
      const event = { action: 'failed', fields: { attempts: task.attempts }, note: textInput(inputs, 'reason') };
      return { summary: `Marked ${id} failed`, event };
    }
    case 'retry':
      return {
        summary: `Put ${id} back in the queue`,
        fields: task.attempts === 0 ? {} : { attempts: 0 },
        hint: note,
        event: { action: 'retry', note },
        decision: decide({ user_decision: 'retry' }, `retry ${id}`),
      };
    case 'swap': {
      const owner = agentNamed(scene, textInput(inputs, 'agent') ?? '');
      if (typeof owner !== 'string') return owner;
      if (owner === OWNER) return refuse(`The scheduler cannot dispatch to you. Take ${id} over instead.`);
      if (owner.toLowerCase() === task.agent?.toLowerCase()) return refuse(`${id} already belongs to ${owner}.`);
      // Attempts survive a swap, so that passing a task around cannot retry it for ever.
      return {
        summary: `Handed ${id} to ${owner}`,
        fields: { owner },
        event: { action: 'swap_agent', fields: { from: task.agent, to: owner } },
        decision: decide({ user_decision: 'swap_agent', new_agent: owner }, `swap ${id} to ${owner}`),
      };
    }
    case 'skip': {
      const decision = decide({ user_decision: 'skip' }, `skip ${id}`);
      return { summary: `Skipped ${id}`, event: { action: 'skip', note }, decision };
    }
    case 'takeover':
      return {
        summary: `Took over ${id}, in commander mode`,
        fields: { owner: OWNER },
        event: { action: 'user_takeover', fields: { from: task.agent, mode: 'commander' } },
        decision: decide({ user_decision: 'user_takeover' }, `take over ${id}, in commander mode`),
      };
    case 'reopen': {
      const move = reopening(task, scene.team);
      if (scene.actor.isOwner) return { ...move, decision: decide({ user_decision: 'retry' }, `reopen ${id}`) };
      return ownersToReopen(task, scene.team) ?? move;
    }
  }
}

/** Reopening a failure is how a scheduler tries again, so that is where attempts are counted. */
function reopening({ id, nativeStatus, attempts: used }: Task, { config }: Team): Move {
  if (nativeStatus !== 'failed') return { summary: `Reopened ${id}`, event: { action: 'reopen' } };
  const attempts = (used ?? 0) + 1;
  return {
    summary: `Reopened ${id}, with attempts at ${attempts} (the limit is ${config.maxAttempts})`,
    fields: { attempts },
    event: { action: 'reopen', fields: { attempts } },
  };
}

/** What the owner has decided, or has yet to, is not an agent's to reopen. */
function ownersToReopen({ id, nativeStatus, agent, attempts }: Task, team: Team): Refusal | null {
  if (nativeStatus === 'skipped') return refuse(`${id} was skipped, and only the owner can bring it back.`);
  if (openEscalation(team, id, agent)) return refuse(`${id} waits for the owner's decision.`);
  const { maxAttempts } = team.config;
  if (nativeStatus !== 'failed' || (attempts ?? 0) < maxAttempts) return null;
  return refuse(
    `${id} has used up its ${plural(maxAttempts, 'attempt')}, so the owner decides. ` +
      `Escalate it: swarmtop escalate ${shellQuote(id)} --reason max_attempts --wait`,
  );
}
