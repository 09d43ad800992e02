import * as z from 'zod/mini';
import { graphOf } from '../../../model/graph.ts';
import type { Task } from '../../../model/snapshot.ts';
import { detailsReader } from '../../details.ts';
import { describeQuality } from '../formats/candidate-file.ts';
import type { Team } from '../read.ts';
import { runDetailsOf, runDetailsSchema } from '../run/view.ts';
import { CANDIDATE_SUBJECT } from '../vocabulary.ts';

const texts = z.array(z.string());
const profileSchema = z.object({ name: z.string(), write: texts, capabilities: texts, program: z.nullish(z.string()) });

const detailsSchema = z.object({
  /** The agents that have a definition. */
  profiles: z._default(z.array(profileSchema), []),
  /** For each failed task, the agents that it was taken from before. */
  tried: z._default(z.array(z.tuple([z.string(), texts])), []),
  /** The result that the scheduler has yet to apply or discard. */
  candidate: z._default(z.nullable(z.object({ revision: z.string(), quality: z.string(), deleted: texts })), null),
  /** The running tasks that have stalled, or whose agent is gone. */
  abandoned: z._default(texts, []),
  /** What a run needs to know before it starts. */
  programs: z._default(texts, []),
  isRepository: z._default(z.boolean(), false),
  gate: z._default(z.nullable(z.string()), null),
  maxAttempts: z._default(z.number(), 1),
  run: z._default(z.nullable(runDetailsSchema), null),
  /** A verdict's follow-up lasts only while the result that it is for is there. */
  revisions: z._default(z.record(z.string(), z.nullable(z.string())), {}),
});

export type AgentProfile = z.infer<typeof profileSchema>;
export type MediatorDetails = z.infer<typeof detailsSchema>;

export const detailsOf = detailsReader(detailsSchema);

export function detailsFor(
  team: Team,
  tasks: readonly Task[],
  abandoned: readonly Task[],
  machine: Pick<MediatorDetails, 'programs' | 'isRepository'>,
): MediatorDetails {
  const tried: MediatorDetails['tried'] = [];
  for (const [id, decisions] of team.log.decisions) {
    const agents = decisions.flatMap(({ action, from }) => (action === 'swap_agent' && from) || []);
    if (agents.length > 0 && graphOf(tasks).task(id)?.status === 'failed') tried.push([id, agents]);
  }
  const profiles = team.agents.map(({ name, write, capabilities, program }) => ({
    name,
    write,
    capabilities,
    program,
  }));
  const result = team.candidate;
  return {
    profiles,
    tried,
    candidate: result
      ? { revision: result.revision, quality: describeQuality(result.value), deleted: result.value.deleted }
      : null,
    ...machine,
    gate: team.config.gate,
    maxAttempts: team.config.maxAttempts,
    run: team.run && runDetailsOf(team.run),
    abandoned: abandoned.map(({ id }) => id),
    revisions: { [CANDIDATE_SUBJECT]: result?.revision ?? null },
  };
}
