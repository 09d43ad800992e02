/** One team's files. */
import { basename, join } from 'node:path';
import type { Loaded, Reader } from '../../files/reader.ts';
import { tryStat } from '../../files/try-stat.ts';
import { LIMITS } from '../../model/limits.ts';
import { newProblem } from '../../model/records.ts';
import type { Problem } from '../../model/snapshot.ts';
import { listSome } from '../../model/text.ts';
import { parseMailbox } from './mailbox.ts';
import { type TeamTasks, tasksOf } from './tasks.ts';
import { type Member, parseConfig, parseTask } from './team-files.ts';
import { type Traffic, trafficOf } from './traffic.ts';

export interface TeamState extends TeamTasks {
  name: string;
  description: string | null;
  members: Member[];
  traffic: Traffic;
}

export class Team {
  readonly folders: readonly [config: string, inboxes: string, tasks: string];
  private last: { files: (Loaded<unknown> | null)[]; state: TeamState } | undefined;

  constructor(
    private readonly source: string,
    home: string,
    readonly name: string,
  ) {
    this.folders = [join(home, 'teams', name), join(home, 'teams', name, 'inboxes'), join(home, 'tasks', name)];
  }

  /** When a file last changed, or the first such time that is after `enough`. A dead team is never parsed. */
  changedMs(reader: Reader, enough = Number.POSITIVE_INFINITY): number | null {
    let latest: number | null = null;
    for (const folder of this.folders) {
      for (const path of jsonFiles(reader, folder)) {
        latest = Math.max(latest ?? 0, tryStat(path)?.mtimeMs ?? 0);
        if (latest > enough) return latest;
      }
    }
    return latest;
  }

  read(reader: Reader): TeamState {
    const [folder, inboxes, tasks] = this.folders;
    const configPath = join(folder, 'config.json');
    const config = reader.file(configPath, parseConfig);
    const boxes = jsonFiles(reader, inboxes).map((path) => ({ path, file: reader.file(path, parseMailbox) }));
    const taskFiles = jsonFiles(reader, tasks).map((path) => ({
      path,
      file: reader.file(path, parseTask, LIMITS.smallFileBytes),
    }));
    const files = [config, ...[...boxes, ...taskFiles].map(({ file }) => file)];
    const { last, source, name } = this;
    if (last?.files.length === files.length && files.every((file, at) => file === last.files[at])) return last.state;

    const board = tasksOf(source, name, taskFiles);
    const warning = (path: string, message: string): Problem =>
      newProblem(source, { path, severity: 'warning', message });
    if (config?.value.nameless) board.problems.push(warning(configPath, 'a member has no name, and is not shown'));
    for (const { path, file } of boxes) {
      const places = file?.value.unreadable.map(String) ?? [];
      if (places.length > 0) board.problems.push(warning(path, `not a message: entry ${listSome(places)}`));
    }
    const unlisted = { isLead: false, type: null, model: null, folder: null, pane: null };
    const state = {
      name,
      description: config?.value.description ?? null,
      members: config?.value.members ?? boxes.map(({ path }) => ({ name: basename(path, '.json'), ...unlisted })),
      traffic: trafficOf(boxes.flatMap(({ file }) => file?.value.letters ?? [])),
      ...board,
    };
    this.last = { files, state };
    return state;
  }
}

function jsonFiles(reader: Reader, folder: string): string[] {
  return reader.list(folder).flatMap(({ name, path }) => (name.endsWith('.json') && name[0] !== '.' ? path : []));
}
