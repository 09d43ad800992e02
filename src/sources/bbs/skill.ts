export const roles = 'BBS role';
export const covers = 'a lite-team BBS';
export const text = `## BBS role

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
`;
