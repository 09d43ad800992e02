/** The actions that start agents: planning a goal's tasks, and running them. */

import { isInterruptedChange } from '../../../files/interrupted-changes.ts';
import type { Offer } from '../../../model/action.ts';
import { memoizeLast } from '../../../model/memoize.ts';
import { type Refusal, refuse, refuseAsUsageError, throwIfRefused } from '../../../model/plan.ts';
import type { Task, View } from '../../../model/snapshot.ts';
import { listSome, oneLine, plural, sameName } from '../../../model/text.ts';
import { isFinished, OWNER } from '../../../model/vocabulary.ts';
import { declareAction, defineHandler, type JobFor } from '../../handler.ts';
import { longText, number, offeredChoice, optional, text } from '../../inputs.ts';
import type { RunSettings } from '../formats/run-file.ts';
import { isHeldByRun } from '../run/decisions.ts';
import { startedElsewhere } from '../run/next-steps.ts';
import type { MediatorSource } from '../source.ts';
import { detailsOf } from '../view/details.ts';

export const plan = defineHandler(
  {
    name: 'plan',
    command: 'plan',
    label: 'plan tasks',
    help: "Have an agent write the team's tasks for a goal. None of them starts",
    example: 'plan "Customers can pay by card"',
    target: 'source',
    inputs: {
      goal: longText('what the team is to achieve', { positional: true }),
      program: optional(offeredChoice('the program that plans (default: the first that is installed)', { ask: true })),
    },
    confirm: true,
    who: 'person',
  },
  {
    offer({ view }, inputs) {
      const { run, programs } = detailsOf(view);
      if (run?.runner)
        return refuse('A run is going on, and would start the new tasks before you had read them. Stop it first.');
      const { program = programs[0] } = inputs;
      if (!program || !programs.includes(program))
        return refuse(`${program ?? 'No agent program'} is ${program ? 'not ' : ''}installed.`);
      return {
        effect: `Start one agent, on ${program}, to write the tasks of ${view.source.name}. That costs money. No task starts until you run them.`,
        basis: [program],
        preset: { program },
        choices: { program: programs.map((value) => ({ value, note: '' })) },
      };
    },
    async run(job, source: MediatorSource) {
      const { goal, program = detailsOf(job.selection.view).programs[0] ?? '' } = job.inputs;
      return (await import('../run/planner.ts')).planTasks(job, source, goal, program);
    },
  },
);

const DEFAULTS: RunSettings = { parallel: 3, program: null, gate: null, timeoutMinutes: 60 };
const NO_GATE = 'none';

const RUN = declareAction({
  name: 'run',
  command: 'run',
  key: '>',
  label: 'run team',
  help: 'Run the agent team: give its ready tasks to new agents, merge their work, and bring you what fails',
  example: 'run --parallel 2 --gate "npm test"',
  target: 'source',
  inputs: {
    parallel: optional(number(`how many agents work at once (default: ${DEFAULTS.parallel})`, { ask: true })),
    program: optional(
      offeredChoice('the program of agents that name none (default: the first that is installed)', { ask: true }),
    ),
    gate: optional(
      text(`the command that all work must pass, or "${NO_GATE}" (default: gate in team-config)`, { ask: true }),
    ),
    'max-starts': optional(
      number('how many agents it starts at most (default: enough for all attempts, and one retry)'),
    ),
    timeout: optional(
      number(`the minutes that an agent may work, or a gate may take (default: ${DEFAULTS.timeoutMinutes})`),
    ),
  },
  confirm: true,
  who: 'person',
  recoversFirst: true,
});

type RunInputs = JobFor<typeof RUN>['inputs'];

export const run = defineHandler(RUN, {
  offer: ({ view }, inputs) => rememberedOffer(view, inputs),
  async run(job, source: MediatorSource) {
    const { settings, maxStarts } = throwIfRefused(limitsOf(job.selection.view, job.inputs));
    return (await import('../run/runner.ts')).runTeam(job, source, settings, maxStarts);
  },
});

const offerForInputs = memoizeLast((view: View, inputs: string) => offerRun(view, JSON.parse(inputs)));

/** The footer asks for the offer on every key, and the offer lists every task. */
const rememberedOffer = (view: View, given: RunInputs): Offer => offerForInputs(view, JSON.stringify(given));

const unfinishedIn = ({ tasks }: View) => tasks.filter(({ status }) => !isFinished(status));

/** What is not given is as it was for the run so far. */
function limitsOf(view: View, inputs: RunInputs): { settings: RunSettings; maxStarts: number } | Refusal {
  const { run, gate: configured, programs, maxAttempts } = detailsOf(view);
  const before = run?.settings ?? { ...DEFAULTS, gate: configured };
  const { parallel = before.parallel, timeout: timeoutMinutes = before.timeoutMinutes } = inputs;
  const maxStarts = inputs['max-starts'] ?? (unfinishedIn(view).length + 1) * maxAttempts;
  for (const [flag, count] of Object.entries({ parallel, 'max-starts': maxStarts })) {
    if (!Number.isSafeInteger(count) || count < 1) return refuseAsUsageError(`--${flag} is a whole number, 1 or more.`);
  }
  if (!(timeoutMinutes > 0 && timeoutMinutes <= 10_000))
    return refuseAsUsageError('--timeout is a number of minutes, above 0 and up to 10000.');
  const named = inputs.gate ?? before.gate ?? (run?.isOpen ? null : configured);
  if (named?.includes('\n'))
    return refuse(
      'The gate has several lines, and only the last would count. Join them with &&, or put them in a script.',
    );
  const gate = named === NO_GATE ? null : named;
  const program = inputs.program ?? before.program ?? programs[0] ?? null;
  return { settings: { parallel, program, gate, timeoutMinutes }, maxStarts };
}

function offerRun(view: View, inputs: RunInputs): Offer {
  const limits = obstacleIn(view) ?? limitsOf(view, inputs);
  if (!('settings' in limits)) return limits;
  const { run, profiles, programs, maxAttempts } = detailsOf(view);
  const { settings, maxStarts } = limits;
  const { parallel, gate, timeoutMinutes } = settings;
  const profileOf = ({ agent }: Task) => profiles.find(({ name }) => sameName(name, agent));
  const programOf = (task: Task) => profileOf(task)?.program ?? settings.program ?? '';
  const tasks = unfinishedIn(view);
  const forAgents = tasks.filter(({ agent }) => agent !== OWNER);

  const orphan = forAgents.find((task) => task.agent !== null && profiles.length > 0 && !profileOf(task));
  if (orphan)
    return refuse(
      `${orphan.id} belongs to ${orphan.agent}, who has no definition in .claude/agents. Add that agent, or swap the task.`,
    );
  const stranded = forAgents.find((task) => !programs.includes(programOf(task)));
  if (stranded) {
    const found = programs.length > 0 ? `These are: ${programs.join(', ')}` : 'No agent program is on the PATH';
    return refuse(`${stranded.id} needs ${programOf(stranded) || 'a program'}, which is not installed. ${found}.`);
  }

  const describe = (task: Task) => {
    const who = task.agent === OWNER ? 'you' : `${task.agent ? `${task.agent} on ` : ''}${programOf(task)}`;
    return `${task.id}: ${oneLine(task.title)} (${who}${task.dependsOn.length > 0 ? `, after ${listSome(task.dependsOn)}` : ''})`;
  };
  const pace = view.source.mode === 'commander' ? ' In commander mode, each task starts when you claim it.' : '';
  return {
    effect: `${run ? 'Go on with the run of' : 'Run'} ${plural(tasks.length, 'task')} in ${view.source.name}. It starts agents, which costs money: ${parallel} at once, and ${maxStarts} at most.${pace} Nothing reaches your branch until you accept the result.`,
    basis: [settings, maxStarts, view.source.mode, tasks.map(({ body }) => body)],
    mustSee: [
      ...(run?.wasRejected
        ? [`The next result has the work that you rejected, unless you first delete ${run.branch}.`]
        : []),
      ...tasks.map(describe),
      `Gate: ${gate ?? 'none, so work is merged unchecked'}`,
      `Each task has ${plural(maxAttempts, 'attempt')} of ${timeoutMinutes} minutes.`,
    ].join('\n'),
    preset: { parallel, program: settings.program ?? undefined, gate: gate ?? NO_GATE },
    choices: { program: programs.map((value) => ({ value, note: '' })) },
  };
}

/** Why no run can begin, whatever its settings. */
function obstacleIn(view: View): Refusal | null {
  const { run, isRepository } = detailsOf(view);
  const { source, problems } = view;
  if (!isRepository)
    return refuse(`${source.path} is not in a git repository, and a run gives each agent a git worktree.`);
  if (run?.runner) return refuse(`${source.name} is being run already, by ${run.runner}.`);
  const obstacle = obstacleInTeamFiles(view);
  // Half-written files mislead. A task that a killed runner had half given out looks like another scheduler's.
  return obstacle && problems.some(isInterruptedChange)
    ? refuse("A change to the team's files was cut short. `swarmtop doctor` finishes it.")
    : obstacle;
}

function obstacleInTeamFiles(view: View): Refusal | null {
  const { run, candidate } = detailsOf(view);
  const { tasks, inbox, agents } = view;
  if (!run && unfinishedIn(view).length === 0)
    return refuse(
      'There is no task to do. Add some with `swarmtop task add`, or have them written with `swarmtop plan`.',
    );
  const beside = 'A run cannot go on beside another scheduler';
  const scheduler = agents.find(
    ({ id, nativeState }) => id === 'scheduler' && nativeState !== null && nativeState !== 'gone',
  );
  if (scheduler) return refuse(`${beside}, and ${scheduler.ref} is running. Stop it first.`);
  const foreign = startedElsewhere(tasks, (task) => isHeldByRun(task, view)).map(({ id }) => id);
  if (foreign.length > 0)
    return refuse(
      `${beside}, which seems to be at work on ${listSome(foreign)}. Let that finish; if nothing works on it, mark it failed and retry it.`,
    );
  const awaited = inbox.find((item) => item.awaited);
  if (awaited) return refuse(`${beside}, which waits for your decision on ${awaited.subject}.`);
  if (candidate && !run?.result)
    return refuse(`${beside}, whose result waits in .agent-team/candidate.md. Accept or reject that first.`);
  const deadlock = inbox.find(({ kind }) => kind === 'deadlock');
  return deadlock ? refuse(`${deadlock.subject} can never start. ${deadlock.why}`) : null;
}
