import { join } from 'node:path';
import { findRepository } from '../../files/git-repository.ts';
import type { SystemSetup } from '../shared/setup.ts';
import { checkAgentName, newAgentFile } from './formats/new-agent-file.ts';
import { withTeamConfig } from './formats/team-config.ts';
import { layoutOf } from './layout.ts';

export const setup: SystemSetup = {
  name: 'an agent team',
  purpose: 'agents work through a list of tasks, and you decide when one fails',
  agentsQuestion: "The agents' names, such as backend frontend (Enter to add them later):",
  check: ({ agents }) => agents.map(checkAgentName).find(Boolean) ?? null,
  plan(project, { agents }, isFound) {
    const layout = layoutOf(project);
    // A team that exists may do without these files, and a new state file would change its mode.
    const team = isFound
      ? {}
      : {
          [layout.index]: '# Tasks\n\n| id | title | owner | status |\n|---|---|---|---|\n\nready: []\n',
          [layout.state]: 'mode: observer\n',
        };
    const definitions = agents.map((name) => [join(layout.agents, `${name}.md`), newAgentFile({ name })]);
    const amend = {
      [layout.readme]: (text: string | null) => withTeamConfig(text ?? '', findRepository(project) !== null),
    };
    return { is: 'files', files: { ...team, ...Object.fromEntries(definitions) }, amend };
  },
  next: ([first]) => [
    ...(first ? [] : ['Define an agent:  swarmtop agent add NAME --description "What it does"']),
    `Add a task:  swarmtop task add "What to do" --agent ${first ?? 'NAME'}`,
    'Give the tasks to agents:  swarmtop run',
  ],
};
