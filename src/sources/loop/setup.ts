import type { SystemSetup } from '../shared/setup.ts';

export const setup: SystemSetup = {
  name: 'the team loop',
  purpose: 'two teams take issues on GitHub, Gitea or Forgejo, and you allow each merge',
  needsRemote: true,
  // The labels are on the forge, so the action runs even where the config exists. It adds only what is missing.
  plan: (_project, { flags }) => ({ is: 'action', name: 'setup', inputs: flags }),
  next: () => [
    'Commit .team-loop.yml, and give each team its own account and token on the forge.',
    'Start an agent in each team\'s clone, and tell it: "Use the swarmtop skill. You are team a of the loop."',
  ],
};
