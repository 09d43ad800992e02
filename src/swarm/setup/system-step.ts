import type { Actor, Channel } from '../../model/action.ts';
import { setup as bbs } from '../../sources/bbs/setup.ts';
import { setup as chat } from '../../sources/chat/setup.ts';
import { setup as loop } from '../../sources/loop/setup.ts';
import { setup as mediator } from '../../sources/mediator/setup.ts';
import { SYSTEMS } from '../../sources/registry.ts';
import type { SetupInputs, SystemSetup } from '../../sources/shared/setup.ts';
import type { Context } from '../../sources/system.ts';
import { perform } from '../act/perform.ts';
import { Swarm } from '../swarm.ts';
import { onlyMissing, type PlannedStep, planFiles, type SetupStep } from './step.ts';

/** The systems that `init` can start, in the order of its menu. */
export const SYSTEM_SETUPS: readonly SystemSetup[] = [mediator, bbs, chat, loop];

export interface SetupSession {
  context: Context;
  /** The real path of the project's top folder. */
  project: string;
  actor: Actor;
  channel: Channel;
}

export const hasSystem = ({ kind }: SystemSetup, { context, project }: SetupSession): boolean =>
  SYSTEMS.some((system) => system.kind === kind && system.find(project, context).length > 0);

export function systemStep(setup: SystemSetup, inputs: SetupInputs, session: SetupSession): SetupStep {
  const plan = () => {
    const planned = setup.plan(session.project, inputs, hasSystem(setup, session));
    return planned.is === 'files'
      ? planFiles((files) => onlyMissing(planned.files, files))
      : planAction(planned.name, planned.inputs, session);
  };
  return { part: setup.kind, name: setup.name, plan, next: setup.next };
}

async function planAction(action: string, inputs: SetupInputs['flags'], session: SetupSession): Promise<PlannedStep> {
  const { context, project, actor, channel } = session;
  const swarm = await Swarm.open(context, { folders: [project], hosts: [] });
  const request = { action, source: null, target: null, inputs, actor };
  const { diff = '' } = await perform(swarm, { ...request, dryRun: true }, channel);
  const paths = [...diff.matchAll(/^\+\+\+ (\/.*)/gm)].flatMap(([, path]) => path ?? []);
  return { diff, paths, warnings: [], apply: async () => (await perform(swarm, request, channel)).warnings ?? [] };
}
