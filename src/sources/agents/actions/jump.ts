import { SwarmError } from '../../../model/errors.ts';
import { isRefusal, refuse, throwIfRefused } from '../../../model/plan.ts';
import { shellQuote } from '../../../model/text.ts';
import type { Environment } from '../../../programs/run.ts';
import { listClients, type TmuxClient } from '../../../programs/tmux/tmux-list.ts';
import { ownSocket, type TmuxServer } from '../../../programs/tmux/tmux-server.ts';
import { defineHandler } from '../../handler.ts';
import { paneOf } from '../sending/pane-of.ts';
import type { RunningAgents } from '../source.ts';

export const jump = defineHandler(
  {
    name: 'jump',
    command: 'agent jump',
    key: 'J',
    label: 'jump',
    help: "Go to an agent's tmux pane",
    example: 'agent jump backend',
    target: 'agent',
    inputs: {},
    who: 'owner',
    movesOwner: true,
  },
  {
    offer({ agent, view }) {
      const pane = paneOf(agent);
      const { host } = view.source;
      if (isRefusal(pane)) return pane;
      if (host) return refuse(`${agent.name}'s pane is on ${host}. Run: ssh -t ${shellQuote(host)} ${pane.attach}`);
      return { effect: `Go to ${agent.name}'s pane (${pane.where}).`, basis: [agent.id, agent.pane] };
    },
    async run({ selection: { agent }, dryRun }, source: RunningAgents) {
      const { attach } = throwIfRefused(paneOf(agent));
      const running = source.find(agent.ref);
      if (!running?.pane) throw new SwarmError('failed', `${agent.name}'s pane is gone.`);
      const { pane, key, unseenTurn } = running;
      const socket = ownSocket(source.context.env);
      if (socket === null) throw new SwarmError('refused', `swarmtop is not inside tmux. Run: ${attach}`);
      // A tmux client cannot move from one server to another.
      if (socket !== pane.server.socket) {
        throw new SwarmError(
          'refused',
          `${agent.name}'s pane is on another tmux server. In another terminal, run: ${attach}`,
        );
      }
      if (!dryRun) {
        await showPane(pane.server, pane.id, source.context.env);
        if (unseenTurn) source.memory.markSeen(key, unseenTurn);
        await source.lookAgain();
      }
      return { summary: `Went to ${agent.name}'s pane`, data: { pane: pane.id, jumped: !dryRun } };
    },
  },
);

/** Moves the terminal that asked, and no other. Left to itself, tmux would guess which that is. */
async function showPane(server: TmuxServer, id: string, env: Environment): Promise<void> {
  // A popup is in no pane, but is told its session.
  const ownSession = `$${env.TMUX?.split(',').at(-1)}`;
  const closeness = ({ pane, session }: TmuxClient) =>
    2 * Number(pane === env.TMUX_PANE) + Number(session === ownSession);
  const [client] = (await listClients(server)).sort((a, b) => closeness(b) - closeness(a) || b.activeAt - a.activeAt);
  // Sessions can share a window, and each has its own current one.
  const panes = client
    ? await server.must([['list-panes', '-s', '-t', client.session, '-F', '#{pane_id} #{window_id}']])
    : '';
  const window = new RegExp(`^${id} (@\\d+)$`, 'm').exec(panes)?.[1];
  const target = ['-t', window ? `${client?.session}:${window}.${id}` : id];
  await server.must([
    ['select-window', ...target],
    ['select-pane', ...target],
    ['switch-client', ...(client ? ['-c', client.name] : []), ...target],
  ]);
}
