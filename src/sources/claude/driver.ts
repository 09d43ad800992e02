import { join } from 'node:path';
import { Reader } from '../../files/reader.ts';
import type { Outcome } from '../../model/action.ts';
import { oneLine, plural } from '../../model/text.ts';
import { ago, HOUR, toIso } from '../../model/time.ts';
import type { Context, Driver, Reading, Source } from '../system.ts';
import { agentsOf, withTeam } from './agents.ts';
import { inboxOf, messagesOf } from './inbox.ts';
import { Team } from './team.ts';

export const driver: Driver = {
  open: ({ path }, id, context) => new ClaudeSource(path, id, context),
  offer: (action) =>
    action === 'claude-teams'
      ? { effect: 'List every team, with those that have gone quiet.' }
      : { refusal: "Claude Code's teams are only read. Act in Claude Code itself." },
};

/** One Claude home. There is no contract for outside writers, so nothing here writes. */
class ClaudeSource implements Source {
  private teams = new Map<string, Team>();
  private live: Team[] = [];

  constructor(
    private readonly home: string,
    private readonly id: string,
    private readonly context: Context,
  ) {}

  scope = () => null;

  /** A dead team is not watched; the reading that comes as time passes finds it if it wakes. */
  folders = () => [join(this.home, 'teams'), ...this.live.flatMap(({ folders }) => folders)];

  read(reader: Reader, now: number): Reading {
    const { id, home } = this;
    const { thresholds } = this.context.settings;
    const names = reader.list(join(home, 'teams')).flatMap(({ name, isFolder }) => (isFolder ? name : []));
    this.teams = new Map(names.map((name) => [name, this.teams.get(name) ?? new Team(id, home, name)]));
    const cutOff = now - thresholds.deadTeamHours * HOUR;
    // A folder with no file yet is a team being made.
    this.live = [...this.teams.values()].filter((team) => (team.changedMs(reader, cutOff) ?? now) > cutOff);
    const states = this.live.map((team) => {
      const state = team.read(reader);
      return { state, agents: agentsOf(id, state, now, thresholds.stalledMinutes) };
    });
    return {
      source: { details: { deadTeams: this.teams.size - this.live.length } },
      agents: states.flatMap(({ state, agents }) => (states.length > 1 ? withTeam(agents, state.name) : agents)),
      tasks: states.flatMap(({ state }) => state.tasks),
      messages: states.flatMap(({ state }) => messagesOf(id, state)),
      inbox: states.flatMap(({ state, agents }) => inboxOf(state, agents, now, thresholds)),
      problems: states.flatMap(({ state }) => state.problems),
    };
  }

  /** Its one action: the list of teams. */
  async perform(): Promise<Outcome> {
    const reader = new Reader(null);
    const teams = [...this.teams.values()].map((team) => {
      const changedMs = team.changedMs(reader);
      return {
        name: team.name,
        live: this.live.includes(team),
        changedAt: changedMs === null ? null : toIso(changedMs),
      };
    });
    teams.sort((a, b) => (b.changedAt ?? '').localeCompare(a.changedAt ?? ''));
    const lines = teams.map(({ name, live, changedAt }) => {
      const when = changedAt ? `changed ${ago(changedAt, this.context.now())}` : 'no files';
      return `${live ? 'live' : 'dead'}  ${oneLine(name)}  (${when})`;
    });
    return { summary: `Listed ${plural(teams.length, 'team')}`, text: lines.join('\n'), json: teams };
  }
}
