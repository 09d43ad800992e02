/** What the loop's handlers share. Every command loads them, so the code that reaches the forge is imported on use. */

import type { Basis, Choice, Offer, Outcome, Proposal, Selection } from '../../../model/action.ts';
import { shownOf } from '../../../model/fingerprint.ts';
import { refuse, throwIfRefused } from '../../../model/plan.ts';
import type { Task, View } from '../../../model/snapshot.ts';
import { oneLine } from '../../../model/text.ts';
import { type Declaration, defineHandler, type JobFor } from '../../handler.ts';
import { optional, text } from '../../inputs.ts';
import type { LoopSession } from '../commands/session.ts';
import { TEAM_KEYS } from '../config.ts';
import type { Item } from '../forge/forge.ts';
import { CONFIG_FILE } from '../paths.ts';
import { suspensionWarnings, wouldAllow } from '../rules/authority/permissions.ts';
import { formatNumbers, type Loop } from '../rules/board.ts';
import { asOwner } from '../rules/comments.ts';
import { type StateMove, whyMoveIsRefused } from '../rules/moves.ts';
import type { ForgePlan } from '../rules/writes.ts';
import { comment } from '../rules/writes.ts';
import type { LoopSource } from '../source.ts';
import { detailsOf, isPullTask, type LoopDetails } from '../view/details.ts';

interface Behaviour<Declared extends Declaration> {
  /** The row of `rules/moves.ts` that says which states the selected item may be in. */
  move?: StateMove;
  /** An action without one is for the teams, and is not offered in the dashboard. */
  offer?(
    details: LoopDetails,
    selection: JobFor<Declared>['selection'],
    inputs: Partial<JobFor<Declared>['inputs']>,
  ): Offer;
  run(session: LoopSession, inputs: JobFor<Declared>['inputs'], selection: Selection): Promise<Outcome>;
  unlistedTasks?(view: View): Task[];
}

export function loopHandler<const Declared extends Declaration>(declaration: Declared, behaviour: Behaviour<Declared>) {
  const { move, offer, run, unlistedTasks } = behaviour;
  return defineHandler<Declared, LoopSource>(declaration, {
    unlistedTasks,
    offer(selection, inputs) {
      const { view, task, inputs: given }: Selection = selection;
      const details = detailsOf(view);
      // A command goes on to run, which names the config's fault and exits as a failure.
      if (!details)
        return given ? { effect: `Run ${declaration.name}.`, basis: [] } : refuse(`${CONFIG_FILE} cannot be read.`);
      const obstacle =
        move && task && whyMoveIsRefused(move, task.id, isPullTask(details, task), task.nativeStatus ?? 'unknown');
      if (obstacle) return refuse(obstacle);
      return (
        offer?.(details, selection, inputs) ?? refuse(`"${declaration.name}" is for the teams, on the command line.`)
      );
    },
    run: async (job, source) =>
      (await import('../commands/session.ts')).runInSession(
        source.sessionOptionsFor(job),
        (session, inputs: JobFor<Declared>['inputs']) => run(session, inputs, job.selection),
      ),
  });
}

/** The parts of a declaration that follow from the name of one of the loop's own commands. */
export const loopCommand = (name: string, help: string, example: string) => ({
  name,
  command: `loop ${name}`,
  label: name,
  help,
  example: `loop ${name} ${example}`.trim(),
});

export const ACTING_TEAM = optional(text('the acting team: a, b or its name (default: the one named by --as)'));
export const PAUSED_REFUSAL = refuse('The loop is paused.');
export const NO_GATE_REFUSAL = refuse(`${CONFIG_FILE} has no gate_command.`);

/** Paused, with no item on a restart list. */
export const isFullyPaused = ({ resumed }: LoopDetails): boolean => resumed?.length === 0;

/** The marked tasks, or else the selected one. */
export const chosenTasks = ({ marked, task }: Selection): Task[] => (marked?.length ? marked : [task ?? []].flat());

/** What speaks against a pull request comes first, since a long prompt scrolls. */
export function withEvidence({ evidence }: LoopDetails, pulls: readonly number[], effect: string, basis: Basis = []) {
  const shown = pulls.flatMap((number) => evidence[number] ?? []);
  return {
    effect: [effect, ...shown.flatMap(({ warning }) => warning ?? []), ...shown.flatMap(({ lines }) => lines)].join(
      '\n',
    ),
    basis: [...basis, ...shown.map(({ revision }) => revision)],
  };
}

/** The least busy first. */
export function teamChoices({ view }: Selection, { teams, wipLimit }: LoopDetails): Choice[] {
  const load = (key: string) =>
    view.tasks.filter((task) => task.agent === key && task.nativeStatus === 'in-progress').length;
  return TEAM_KEYS.toSorted((one, other) => load(one) - load(other)).map((key) => ({
    value: key,
    note: `${teams[key]}, WIP ${load(key)}/${wipLimit}`,
  }));
}

const OWNERS_MOVES: readonly StateMove[] = ['promote', 'retry', 'swap', 'skip', 'decide', 'answered'];

interface MoveBehaviour<Declared extends Declaration> extends Pick<Behaviour<Declared>, 'unlistedTasks'> {
  move: StateMove;
  /** The basis of every move is its task, with the last comments on it. */
  offer(details: LoopDetails, selection: JobFor<Declared>['selection']): Omit<Proposal, 'basis'>;
  plan(target: { loop: Loop; item: Item }, inputs: JobFor<Declared>['inputs'], session: LoopSession): ForgePlan;
}

/** An action on one issue or pull request. It reads the item afresh, checks its state, and carries out the plan. */
export const moveHandler = <const Declared extends Declaration>(
  declaration: Declared,
  behaviour: MoveBehaviour<Declared>,
) =>
  loopHandler(declaration, {
    ...behaviour,
    offer(details, selection) {
      const { task }: Selection = selection;
      return { ...behaviour.offer(details, selection), basis: task ? shownOf(task) : [] };
    },
    async run(session, inputs) {
      const { loop, item } = await session.readTarget(behaviour.move);
      const plan = { ...throwIfRefused(behaviour.plan({ loop, item }, inputs, session)), subject: item.number };
      if (!OWNERS_MOVES.includes(behaviour.move)) return session.apply(plan);
      await session.requireOwner(loop);
      if (wouldAllow(loop, plan.writes)) session.requirePerson();
      return session.apply({ ...plan, warnings: suspensionWarnings(loop, plan.writes) });
    },
  });

/** Carries out a plan of the owner's on the coordination issue. */
export async function announce(
  session: LoopSession,
  plan: (loop: Loop, issue: Item) => ForgePlan | Promise<ForgePlan>,
) {
  session.requireExplicitOwner();
  const loop = await session.readBoard({ kind: 'verify', pulls: [] });
  await session.requireOwner(loop);
  return session.apply(await plan(loop, session.coordination(loop)));
}

export const announcement = (issue: Item, ...sentences: (string | false | undefined)[]) =>
  comment(issue, asOwner(oneLine(sentences.filter(Boolean).join(' '))));

/** Refuses a key during a pause or a freeze. A command goes on, since it reads the forge again and says more. */
export function stopRefusal(details: LoopDetails, { inputs }: Selection): Offer | null {
  if (inputs) return null;
  if (isFullyPaused(details)) return PAUSED_REFUSAL;
  return details.frozen.length > 0 ? refuse(`There is a freeze (${formatNumbers(details.frozen)}).`) : null;
}
