import type { Snapshot } from '../../model/snapshot.ts';
import type { PaneId, State } from '../state/state.ts';

const hasKind = ({ sources }: Snapshot, ...kinds: string[]) => sources.some(({ kind }) => kinds.includes(kind));

/** The command that starts the system behind a pane; `null` if it is there already. */
export function setupCommand(pane: PaneId, snapshot: Snapshot): string | null {
  if (pane === 'messages' && !hasKind(snapshot, 'bbs')) return 'swarmtop init bbs';
  return pane === 'chat' && !hasKind(snapshot, 'chat') ? 'swarmtop init chat' : null;
}

/** An empty pane says what it looked for, and how to start that. */
export function emptyNote(
  pane: PaneId,
  snapshot: Snapshot,
  { filter, project }: Pick<State, 'filter' | 'project'>,
): string {
  if (filter !== '') return 'Nothing matches the filter.';
  if (project !== null) return `Nothing in ${project}.`;
  const command = setupCommand(pane, snapshot);
  switch (pane) {
    case 'inbox':
      return snapshot.sources.length > 0
        ? 'Nothing needs you.'
        : 'No agent is running in tmux, and there is no swarm here.\nStart an agent, press i to set a project up, or try:\nswarmtop demo';
    case 'tasks':
      return noTasksNote(snapshot);
    case 'agents':
      return 'No agent is running in tmux, and none is defined in .claude/agents/ or openclaw.json. Define one with:\nswarmtop agent add NAME';
    case 'messages':
      return command ? `No docs/bbs/lite-team-bbs.md. Run:\n${command}` : 'No messages. Press n to write one.';
    case 'chat':
      return command ? `No collective_queue.json. Run:\n${command}` : 'The queue is empty.';
  }
}

function noTasksNote(snapshot: Snapshot): string {
  const loop = snapshot.sources.find(({ kind }) => kind === 'loop');
  if (loop) return loop.stale?.remedy ?? 'No open issues or pull requests.';
  return hasKind(snapshot, 'mediator', 'pond')
    ? 'No tasks yet. Press n, or run:\nswarmtop task add TITLE'
    : 'No .agent-team/tasks/, Pond team/*_tasks.json or .team-loop.yml here. Press i, or run one of:\nswarmtop init mediator\nswarmtop init loop';
}
