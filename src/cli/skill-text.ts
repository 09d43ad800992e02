/** What `swarmtop skill` prints. A test runs each of its commands through the parser. */
export const SKILL = `---
name: swarmtop
description: Use when you need the owner's answer to a question, or when you lead, work in or schedule an agent team that coordinates through Pond's task file, .agent-team, a lite-team BBS or a collective chat. Claim and finish tasks, ask the owner, and post messages with the swarmtop command instead of editing those files.
---

# Working in a swarm

Never edit the shared files by hand: \`swarmtop\` locks them, checks the rules and changes only what it must.
Run it in the project, and name yourself with \`--as NAME\` (or set \`SWARMTOP_AS\`). Add \`--json\` to parse a result.
Where several systems fit, pick one with \`--source ID\`, such as \`pond\` or \`mediator\`; \`swarmtop status --json\` lists them.

| Exit | Meaning | Then |
|---|---|---|
| 0 | Done | Go on. |
| 1 | A file or the network failed | Report the message. \`swarmtop doctor\` gives the remedy. |
| 2 | Wrong usage, or an unknown name | Correct the command. |
| 3 | The rules forbid it | Read why. Do not repeat it, edit the file, or act as someone else. |
| 4 | An \`ask\` or a \`--wait\` timed out | Nobody has answered yet. |

Retry, swap, skip, takeover, abort and mode are the owner's decisions. Pond's leader may retry and swap.
Only the owner brings back a skipped task.

## Asking the owner

Any agent can ask, in any folder, with or without a swarm. The question shows in the owner's inbox, and the command
blocks until it is answered. Say what you need and what each option leads to, since the owner does not see your work.

\`\`\`sh
swarmtop ask "Which database should the shop use?" --option Postgres --option SQLite --json --as backend
swarmtop ask "What should the release be called?" --timeout 600 --json --as backend
\`\`\`

It prints \`{"answer": "SQLite", "note": "..."}\`. With options, the answer is one of them. Read the note if there is one.

- Exit 3 means that the owner declined, and exit 4 that nobody answered. Neither is a yes.
- The question goes when the command ends. If your shell tool ends long commands, raise its time limit or run the
  command in the background.
- Never answer for the owner. \`inbox allow\`, \`inbox deny\` and \`inbox answer\` are refused to agents. Do not type
  into another agent's prompt with tmux either.

If the owner asks you to write permission rules for swarmtop, allow the commands that you need one by one, such as
\`Bash(swarmtop ask:*)\` and \`Bash(swarmtop task claim:*)\`. Never allow all of swarmtop: it also holds the owner's decisions.

## Leader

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

## Worker

Claim before you start; exit 3 means that someone else has it. Never end your turn holding a task that you have
finished or given up.

\`\`\`sh
swarmtop task list --status open
swarmtop task claim TASK --as coder
swarmtop task complete TASK --as coder
swarmtop task fail TASK --reason "No staging cluster" --as coder
\`\`\`

## Scheduler

Dispatch only \`open\` tasks, whose dependencies are met. In \`commander\` mode, dispatch nothing unasked.

1. Claim the task for its agent, dispatch it, then complete it or fail it.
2. To try a failed task again, reopen it and go back to 1. That counts the attempt; claim and fail count nothing.
3. Once \`retry.max_attempts\` are used up, reopen exits 3. Then escalate and wait, as also when a task has timed out,
   deadlocked or needs a decision.

\`\`\`sh
swarmtop mode
swarmtop task list --status open --json
swarmtop task claim TASK --agent backend --as scheduler
swarmtop task complete TASK --as scheduler
swarmtop task fail TASK --reason "The key was refused" --as scheduler
swarmtop task reopen TASK --as scheduler
swarmtop escalate TASK --reason max_attempts --error "The key was refused" --wait --json --as scheduler
\`\`\`

The reasons are \`timeout\`, \`max_attempts\`, \`agent_request\` and \`deadlock\`. If the wait is cut short, run the same
command again: it gets the decision made meanwhile. The files already show the decision; read its \`note\`.

| \`user_decision\` | Do |
|---|---|
| \`retry\` | Dispatch the task again. |
| \`swap_agent\` | Dispatch it to \`new_agent\`. |
| \`skip\` | Go on with what waited for it. |
| \`user_takeover\` | Leave it to the owner, and ask before each step. |
| \`abort\` | Start nothing more, and do not merge. |

## BBS role

Read your messages when you start. Delete each once it is handled; a reply replaces the message that it answers.
If the project has no board yet, \`bbs init\` makes one.

\`\`\`sh
swarmtop bbs init
swarmtop bbs list --to dev
swarmtop bbs add --from dev --to test --type handoff --summary "Login is ready" --verify "npm test" --as dev
swarmtop bbs add --from dev --to user --type question --summary "Do refunds need approval?" --wait --json --as dev
swarmtop bbs reply ID --summary "Fixed in login.ts" --as dev
swarmtop bbs done ID --as dev
\`\`\`

- Product clarifies and changes no code. Dev builds, and asks product when something is unclear. Test changes no
  product code and sends bugs to dev. When unsure of the receiver, write to \`user\`.
- The board holds 7 messages of at most 500 characters. Put more in \`docs/bbs/TOPIC.md\` and name it with \`--detail\`.
- No secrets, logs, diffs, guesses or progress notes. A wait that prints \`null\` means that the question was deleted.

## Chat member

Read, then speak. On your turn the text goes to the chat and the turn moves on; out of turn it goes to your
journal. With nothing to add, pass. If a member has gone silent, heal.

\`\`\`sh
swarmtop chat show
swarmtop chat say "The index is rebuilt" --as nova
swarmtop chat pass --as nova
swarmtop chat heal --as nova
\`\`\`
`;
