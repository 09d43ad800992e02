/** What a run tells the agents that it starts. They need no skill and no swarmtop command. */
import { graphOf } from '../../../model/graph.ts';
import type { Task } from '../../../model/snapshot.ts';
import { shorten } from '../../../model/text.ts';
import type { AgentFile } from '../formats/agent-file.ts';
import { type Run, workOn } from '../formats/run-file.ts';

/** With this many reports of the longest kind, a prompt is still far below the size that a program takes. */
const MOST_REPORTS = 12;

const section = (heading: string, text: string | null | undefined) => (text ? [`# ${heading}\n\n${text}`] : []);

interface Assignment {
  task: Task;
  tasks: readonly Task[];
  run: Run;
  role: AgentFile | undefined;
  /** The files in which merging the run's branch has left conflict markers. */
  conflicts: readonly string[];
}

/** The task's title is the first line, because that is what the dashboard calls the agent. */
export function workerPrompt({ task, tasks, run, role, conflicts }: Assignment): string {
  const earlier = task.dependsOn.slice(0, MOST_REPORTS).map((id) => {
    const before = graphOf(tasks).task(id);
    const said = before?.status === 'skipped' ? 'It was skipped, so its work is not here.' : workOn(run, id)?.report;
    return `## ${id}: ${before?.title}\n\n${said || 'It is done.'}`;
  });
  const scope = role?.write.length ? `Change only files that match ${role.write.join(', ')}.` : '';
  const error = workOn(run, task.id)?.failure?.error;
  const { gate } = run.settings;
  return [
    task.title,
    `That is your task, ${task.id}. You are ${role?.name ?? 'a worker'}, in a team of agents.`,
    ...section('Your role', [role?.description, role?.instructions, scope].filter(Boolean).join('\n\n')),
    ...section('The task', task.body),
    ...section('What the tasks before it reported', earlier.join('\n\n')),
    ...section(
      'What went wrong last time',
      error && `${error}\n\nThe work of the last attempt is still in this folder.`,
    ),
    ...section(
      'Conflicts to resolve first',
      conflicts.length > 0
        ? `Other tasks' work has been merged into this folder. Edit these files so that both sides' changes survive, and no conflict marker is left:\n${conflicts.map((file) => `- ${file}`).join('\n')}`
        : null,
    ),
    ...section(
      'How to finish',
      [
        'Work in this folder only. It is a git worktree of your own. Do not commit, run swarmtop or edit .agent-team: that is done for you.',
        ...(gate ? [`Your work must then pass this command: ${gate}`] : []),
        'In your last message, say briefly what you did and what later tasks need to know. End it with the line "RESULT: done", or "RESULT: failed" followed by the reason.',
        'To ask the owner something, end your message with the question and no such line.',
      ].join('\n'),
    ),
  ].join('\n\n');
}

export function plannerPrompt(goal: string, roles: readonly AgentFile[], tasks: readonly Task[]): string {
  return [
    `Plan the tasks for: ${goal}`,
    'Read this project as far as you need to, and change nothing in it. Split the goal into tasks that one agent can each finish alone. Tasks run side by side in separate worktrees, unless one is after another, so order those that would change the same lines.',
    ...section('The agents', roles.map(({ name, description }) => `- ${name}: ${description}`).join('\n')),
    ...section(
      'The tasks that exist already',
      shorten(tasks.map(({ title, status }) => `- ${title} (${status})`).join('\n'), 8000),
    ),
    ...section(
      'How to finish',
      `End your last message with a JSON array in a code block, followed by the line "RESULT: done". Each entry has "title", "body" (all that its agent must know, and how to tell that it is done), "agent" (${roles.length > 0 ? 'a name from above' : 'null'}) and "after" (the numbers of the earlier entries that it needs, counted from 1).\nTo ask the owner something first, end your message with the question and no such line.`,
    ),
  ].join('\n\n');
}
