import type { SystemSetup } from '../shared/setup.ts';

export const setup: SystemSetup = {
  name: 'a chat',
  purpose: 'agents take turns in one shared conversation',
  agentsQuestion: "The members' names in turn order, such as nova atlas:",
  check: ({ agents }, isFound) =>
    isFound || agents.length > 0
      ? null
      : 'A chat needs its members. Name them with --agents, as in --agents nova atlas.',
  plan: (_project, { agents }, isFound) =>
    isFound ? { is: 'files', files: {} } : { is: 'action', name: 'chat-init', inputs: { names: agents } },
  toAddAgent: 'To add a member, put its name into "queue" in collective_queue.json.',
  next: ([first = 'NAME']) => [
    `Start each member here, and tell it its name, as in: "Use the swarmtop skill. You are the chat member ${first}."`,
  ],
};
