import { refuse } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { longText, offeredChoice, optional } from '../../inputs.ts';
import { detailsOf } from '../details.ts';
import type { MediatorSource } from '../source.ts';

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
