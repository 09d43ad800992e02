import { delimiter, dirname } from 'node:path';
import type { Reader } from '../../files/reader.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { newProblem } from '../../model/records.ts';
import type { Problem } from '../../model/snapshot.ts';
import { expandHome } from '../../model/text.ts';
import type { OpenClawInstance } from '../../programs/openclaw.ts';
import { readStored } from '../shared/stored-record.ts';
import type { BackgroundAccess, Context, Source, SourceLocation, SourceReading } from '../system.ts';
import { Hints } from './changes/hints.ts';
import { planUndo } from './changes/undo.ts';
import { type Config, readConfig } from './formats/config.ts';
import { inboxOf, rosterProblems } from './inbox.ts';
import { Board } from './read.ts';
import { instanceAt, TASKS_ENDING } from './roots.ts';
import { agentsOf } from './team/agents.ts';
import { presenceStore } from './team/presence.ts';
import { LEADER, parseTeam, rosterOf } from './team/roster.ts';
import { workspacesOf } from './team/workspaces.ts';

export const open = (location: SourceLocation, id: string, context: Context) => new PondSource(location, id, context);

/** One OpenClaw instance root. */
export class PondSource implements Source {
  readonly instance: OpenClawInstance;
  readonly board: Board;
  readonly hints: Hints;
  private config: Config | undefined;

  constructor(
    { path }: SourceLocation,
    private readonly id: string,
    readonly context: Context,
  ) {
    this.instance = instanceAt(path, context);
    this.board = new Board(id, path);
    this.hints = new Hints(context, path);
  }

  scope = () => ({ folder: this.board.folder, inPlace: this.board.paths });

  folders(): string[] {
    const { root, config } = this.instance;
    return [...new Set([root, this.board.folder, ...(this.config?.files ?? [config]).map((file) => dirname(file))])];
  }

  read(reader: Reader, now: number): SourceReading {
    const { id, board, context, instance } = this;
    const includeRoots = (context.env.OPENCLAW_INCLUDE_ROOTS ?? '').split(delimiter).filter(Boolean);
    const expanded = includeRoots.map((root) => expandHome(root, context.home));
    const config = readConfig(instance.config, reader, expanded);
    this.config = config;
    board.read(reader);
    const tasks = this.hints.addTo(board.tasks, reader);
    const { members, nameless } = rosterOf(config.value);
    const team = reader.file(`${board.paths[0].slice(0, -TASKS_ENDING.length)}.json`, parseTeam)?.value;
    const store = presenceStore(context);
    const presence = context.settings.openclaw.presence
      ? readStored(store, reader, store.pathOf(fingerprint(instance.root)))
      : null;
    const folders = workspacesOf(members, config.value, instance, context.env);
    const agents = agentsOf({ source: id, folders, members, team, presence }, tasks, context, now);
    const shown = { tasks, agents, isRosterKnown: config.isWhole };

    const warning = (message: string, remedy: string) =>
      newProblem(id, { path: instance.config, severity: 'warning', message, remedy });
    const problems = [
      ...config.faults.map((fault) => newProblem(id, { ...fault, severity: 'error', remedy: 'Repair the $include.' })),
      ...board.problems,
      ...rosterProblems(id, instance.config, shown),
    ];
    if (nameless > 0) problems.push(warning('an entry of agents.list has no id', 'Give it an "id".'));
    if (presence?.failure) {
      problems.push(warning(`agents' presence is not current: ${presence.failure}`, 'Try `openclaw sessions`.'));
    }
    return {
      source: { leader: LEADER, ...(team?.name && { name: team.name }), details: { isRosterKnown: config.isWhole } },
      agents,
      tasks,
      inbox: inboxOf(shown, now, context.settings.thresholds.stalledMinutes),
      problems,
    };
  }

  undo = planUndo;

  start(live: BackgroundAccess): () => void {
    const controller = new AbortController();
    const { instance, context } = this;
    // Even listing sessions makes OpenClaw write in its root.
    if (context.settings.openclaw.presence && !context.readOnly) {
      import('./team/poll-presence.ts')
        .then(({ pollPresence }) => pollPresence(instance, context, controller.signal, live.changed))
        // Polling rejects when it is stopped, or when its cache cannot be written. The view says how old its answer is.
        .catch(() => {});
    }
    return () => controller.abort();
  }

  async diagnose(): Promise<Problem[]> {
    const { encodingProblems, toolProblems } = await import('./diagnose.ts');
    const tools = this.config?.isWhole ? toolProblems(this.id, this.instance.config, this.config.value) : [];
    return [...tools, ...encodingProblems(this.id, this.board.paths)];
  }
}
