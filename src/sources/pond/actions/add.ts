import { isRefusal, refuse } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { ADD } from '../../shared/task-actions.ts';
import { NOBODY_YET } from '../../shared/task-offers.ts';
import { agentChoices, assignee } from '../assign.ts';
import { commitPondPlan, entriesIn, planOf, type TaskChange } from '../change-tasks.ts';
import { appendEntry } from '../formats/edit-tasks.ts';
import { MISSING_FIELDS, missingFieldRefusal } from '../missing-fields.ts';
import { LEADER } from '../roster.ts';
import type { PondSource } from '../source.ts';
import { labelOf } from '../transitions.ts';

export const add = defineHandler(ADD, {
  offer: ({ view }) => ({
    effect: `Add a task to ${view.source.name}: open to all, or claimed for an agent.`,
    basis: [],
    choices: { agent: [NOBODY_YET, ...agentChoices(view, null)] },
    omit: MISSING_FIELDS,
  }),
  run(job, source: PondSource) {
    const id = crypto.randomUUID();
    const title = job.inputs.title.trim();
    return commitPondPlan(job, source, (context) => {
      const { files, view, paths, now } = context;
      const refusal = missingFieldRefusal(job.inputs);
      if (refusal) return refuse(refusal);
      const agent = job.inputs.agent === undefined ? null : assignee(view, job.inputs.agent);
      if (agent && isRefusal(agent)) return agent;
      const summary = `Added ${labelOf({ id, title })}`;
      const change: TaskChange = agent
        ? {
            summary: `${summary} for ${agent.id}`,
            fields: { status: 'claimed', claimedByAgentId: agent.id },
            audience: [agent.id],
            advice: [`It is ${agent.id}'s to work on.`],
          }
        : {
            summary,
            fields: { status: 'open' },
            audience: [LEADER, ...view.agents.map((each) => each.id)],
            advice: ['It is open: claim it if it suits you.'],
          };
      const [path] = paths;
      entriesIn(path, context);
      const { status, claimedByAgentId } = change.fields;
      const entry = { id, title, status, createdAtMs: now, updatedAtMs: now, claimedByAgentId };
      const text = appendEntry(files.text(path) ?? '', entry);
      return planOf(change, [{ op: 'write', path, text }], context, { id, agent: null });
    });
  },
});
