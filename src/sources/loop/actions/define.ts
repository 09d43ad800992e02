/** What the loop's handlers share. Every command loads them, so the code that reaches the forge is imported on use. */

import type { Choice, Offer, Outcome, Selection } from '../../../model/action.ts';
import type { Task, View } from '../../../model/snapshot.ts';
import { oneLine } from '../../../model/text.ts';
import { type Declaration, defineHandler, type JobFor } from '../../handler.ts';
import { optional, text } from '../../inputs.ts';
import type { LoopSession } from '../commands/session.ts';
import { TEAM_KEYS } from '../config.ts';
import type { Item } from '../forge/forge.ts';
import { CONFIG_FILE } from '../paths.ts';
import { throwIfRefused } from '../refusals.ts';
import { suspensionWarnings } from '../rules/authority/permissions.ts';
import { branchRuleSentence, recordedUpToDateRule } from '../rules/authority/statements.ts';
import { formatNumbers, type Loop } from '../rules/board.ts';
import { asOwner } from '../rules/comments.ts';
import { type StateMove, whyMoveIsRefused } from '../rules/moves.ts';
import type { ForgePlan } from '../rules/writes.ts';
import { comment, type ForgeWrite } from '../rules/writes.ts';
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
        return given ? { effect: `Run ${declaration.name}.` } : { refusal: `${CONFIG_FILE} cannot be read.` };
      const obstacle =
        move && task && whyMoveIsRefused(move, task.id, isPullTask(task), task.nativeStatus ?? 'unknown');
      if (obstacle) return { refusal: obstacle };
      return (
        offer?.(details, selection, inputs) ?? {
          refusal: `"${declaration.name}" is for the teams, on the command line.`,
        }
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
export const SHOWN = optional(text('the revision of the evidence that was shown', { hidden: true }));
export const PAUSED_REFUSAL = { refusal: 'The loop is paused.' };
export const NO_GATE_REFUSAL = { refusal: `${CONFIG_FILE} has no gate_command.` };

/** Paused, with no item on a restart list. */
export const isFullyPaused = ({ resumed }: LoopDetails): boolean => resumed?.length === 0;

/** The marked tasks, or else the selected one. */
export const chosenTasks = ({ marked, task }: Selection): Task[] => (marked?.length ? marked : [task ?? []].flat());

/** What speaks against a pull request comes first, since a long prompt scrolls. */
export const withEvidence = (effect: string, { evidence }: LoopDetails, pulls: readonly number[]): string =>
  [
    effect,
    ...pulls.flatMap((number) => evidence?.[number]?.warning ?? []),
    ...pulls.flatMap((number) => evidence?.[number]?.lines ?? []),
  ].join('\n');

/** The least busy first. */
export function teamChoices({ view }: Selection, { teams, wipLimit }: LoopDetails): Choice[] {
  const load = (key: string) =>
    view.tasks.filter((task) => task.agent === key && task.nativeStatus === 'in-progress').length;
  return TEAM_KEYS.toSorted((one, other) => load(one) - load(other)).map((key) => ({
    value: key,
    note: `${teams[key]}, WIP ${load(key)}/${wipLimit}`,
  }));
}

const OWNERS_MOVES: readonly StateMove[] = ['promote', 'retry', 'swap', 'skip', 'decide'];

interface MoveBehaviour<Declared extends Declaration> extends Omit<Behaviour<Declared>, 'run'> {
  move: StateMove;
  plan(target: { loop: Loop; item: Item }, inputs: JobFor<Declared>['inputs'], session: LoopSession): ForgePlan;
}

/** An action on one issue or pull request. It reads the item afresh, checks its state, and carries out the plan. */
export const moveHandler = <const Declared extends Declaration>(
  declaration: Declared,
  behaviour: MoveBehaviour<Declared>,
) =>
  loopHandler(declaration, {
    ...behaviour,
    async run(session, inputs) {
      const { loop, item } = await session.readTarget(behaviour.move);
      const plan = { ...throwIfRefused(behaviour.plan({ loop, item }, inputs, session)), subject: item.number };
      if (!OWNERS_MOVES.includes(behaviour.move)) return session.apply(plan);
      await session.requireOwner(loop);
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
  return details.frozen.length > 0 ? { refusal: `There is a freeze (${formatNumbers(details.frozen)}).` } : null;
}

/** Only an admin can read whether the branch needs up-to-date heads, so a grant also posts that for the teams. */
export async function recordBranchRule(session: LoopSession, loop: Loop, issue: Item): Promise<ForgeWrite[]> {
  const { branch } = loop.config;
  const rules = await (await session.forge()).branchRules(branch).catch(() => null);
  const recorded = recordedUpToDateRule(loop);
  if (!rules?.isHiddenFromTeams || rules.needsUpToDate === null || rules.needsUpToDate === recorded) return [];
  return [comment(issue, asOwner(branchRuleSentence(branch, rules.needsUpToDate)))];
}
