import { join } from 'node:path';

export type Layout = ReturnType<typeof layoutOf>;

/** Where an agent team keeps its files. */
export function layoutOf(project: string) {
  const team = join(project, '.agent-team');
  return {
    project,
    team,
    tasks: join(team, 'tasks'),
    index: join(team, 'tasks/index.md'),
    log: join(team, 'log.md'),
    state: join(team, 'state.md'),
    candidate: join(team, 'candidate.md'),
    run: join(team, 'run.json'),
    escalations: join(team, 'escalations'),
    forks: join(team, 'forks'),
    snapshots: join(team, 'snapshots'),
    agents: join(project, '.claude/agents'),
    readme: join(project, 'README.md'),
  };
}

export const isMarkdown = (name: string): boolean => name[0] !== '.' && name.slice(-3).toLowerCase() === '.md';

/** Whether a file in the folder of tasks or of agents defines one. */
export const isDefinition = (name: string): boolean => isMarkdown(name) && !/^(?:index|readme)\.md$/i.test(name);

export const isAbortReport = (name: string): boolean => name.startsWith('abort-report-') && isMarkdown(name);

/** A Markdown file's name without its folder and ending. */
export const stemOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1, -3);

/** Turns text into a part of a file's name: at most 40 letters, digits and hyphens. */
export function slugOf(text: string): string {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['task'];
  return [...words.join('-')].slice(0, 40).join('').replace(/-$/, '');
}
