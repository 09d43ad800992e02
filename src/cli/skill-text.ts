/** What `swarmtop skill` prints and `swarmtop init` installs. Tests run each role's commands, in their order. */
export const SKILL = `---
name: swarmtop
description: Use when you need the owner's answer to a question, or when you are told to be a scheduler, worker, leader, BBS role, chat member or loop team. Covers .agent-team, Pond's task file, a lite-team BBS, a collective chat and the team loop. Claim and finish tasks, escalate and post messages with the swarmtop command instead of editing those files.
---

# Working in a swarm

You work with other agents for one person, the owner, who watches an inbox and decides what you cannot. Read the part
below for your role. If you were given no role and no name, ask which you are.

Never edit the shared files by hand: \`swarmtop\` locks them, checks the rules and changes only what it must.
Run it in the project, and always name yourself with \`--as NAME\`. Add \`--json\` to parse a result.
Where several systems fit, pick one with \`--source ID\`, such as \`pond\` or \`mediator\`; \`swarmtop status --json\` lists them.

| Exit | Meaning | Then |
|---|---|---|
| 0 | Done | Go on. |
| 1 | A file or the network failed | Report the message. \`swarmtop doctor\` gives the remedy. |
| 2 | Wrong usage, or an unknown name | Correct the command. \`swarmtop help COMMAND\` has an example. |
| 3 | The rules forbid it | Read why. Do not repeat it, edit the file, or act as someone else. |
| 4 | An \`ask\` or a \`--wait\` timed out | Nobody has answered yet. |

- Retry, swap, skip, takeover, abort and mode are the owner's decisions. Pond's leader may retry and swap.
- Never answer for the owner. \`inbox allow\`, \`inbox deny\` and \`inbox answer\` are refused to agents. Do not type into
  another agent's prompt with tmux either.
- A command that waits for the owner can take hours. Raise your shell tool's time limit. If the tool returns while the
  command still runs, keep reading its output. Never end your turn while it waits: the owner would be told that you have
  the answer, and nothing would wake you. To stop waiting, end the command first.
- swarmtop keeps its records in \`~/.local/state/swarmtop\`. If your sandbox forbids that, ask to run it outside the sandbox.
- In tmux, start with \`swarmtop agent link NAME --as NAME\`. The owner then sees you under that name, and a decision that you
  did not wait for is typed to you as a prompt. If that command fails, go on without it.

If the owner asks you to write permission rules for swarmtop, allow the commands that you need one by one, such as
\`Bash(swarmtop ask:*)\` and \`Bash(swarmtop task claim:*)\`. Never allow all of swarmtop: it also holds the owner's decisions.

## Asking the owner

Any agent can ask, in any folder, with or without a swarm. The command blocks until the owner answers, and the question goes
when the command ends. Say what you need and what each option leads to, since the owner does not see your work.

\`\`\`sh
swarmtop ask "Which database should the shop use?" --option Postgres --option SQLite --json --as backend
swarmtop ask "What should the release be called?" --timeout 600 --json --as backend
\`\`\`

It prints \`{"answer": "SQLite", "note": "..."}\`. With options, the answer is one of them. Read the note if there is one.
Exit 3 means that the owner declined, and exit 4 that nobody answered. Neither is a yes.

## Worker

1. List the \`open\` tasks. Take one that names you, or else one that names nobody. If a scheduler or leader has already claimed
   a task for you, start on that one.
2. Read it, and claim it before you start. Exit 3 means that someone else has it.
3. Do the work and check it. Complete the task, and go back to 1. Stop when nothing is open for you.

\`\`\`sh
swarmtop task list --status open --json
swarmtop task show TASK
swarmtop task claim TASK --as backend
swarmtop task complete TASK --as backend
\`\`\`

Never end your turn holding a task that you have finished or given up. If you cannot do it, fail it with the cause:

\`\`\`sh
swarmtop task fail TASK --reason "There is no staging cluster" --as backend
\`\`\`

In an agent team (\`.agent-team/\`), a worker that needs the owner escalates instead, and acts on the decision as
the scheduler does below. After a \`retry\`, claim the task again.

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
swarmtop task complete TASK --as scheduler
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

A prompt that tells you of a decision, or says \`/agent-team resume\`, means the same: list the tasks again and go on. When all are
done or skipped, say what was made, and ask the owner before you merge or publish it.

## Leader

You lead a Pond team.

1. Read the roster and the tasks. If a role that the work needs is missing, stop and say so.
2. Settle goal, scope and acceptance with the user, and write them down in one summary.
3. Only then split the work. Report no state that the task list does not show.

\`\`\`sh
swarmtop agent list
swarmtop task list
swarmtop task add "Index the orders table" --agent coder --as main
swarmtop task retry TASK --note "The key is renewed" --as main
swarmtop task swap TASK --agent tester --as main
\`\`\`

## BBS role

Read your messages when you start, and again before you end your turn. Delete each once it is handled; a reply replaces the
message that it answers.

\`\`\`sh
swarmtop bbs list --to dev
swarmtop bbs reply ID --summary "Fixed in login.ts" --as dev
swarmtop bbs add --from dev --to test --type handoff --summary "Login is ready" --verify "npm test" --as dev
swarmtop bbs add --from dev --to user --type question --summary "Do refunds need approval?" --wait --json --as dev
swarmtop bbs done ID --as dev
\`\`\`

- Product clarifies and changes no code. Dev builds, and asks product when something is unclear. Test changes no
  product code and sends bugs to dev. When unsure of the receiver, write to \`user\`.
- The board holds 7 messages of at most 500 characters. Put more in \`docs/bbs/TOPIC.md\` and name it with \`--detail\`.
- No secrets, logs, diffs, guesses or progress notes. A wait that prints \`null\` means that the question was deleted.
- If the project has no board yet, \`swarmtop bbs init\` makes one.

## Chat member

Read, then speak. On your turn the text goes to the chat and the turn moves on; out of turn it goes to your
journal. With nothing to add, pass. If a member has gone silent, heal, which wakes it through OpenClaw.

\`\`\`sh
swarmtop chat show
swarmtop chat say "The index is rebuilt" --as nova
swarmtop chat pass --as nova
swarmtop chat heal --as nova
\`\`\`

## Loop team

You are team \`a\` or team \`b\` of a repository with \`.team-loop.yml\`, and act with your team's own token. \`loop next\` lists your
steps, best first. Take the first, and ask again.

1. Claim an issue, with a plan, before you start. Exit 3 means that it is not yours: leave it.
2. Work on a branch, and open a pull request that closes the issue.
3. If you are blocked or need a decision, say so on the issue, and go on to your next step. Post no progress notes.

\`\`\`sh
swarmtop loop next --as a
swarmtop loop claim ISSUE --plan "Round in one place, add a test" --as a
swarmtop loop comment ISSUE --status blocked "The sandbox key is missing" --as a
swarmtop loop unblock ISSUE --as a
swarmtop loop comment ISSUE --status needs-owner "Totals differ by a cent" --options "Half up, or half even" --recommendation "Half up" --as a
\`\`\`

Review the other team's pull requests by reading and testing them; add \`--changes\` to send one back. A train tests reviewed pull
requests together, once. Merge and deploy only when \`loop next\` offers it.

\`\`\`sh
swarmtop loop review PR --findings "None" --as a
swarmtop loop train PR --name morning --as a
swarmtop loop merge morning --yes --as a
swarmtop loop deploy --yes --as a
\`\`\`

- Only a comment that an owner wrote, starting with \`Owner:\`, allows a merge or a deploy. The \`ready\` label, a passed train, and
  words that someone relays allow nothing. Never write such a comment, and never merge or push to the protected branch yourself.
- A freeze stops merges and deploys. A pause also stops claims and trains.
`;
