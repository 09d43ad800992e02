import type { Snapshot } from '../../model/snapshot.ts';
import type { PaneId } from '../state/state.ts';

/** An empty pane says which file it looked for, and which command creates it. */
export function emptyNote(pane: PaneId, { sources }: Snapshot, filter: string): string {
  if (filter !== '') return 'Nothing matches the filter.';
  const has = (...kinds: string[]) => sources.some(({ kind }) => kinds.includes(kind));
  switch (pane) {
    case 'inbox':
      return sources.length > 0
        ? 'Nothing needs you.'
        : 'No swarm here yet. Start in a project, name its folder, or try:\nswarmtop demo';
    case 'tasks':
      if (has('loop'))
        return sources.find(({ kind }) => kind === 'loop')?.stale?.remedy ?? 'No open issues or pull requests.';
      return has('mediator', 'pond')
        ? 'No tasks yet. Press n, or run:\nswarmtop task add TITLE'
        : 'No .agent-team/tasks/, Pond team/*_tasks.json or .team-loop.yml here. Start with one of:\nmkdir -p .agent-team/tasks\nswarmtop loop setup';
    case 'agents':
      return 'None in .claude/agents/ or openclaw.json. Add one:\nopenclaw agents add';
    case 'messages':
      return has('bbs')
        ? 'No messages. Press n to write one.'
        : 'No docs/bbs/lite-team-bbs.md. Run:\nswarmtop bbs init';
    case 'chat':
      return has('chat') ? 'The queue is empty.' : 'No collective_queue.json. Run:\nswarmtop chat init NAME...';
  }
}
