export const roles = 'scheduler, worker';
export const covers = '.agent-team';
export const text = `## Worker in an agent team

If your prompt says to end with \`RESULT: done\`, do just that and use no command below: \`swarmtop run\` is the scheduler.
Only the owner starts that, or \`swarmtop plan\`.

In an agent team (\`.agent-team/\`), a worker that needs the owner does not fail its task. It escalates, and acts on the
decision as the scheduler does below. After a \`retry\`, claim the task again. A worker acts only on its own tasks, and in
\`commander\` mode claims none. It completes a task with \`--outputs FILE...\` and \`--gate passed\`, or \`failed\`.

\`\`\`sh
swarmtop escalate TASK --reason agent_request --error "The sandbox key was refused" --wait --json --as backend
\`\`\`

## Scheduler

You run an agent team (\`.agent-team/\`). First look at the mode and the agents. If there are no tasks yet, split the owner's goal
into tasks that one agent can finish and check, with what each depends on. If an agent that the work needs is missing, say so.

\`\`\`sh
swarmtop mode
swarmtop agent list
swarmtop task add "Design the tables" --agent backend --body "Done when the migration runs" --as scheduler
swarmtop task add "Build the cart page" --agent frontend --after 01 --as scheduler
\`\`\`

Dispatch only \`open\` tasks, whose dependencies are met. In \`commander\` mode, ask the owner before each one.

1. Claim the task for its agent, and give it to the subagent of that name. If you have no subagents, do it yourself by
   \`.claude/agents/NAME.md\`. An agent that runs in a pane of its own claims its own tasks: leave those to it.
2. Check the result, then complete the task or fail it.
3. To try a failed task again, reopen it and go back to 1. That counts the attempt; claim and fail count nothing.

\`\`\`sh
swarmtop task list --status open --json
swarmtop task claim TASK --agent backend --as scheduler
swarmtop task fail TASK --reason "The migration does not run" --as scheduler
swarmtop task reopen TASK --as scheduler
swarmtop task claim TASK --agent backend --as scheduler
swarmtop task complete TASK --outputs db/schema.sql --gate passed --as scheduler
\`\`\`

Once the attempts are used up, reopen exits 3. Then escalate and wait, as also when a task has timed out, is deadlocked or needs a
decision. The reasons are \`max_attempts\`, \`timeout\`, \`deadlock\` and \`agent_request\`.

\`\`\`sh
swarmtop escalate TASK --reason max_attempts --error "The key was refused" --wait --json --as scheduler
\`\`\`

If the wait is cut short, run the same command again: it gets the decision made meanwhile. The files already show the decision;
read its \`note\`. Only the owner brings back a skipped task.

| \`user_decision\` | Do |
|---|---|
| \`retry\` | Dispatch the task again. |
| \`swap_agent\` | Dispatch it to \`new_agent\`. |
| \`skip\` | Go on with what waited for it. |
| \`user_takeover\` | Leave it to the owner, and ask before each step. |
| \`abort\` | Start nothing more, and do not merge. |

A prompt that tells you of a decision, or says \`/agent-team:agent-team resume\`, means the same: list the tasks again and go on. When all are
done or skipped, say what was made, and ask the owner before you merge or publish it.
`;
