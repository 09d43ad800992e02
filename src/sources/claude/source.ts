import { join } from 'node:path';
import { Reader } from '../../files/reader.ts';
import { HOUR, toIso } from '../../model/time.ts';
import type { Context, Source, SourceLocation, SourceReading } from '../system.ts';
import { agentsOf, readAgentWithoutTeam, withTeam } from './agents.ts';
import { runningSessions, taskFolderOf } from './homes.ts';
import { inboxOf } from './inbox.ts';
import { messagesOf } from './messages.ts';
import { Team, type TeamState } from './read.ts';

export const open = ({ path }: SourceLocation, id: string, context: Context) => new ClaudeSource(path, id, context);

/** One Claude home. There is no contract for outside writers, so nothing here writes. */
export class ClaudeSource implements Source {
  private teams = new Map<string, Team>();
  /** The teams that are read: those that changed lately, and those whose lead runs. */
  private shown: Team[] = [];
  /** The names of the shown teams, less those whose lead has ended. */
  private live = new Set<string>();
  private sessionFolders: string[] = [];
  private watchedSince: number | undefined;

  constructor(
    private readonly home: string,
    private readonly id: string,
    readonly context: Context,
  ) {}

  scope = () => null;

  /** A team that has gone quiet is not watched. If it changes again, the next periodic reading finds it. */
  folders = () => [join(this.home, 'teams'), ...this.sessionFolders, ...this.shown.flatMap(({ folders }) => folders)];

  read(reader: Reader, now: number): SourceReading {
    const { id, home } = this;
    const { thresholds } = this.context.settings;
    this.watchedSince ??= now;
    const options = { now, thresholds, watchedSince: this.watchedSince };
    const sessions = runningSessions(reader, home);
    const teams = this.readTeams(reader, now).map((team) => ({
      team,
      agents: agentsOf(id, team, sessions, { now, stalledMinutes: thresholds.stalledMinutes }),
    }));
    const leads = new Set(teams.flatMap(({ agents }) => agents.map(({ pid }) => pid)));
    const alone = sessions.filter((session) => !leads.has(session.process.pid) && !this.teams.has(session.id ?? ''));
    const lone = alone.flatMap((session) => readAgentWithoutTeam(id, home, session, reader) ?? []);
    const taskFolders = alone.flatMap((session) => taskFolderOf(home, session) ?? []);
    this.sessionFolders = sessions.length > 0 ? [join(home, 'sessions'), ...taskFolders] : [];
    const lists = [...teams.map(({ team }) => team), ...lone];
    return {
      source: { details: { deadTeams: this.teams.size - this.live.size } },
      agents: [
        ...teams.flatMap(({ team, agents }) => (teams.length > 1 ? withTeam(agents, team.name) : agents)),
        ...lone.map(({ agent }) => agent),
      ],
      tasks: lists.flatMap(({ tasks }) => tasks),
      messages: teams.flatMap(({ team }) => messagesOf(id, team)),
      inbox: teams.flatMap(({ team, agents }) => inboxOf(team, agents, options)),
      problems: lists.flatMap(({ problems }) => problems),
    };
  }

  private readTeams(reader: Reader, now: number): TeamState[] {
    const { id, home } = this;
    const names = reader.list(join(home, 'teams')).flatMap(({ name, isFolder }) => (isFolder ? name : []));
    this.teams = new Map(names.map((name) => [name, this.teams.get(name) ?? new Team(id, home, name)]));
    const cutOff = now - this.context.settings.thresholds.deadTeamHours * HOUR;
    // A folder with no file yet is a team being made.
    const changedLately = (team: Team) => (team.changedMs(reader, cutOff) ?? now) > cutOff;
    this.shown = [...this.teams.values()].filter((team) => changedLately(team) || team.hasRunningLead(reader));
    const states = this.shown.map((team) => team.read(reader));
    this.live = new Set(states.flatMap(({ name, lead }) => (lead.state === 'ended' ? [] : name)));
    return states;
  }

  /** Every team, with those that are not shown. */
  listTeams(): { name: string; live: boolean; changedAt: string | null }[] {
    const reader = new Reader(null);
    return [...this.teams.values()].map((team) => {
      const changedMs = team.changedMs(reader);
      return {
        name: team.name,
        live: this.live.has(team.name),
        changedAt: changedMs === null ? null : toIso(changedMs),
      };
    });
  }
}
