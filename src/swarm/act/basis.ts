/** The one check that a decision is still about what was seen. Files, the forge and panes all go through it. */
import type { Action, ActionRequest, Inputs, Selection } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { isRefusal, type Refusal, refuse, refuseAsChangedMeanwhile } from '../../model/plan.ts';
import { targetOf } from '../../model/selection.ts';
import type { View } from '../../model/snapshot.ts';
import type { Swarm } from '../swarm.ts';
import { handlersOffer } from './offer.ts';
import { rowOf, selectAgain } from './select.ts';

/** The part of a request that says what it is aimed at, and how that looked. */
export type Aim = Pick<ActionRequest, 'source' | 'target' | 'row' | 'marked' | 'inputs' | 'basis'>;

/** An offer that refuses shows nothing to decide on. An action that only a person takes stops at that; for others the handler decides. */
const NOT_OFFERED = 'not offered';

function makeOffer(action: Action, selection: Selection, inputs: Inputs) {
  const offered = handlersOffer(action.name, { ...selection, inputs });
  if (isRefusal(offered)) return { basis: NOT_OFFERED, why: offered.refusal };
  return { basis: fingerprint([offered.basis, offered.mustSee]) };
}

/** Aims a request at a selection, which must be the one that its prompt was made from. */
export function aimAt(action: Action, selection: Selection, inputs: Inputs): Aim {
  return {
    source: selection.view.source.id,
    target: targetOf(action, selection)?.ref ?? null,
    row: selection.subject && rowOf(selection.subject),
    marked: selection.marked?.map(({ id }) => id),
    inputs,
    basis: action.reads ? undefined : makeOffer(action, selection, inputs).basis,
  };
}

/** Makes the offer again from `view`. It gives what the request is aimed at now, or a refusal if the basis differs. */
export function compareBasis(swarm: Swarm, action: Action, aim: Aim, view: View): Selection | Refusal {
  const changed = refuseAsChangedMeanwhile(aim.target ?? view.source.id);
  const selection = selectAgain(swarm, action, aim, view);
  if (!selection) return changed;
  if (action.reads) return selection;
  const { basis, why } = makeOffer(action, selection, aim.inputs);
  if (basis === aim.basis) return selection;
  return why ? refuse(`${changed.refusal} ${why}`) : changed;
}

/** Some members of a batch have changed. Nothing was written, and the batch can be tried again without them. */
export class StaleMembersError extends SwarmError {
  constructor(readonly stale: ReadonlyMap<Aim, Refusal>) {
    super('refused', [...stale.values()].map(({ refusal }) => refusal).join('\n'));
  }
}

/** Gives the check that throws unless the basis of each of `aims` holds. They are one request, or the members of a batch. */
export const basisCheck =
  (swarm: Swarm, action: Action, aims: readonly Aim[]) =>
  (view: View): Selection[] => {
    const selections: Selection[] = [];
    const stale = new Map<Aim, Refusal>();
    for (const aim of aims) {
      const result = compareBasis(swarm, action, aim, view);
      if (isRefusal(result)) stale.set(aim, result);
      else selections.push(result);
    }
    if (stale.size > 0) throw new StaleMembersError(stale);
    return selections;
  };
