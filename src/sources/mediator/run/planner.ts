/** `swarmtop plan`: an agent turns a goal into tasks. It only answers, and swarmtop writes the files. */
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import type { Outcome } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import { refuse } from '../../../model/plan.ts';
import { plural } from '../../../model/text.ts';
import type { AgentLifecycle } from '../../shared/agent-lifecycle.ts';
import { resultIn } from '../../shared/result-line.ts';
import { type NewTask, planNewTasks } from '../actions/add-and-edit.ts';
import { commitTeamPlan, type MediatorJob } from '../changes/commit-plan.ts';
import type { MediatorSource } from '../source.ts';
import { openRunIn } from './decisions.ts';
import { plannerPrompt } from './prompts.ts';

const planSchema = z
  .array(
    z.object({
      title: z.string(),
      body: z.nullish(z.string()),
      agent: z.nullish(z.string()),
      after: z.nullish(z.array(z.int())),
    }),
  )
  .check(z.minLength(1), z.maxLength(200));

export async function planTasks(
  job: MediatorJob,
  source: MediatorSource,
  goal: string,
  program: string,
): Promise<Outcome> {
  const { view } = job.checkBasis();
  if (job.dryRun) return { summary: `Started ${program}, to write the tasks`, diff: '' };
  const name = `planner-${fingerprint([process.pid, source.context.now()]).slice(-4)}`;
  const { agents, stop } = await job.supervise(() => {});
  try {
    await agents.start({
      name,
      program,
      folder: source.layout.project,
      prompt: plannerPrompt(goal, source.team.agents, view.tasks),
    });
    job.progress(`${name} is writing the tasks. Whatever it asks comes to your inbox`);
    const report = await reportOf(agents, name, job.signal);
    const added = await addTasks(job, source, report).catch((error) => {
      throw new SwarmError(
        'failed',
        `The plan cannot be used: ${messageOf(error)} No task was added. ${name} still runs, with its answer.`,
      );
    });
    await agents.remove(name);
    return added;
  } finally {
    stop();
  }
}

async function reportOf(agents: AgentLifecycle, name: string, signal: AbortSignal): Promise<string> {
  while (!signal.aborted) {
    const agent = agents.progressOf(name);
    const result = agent?.answer ? resultIn(agent.answer) : null;
    if (result?.is === 'done') return result.report;
    const hasEnded = !agent || ['gone', 'stopped', 'failed'].includes(agent.state);
    if (result || hasEnded)
      throw new SwarmError('failed', `${name} wrote no tasks: ${result?.why ?? agent?.reason ?? 'it ended'}`);
    await sleep(200);
  }
  await agents.remove(name);
  throw new SwarmError('failed', `Cancelled. ${name} was stopped, and no task was added.`);
}

async function addTasks(job: MediatorJob, source: MediatorSource, report: string): Promise<Outcome> {
  const tasks = tasksIn(report);
  const added = await commitTeamPlan(job, source, (context) =>
    openRunIn(context.view)?.runner
      ? refuse('A run has begun meanwhile, and would start the tasks unread.')
      : planNewTasks(context, tasks),
  );
  const ids = added.change.subjects ?? [added.change.subject];
  const written = job.view().tasks.filter(({ id }) => ids.includes(id));
  const sections = written.map(({ id, title, agent, dependsOn, body }) => {
    const facts = [agent && `For ${agent}.`, dependsOn.length > 0 && `After ${dependsOn.join(', ')}.`].filter(Boolean);
    return [`## ${id}: ${title}`, facts.join(' '), body].filter(Boolean).join('\n\n');
  });
  const next = `${plural(written.length, 'task')} added, and none started. Change one with \`swarmtop task edit\`, take them all back with \`swarmtop undo\`, or start with \`swarmtop run\`.`;
  return { ...added, text: [...sections, next].join('\n\n'), markdown: true };
}

/** The list is the last thing in the answer that begins a line with `[`. */
function tasksIn(report: string): NewTask[] {
  const start = [...report.matchAll(/^\[/gm)].at(-1)?.index;
  if (start === undefined) throw new Error('its answer has no JSON array.');
  const { data, error } = planSchema.safeParse(JSON.parse(report.slice(start, report.lastIndexOf(']') + 1)));
  if (!data) throw new Error(`${error.issues[0]?.path.join('.') || 'the list'} is missing or wrong.`);
  return data.map(({ title, body, agent, after }, at) => {
    if (after?.some((number) => number < 1 || number > at))
      throw new Error(`entry ${at + 1} is after one that is not before it.`);
    return {
      title,
      body: body ?? undefined,
      agent: agent ?? undefined,
      afterEarlier: after?.map((number) => number - 1),
    };
  });
}
