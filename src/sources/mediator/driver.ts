import { graphOf } from '../../model/graph.ts';
import { newProblem } from '../../model/records.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import type { Context, Source, SourceLocation } from '../system.ts';
import { agentsOf } from './agents.ts';
import { type Board, boardOf } from './board.ts';
import { deadlockItems } from './deadlocks.ts';
import type { Details } from './details.ts';
import type { Flaw } from './formats/task-file.ts';
import { candidateItem, taskItems } from './inbox.ts';
import { layoutOf } from './layout.ts';
import { undo } from './plans/undo.ts';
import { readTeam, type Team } from './team.ts';

export { offer } from './offer.ts';

export function open(place: SourceLocation, id: string, context: Context): Source {
  const layout = layoutOf(place.path);
  let last: { team: Team; board: Board; deadlocks: InboxItem[] } | undefined;
  const latestTeam = () => {
    if (!last) throw new Error(`${id} has not been read`);
    return last.team;
  };
  const warnings = (path: string, flaws: readonly Flaw[] = []) =>
    flaws.map((flaw) => newProblem(id, { path, severity: 'warning', ...flaw }));
  return {
    scope: () => ({ folder: layout.team }),
    folders: () => [
      layout.project,
      layout.team,
      layout.tasks,
      layout.escalations,
      ...(last?.team.agentFolders ?? [layout.agents]),
    ],
    read(reader, now) {
      const { stalledMinutes } = context.settings.thresholds;
      const team = readTeam(layout, reader);
      const board = boardOf(id, team, last?.board);
      const { tasks } = board;
      graphOf(tasks, last?.board.tasks);
      const unchanged = last?.board.tasks === tasks && last.team.unreadable.size === team.unreadable.size;
      const deadlocks = last && unchanged ? last.deadlocks : deadlockItems(tasks, team.unreadable, board.links);
      last = { team, board, deadlocks };
      const { mode, candidate } = team;
      const details = detailsFor(team, board);
      return {
        source: { mode, badges: mode ? [{ text: mode, tone: mode === 'commander' ? 'warn' : 'muted' }] : [], details },
        tasks,
        agents: agentsOf(id, team.agents, tasks, now, stalledMinutes),
        inbox: [
          ...taskItems(team, tasks, details, now, stalledMinutes),
          ...deadlocks,
          ...(candidate ? [candidateItem(id, layout.candidate, candidate)] : []),
        ],
        problems: [
          ...board.problems,
          ...warnings(layout.state, team.state?.flaws),
          ...warnings(layout.readme, team.config.flaws),
        ],
      };
    },
    perform: async (job) => (await import('./perform.ts')).perform(job, context, latestTeam),
    undo: (past, files, view) =>
      undo({ files, view, team: latestTeam(), now: context.now(), actor: { name: past.actor, isOwner: true } }, past),
    diagnose: async () => (last ? (await import('./diagnose.ts')).indexProblems(id, last.team, last.board) : []),
  };
}

function detailsFor(team: Team, { tasks }: Board): Details {
  const tried: Details['tried'] = [];
  for (const [id, decisions] of team.log.decisions) {
    const agents = decisions.flatMap(({ action, from }) => (action === 'swap_agent' && from) || []);
    if (agents.length > 0 && graphOf(tasks).task(id)?.status === 'failed') tried.push([id, agents]);
  }
  const profiles = team.agents.map(({ name, write, capabilities }) => ({ name, write, capabilities }));
  return { profiles, tried, hasCandidate: team.candidate !== null };
}
