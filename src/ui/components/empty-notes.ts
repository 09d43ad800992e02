/** What an empty pane says. Each system supplies its own part: the file that was looked for, and how to start it. */
import type { Snapshot } from '../../model/snapshot.ts';
import { SYSTEMS } from '../../swarm/index.ts';
import { ADDING_ACTIONS, STARTING_ACTION } from '../actions/offers.ts';
import type { Keymap } from '../input/keymap.ts';
import type { PaneId, State } from '../state/state.ts';

const systemsOf = (pane: PaneId) =>
  SYSTEMS.flatMap((system) => (system.list?.pane === pane ? [{ kind: system.kind, ...system.list }] : []));

const sourcesOf = (pane: PaneId, { sources }: Snapshot) =>
  sources.filter((source) => systemsOf(pane).some(({ kind }) => kind === source.kind));

/** The command that starts the system behind a pane; `null` if one is there already. */
export const setupCommand = (pane: PaneId, snapshot: Snapshot): string | null =>
  sourcesOf(pane, snapshot).length > 0 ? null : (systemsOf(pane)[0]?.whenEmpty ?? null);

export function emptyNote(
  pane: PaneId,
  snapshot: Snapshot,
  { filter, project }: Pick<State, 'filter' | 'project'>,
  keymap: Keymap,
): string {
  const press = (name = '') => `Press ${keymap.keyOf(name) || `${keymap.keyOf('palette')} ${name}`}`;
  if (filter !== '') return 'Nothing matches the filter.';
  if (project !== null) return `Nothing in ${project}.`;
  const start = `${press(STARTING_ACTION?.name)} to start one, in a new worktree of this project.`;
  if (pane === 'inbox' && snapshot.sources.length === 0) {
    const team = `${press('init')} to set this project up for a team of agents.`;
    return `No agent is running in tmux, and there is no swarm here.\n\n${start}\n${team}\n\nTo look around first, run: swarmtop demo`;
  }
  const command = setupCommand(pane, snapshot);
  if (command) {
    const sought = systemsOf(pane).map(({ foundBy }) => foundBy);
    return `No ${sought.join(' or ')} here. ${press('init')}, or run:\n${command}`;
  }
  const adding = ADDING_ACTIONS.find(({ kinds }) => systemsOf(pane).some(({ kind }) => kinds.includes(kind)));
  const nothing: Record<PaneId, string> = {
    inbox: 'Nothing needs you.',
    tasks: 'No tasks yet.',
    agents: `No agent is running in tmux, and none is defined.\n${start}`,
    messages: `No messages. ${press(adding?.name)} to write one.`,
    chat: 'The queue is empty.',
  };
  // A source that cannot be reached may have any number of rows.
  return sourcesOf(pane, snapshot).find(({ stale }) => stale)?.stale?.remedy ?? nothing[pane];
}
