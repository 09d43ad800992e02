import { SYSTEMS } from '../swarm/index.ts';

const parts = await Promise.all(SYSTEMS.flatMap((system) => system.init?.loadSkill() ?? []));
const listOf = (type: Intl.ListFormatType, words: string[]) => new Intl.ListFormat('en-GB', { type }).format(words);
const roles = listOf(
  'disjunction',
  parts.map((part) => part.roles),
);
const covered = listOf(
  'conjunction',
  parts.map((part) => part.covers),
);

/** What `swarmtop skill` prints and `swarmtop init` installs. Tests run each role's commands, in their order. */
export const SKILL = `---
name: swarmtop
description: Use when you need the owner's answer to a question, or when you are told to be a ${roles}. Covers ${covered}. Claim and finish tasks, escalate and post messages with the swarmtop command instead of editing those files.
---

# Working in a swarm

You work with other agents for one person, the owner, who watches an inbox and decides what you cannot. Read the part
below for your role. If you were given no role and no name, ask which you are.

Never edit the shared files by hand: \`swarmtop\` locks them, checks the rules and changes only what it must.
Run it in the project, and always name yourself with \`--as NAME\`. Add \`--json\` to parse a result.
Where several systems fit, pick one with \`--source ID\`; \`swarmtop status --json\` lists them.

| Exit | Meaning | Then |
|---|---|---|
| 0 | Done | Go on. |
| 1 | A file or the network failed | Report the message. \`swarmtop doctor\` gives the remedy. |
| 2 | Wrong usage, or an unknown name | Correct the command. \`swarmtop help COMMAND\` has an example. |
| 3 | The rules forbid it | Read why. Do not repeat it, edit the file, or act as someone else. |
| 4 | An \`ask\` or a \`--wait\` timed out | Nobody has answered yet. |

- Retry, swap, skip, takeover, abort and mode are the owner's decisions. Your role's part names any exception.
  Add \`--as user\` only when the owner has just told you to take that very step. The log shows that it came through you.
- Never answer for the owner. \`inbox allow\`, \`inbox deny\` and \`inbox answer\` are refused to agents, even with
  \`--as user\`. So are prompting or starting an agent, and a verdict. Do not type into another agent's pane with tmux either.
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

${parts.map(({ text }) => text).join('\n')}`;
