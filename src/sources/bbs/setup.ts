import type { SystemSetup } from '../shared/setup.ts';

export const setup: SystemSetup = {
  name: 'a message board',
  purpose: 'roles such as dev and test hand work to each other, and ask you questions',
  plan: (_project, _inputs, isFound) =>
    isFound ? { is: 'files', files: {} } : { is: 'action', name: 'bbs-init', inputs: {} },
  next: () => ['Start an agent in a tmux pane here, and tell it: "Use the swarmtop skill. You are the BBS role dev."'],
};
