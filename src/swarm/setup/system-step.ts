import { realPath } from '../../files/real-path.ts';
import type { ActionChannel, Actor } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { describeProblem } from '../../model/records.ts';
import type { View } from '../../model/snapshot.ts';
import { sameName } from '../../model/text.ts';
import type { SetupInputs, SystemSetup } from '../../sources/shared/setup.ts';
import type { Context, System } from '../../sources/system.ts';
import { perform } from '../act/perform.ts';
import { placeOf } from '../read/discover.ts';
import { Swarm } from '../swarm.ts';
import { onlyMissingFiles, type PlannedStep, planFiles, type SetupStep } from './step.ts';

/** A system that `init` can start. */
export type SystemWithSetup = SystemSetup & Pick<System, 'kind' | 'find' | 'folder'>;

export interface SetupSession {
  context: Context;
  /** The real path of the project's top folder. */
  project: string;
  actor: Actor;
  channel: ActionChannel;
}

export const hasSystem = (setup: SystemWithSetup, { context, project }: SetupSession): boolean =>
  setup.find(placeOf(setup, project, context), context).length > 0;

export function systemStep(setup: SystemWithSetup, inputs: SetupInputs, started: SetupSession): SetupStep {
  const session = { ...started, project: placeOf(setup, started.project, started.context) };
  async function plan(): Promise<PlannedStep> {
    const isFound = hasSystem(setup, session);
    const how = setup.plan(session.project, inputs, isFound);
    const planned =
      how.is === 'files'
        ? planFiles((files) => ({
            ...onlyMissingFiles(how.files, files),
            ...Object.fromEntries(
              Object.entries(how.amend ?? {}).map(([path, amend]) => [path, amend(files.text(path))]),
            ),
          }))
        : await planAction(how.name, how.inputs, session);
    const view = isFound && how.is === 'files' ? await viewOf(setup, session) : undefined;
    if (view && planned.diff === '') checkIsAsAsked(setup, inputs, view);
    return { ...planned, next: setup.next([...inputs.agents, ...(view?.agents.map(({ id }) => id) ?? [])]) };
  }
  return { part: setup.kind, name: setup.name, plan };
}

async function viewOf({ kind, find }: SystemWithSetup, { context, project }: SetupSession): Promise<View | undefined> {
  const swarm = await Swarm.open({ ...context, readOnly: true }, { folders: [project], hosts: [] });
  await swarm.settle({ fetch: () => false, panes: false });
  const [own] = find(project, context);
  return swarm.views.find(({ source }) => source.kind === kind && source.path === realPath(own?.path ?? project));
}

/** A system counts as already there only if it can be read, and has the agents that were named. */
function checkIsAsAsked({ toAddAgent }: SystemSetup, { agents }: SetupInputs, view: View): void {
  const problem = view.problems.find(({ severity }) => severity === 'error');
  if (problem) {
    throw new SwarmError('failed', `${describeProblem(problem)}. It was left as it is; see \`swarmtop doctor\`.`);
  }
  const missing = agents.filter((name) => !view.agents.some(({ id }) => sameName(id, name)));
  if (missing.length > 0 && toAddAgent) {
    throw new SwarmError('refused', `It exists already, and ${missing.join(', ')} could not be added. ${toAddAgent}`);
  }
}

async function planAction(action: string, inputs: SetupInputs['flags'], session: SetupSession): Promise<PlannedStep> {
  const { context, project, actor, channel } = session;
  const swarm = await Swarm.open(context, { folders: [project], hosts: [] });
  const request = { action, source: null, target: null, inputs, actor };
  const { diff = '' } = await perform(swarm, { ...request, dryRun: true }, channel);
  const paths = [...diff.matchAll(/^\+\+\+ (\/.*)/gm)].flatMap(([, path]) => path ?? []);
  return { diff, paths, warnings: [], apply: async () => (await perform(swarm, request, channel)).warnings ?? [] };
}
