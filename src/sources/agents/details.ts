/** What the offers to start and to resume agents need to know about a machine. */
import * as z from 'zod/mini';
import { findRepository, projectAt } from '../../files/git-repository.ts';
import { detailsReader } from '../details.ts';
import type { Context } from '../system.ts';
import { isCrash } from './records/record-file.ts';
import type { RunningAgent } from './running-agent.ts';
import { installedPrograms } from './steering/installed.ts';

const detailsSchema = z.object({
  /** The programs that can be started, with the default one first. */
  programs: z._default(z.array(z.string()), []),
  /** Where an agent starts unless another folder is named. */
  folder: z._default(z.string(), ''),
  isRepository: z._default(z.boolean(), false),
  /** Each folder that an agent works in, with the top folder of its repository. */
  projects: z._default(z.array(z.tuple([z.string(), z.string()])), []),
  /** The ids of the agents that have crashed, or ended with their tmux server. */
  crashed: z._default(z.array(z.string()), []),
});

export const detailsOf = detailsReader(detailsSchema);

/** The `--dir`, or else the top of the checkout that swarmtop was started in. */
export const startingFolder = ({ scope, cwd }: Context): string => scope?.[0] ?? findRepository(cwd)?.root ?? cwd;

export const crashedAmong = (agents: readonly RunningAgent[]): RunningAgent[] =>
  agents.filter(({ ended }) => ended && isCrash(ended.ending));

export function detailsFor(context: Context, agents: readonly RunningAgent[]): z.infer<typeof detailsSchema> {
  const folder = startingFolder(context);
  return {
    programs: installedPrograms(context),
    folder,
    isRepository: findRepository(folder) !== null,
    projects: [...new Set(agents.map((agent) => agent.folder))].flatMap((each): [string, string][] => {
      const root = projectAt(each)?.root;
      return root ? [[each, root]] : [];
    }),
    crashed: crashedAmong(agents).map(({ id }) => id),
  };
}
