/** A handler is one action of one system: its inputs, what it offers to do, and how it does it. */

import type { Action, Offer, Outcome, ReadingOffer, Selection } from '../model/action.ts';
import { isRefusal } from '../model/plan.ts';
import type { Task, View } from '../model/snapshot.ts';
import { describeInputs, type InputShape, type InputsOf, parseInputs, parseInputsSoFar } from './inputs.ts';
import type { Handler, Job, Source } from './system.ts';

/** An action's name, command, key and inputs. Several systems may each have a handler for one declaration. */
export type Declaration<Shape extends InputShape = InputShape> = Omit<Action, 'inputs' | 'kinds'> & { inputs: Shape };

/** What a declaration's target adds to the selection. An action on a task is only ever given one with a task. */
type Targeted<Declared extends Declaration> = Declared extends { targetOptional: true }
  ? Selection
  : Selection & Required<Pick<Selection, Extract<Declared['target'], keyof Selection>>>;

/** A job whose inputs have passed the declaration's schema. */
export type JobFor<Declared extends Declaration> = Omit<Job, 'inputs'> & {
  inputs: InputsOf<Declared['inputs']>;
  /** What the command or the key named, as it was when the action began. */
  selection: Targeted<Declared>;
};

/** Only an action that writes nothing may leave its basis out. */
export type OfferFor<Declared extends Declaration> =
  Offer | (Declared extends { reads: true } | { movesOwner: true } ? ReadingOffer : never);

interface Behaviour<Declared extends Declaration, Opened extends Source> {
  /**
   * Says whether the action applies, and what it would do. It is pure and looks only at the selection, because it
   * also answers for sources on other machines.
   */
  offer(selection: Targeted<Declared>, inputs: Partial<InputsOf<Declared['inputs']>>): OfferFor<Declared>;
  /** `source` is what the system's `open` returned. */
  run(job: JobFor<Declared>, source: Opened): Promise<Outcome>;
  /** Tasks that no pane lists, but that this action's command may name. */
  unlistedTasks?(view: View): Task[];
}

/** Keeps a shared declaration's exact type, which its handlers' inputs are typed from. */
export const declareAction = <const Declared extends Declaration>(declaration: Declared): Declared => declaration;

export function defineHandler<const Declared extends Declaration, Opened extends Source>(
  declaration: Declared,
  behaviour: Behaviour<Declared, Opened>,
): Handler<Opened> {
  const shape: Declared['inputs'] = declaration.inputs;
  // The swarm calls a handler only with a selection that holds the action's target.
  const targeted = (selection: Selection) => selection as Targeted<Declared>;
  return {
    action: { ...declaration, inputs: describeInputs(shape) },
    unlistedTasks: behaviour.unlistedTasks,
    checkInputs: (inputs) => void parseInputs(shape, inputs),
    offer(selection) {
      const offered: ReadingOffer = behaviour.offer(
        targeted(selection),
        parseInputsSoFar(shape, selection.inputs ?? {}),
      );
      return isRefusal(offered) ? offered : { basis: [], ...offered };
    },
    run: (job, selection, source) =>
      behaviour.run({ ...job, inputs: parseInputs(shape, job.inputs), selection: targeted(selection) }, source),
  };
}
