export const roles = 'chat member';
export const covers = 'a collective chat';
export const text = `## Chat member

Read, then speak. On your turn the text goes to the chat and the turn moves on; out of turn it goes to your
journal. With nothing to add, pass. If a member has gone silent, heal, which wakes it through OpenClaw.

\`\`\`sh
swarmtop chat show
swarmtop chat say "The index is rebuilt" --as nova
swarmtop chat pass --as nova
swarmtop chat heal --as nova
\`\`\`
`;
