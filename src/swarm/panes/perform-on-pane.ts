import { numberInput, type Outcome, type Request, type Selection, textInput } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import type { Agent, SourceInfo } from '../../model/snapshot.ts';
import { oneLine, shorten } from '../../model/text.ts';
import type { Tmux } from '../../programs/tmux.ts';
import { placeKey } from '../../sources/system.ts';
import { recordChange } from '../act/job.ts';
import { dropFollowUpOf } from '../desk/follow-ups.ts';
import type { Swarm } from '../swarm.ts';
import { isShell } from './match-panes.ts';
import { promptMark, TAIL_LINES } from './pane-actions.ts';

/** A terminal in line mode drops what comes after 4,095 bytes. */
const MOST_BYTES = 4000;
const MOST_LINES = 10_000;

export async function performOnPane(swarm: Swarm, request: Request, selection: Selection): Promise<Outcome> {
  const offer = swarm.offer(request.action, selection);
  if ('refusal' in offer) throw new SwarmError('refused', offer.refusal);
  const { agent, view } = selection;
  const { tmux } = swarm.panes;
  if (!agent?.pane || !tmux) throw new SwarmError('failed', 'The tmux server is gone.');
  const { name, pane } = agent;

  if (request.action === 'send') return send(swarm, request, tmux, agent, view.source);
  if (request.action === 'tail') {
    const lines = numberInput(request.inputs, 'lines') ?? TAIL_LINES;
    if (!Number.isInteger(lines) || lines < 1 || lines > MOST_LINES) {
      throw new SwarmError('usage', `--lines is a whole number from 1 to ${MOST_LINES}.`);
    }
    return { summary: `${name}'s pane`, text: await tmux.tail(pane, lines), log: { earlier: null }, data: { pane } };
  }
  if (!swarm.context.env.TMUX) {
    throw new SwarmError('refused', `swarmtop is not inside tmux. Run: tmux attach -t ${pane}`);
  }
  if (!request.dryRun) await tmux.show(pane);
  return { summary: `Went to ${name}'s pane`, data: { pane, jumped: !request.dryRun } };
}

async function send(swarm: Swarm, request: Request, tmux: Tmux, agent: Agent, source: SourceInfo): Promise<Outcome> {
  const line = oneLine(textInput(request.inputs, 'text') ?? '');
  if (Buffer.byteLength(line) > MOST_BYTES) throw new SwarmError('usage', `A line holds at most ${MOST_BYTES} bytes.`);
  await swarm.lookAtPanes();
  const seat = swarm.panes.seatOf(agent);
  const view = swarm.view(source.id);
  if (!view || seat?.pane.id !== agent.pane || promptMark(view, agent) !== request.inputs.asked) {
    throw new SwarmError(
      'refused',
      `${agent.name}'s pane changed while you were deciding. Nothing was sent; look again.`,
    );
  }
  const { pane, prompt } = seat;
  if (isShell(pane) && !prompt) {
    const why = `${agent.name}'s pane is running ${pane.command}, which would take the line as a command`;
    throw new SwarmError('refused', `${why}. Nothing was sent.`);
  }
  const settles = `${source.id}:${textInput(request.inputs, 'settles')}`;
  const followUps = swarm.wholeInbox.filter(
    (item) =>
      item.source === source.id && item.kind === 'tell' && (item.ref === settles || oneLine(item.line ?? '') === line),
  );
  if (prompt && followUps.length > 0) {
    // Its Enter would accept whatever the menu's cursor is on.
    throw new SwarmError(
      'refused',
      `${agent.name} is asking "${prompt.question}" Answer that first. Nothing was sent.`,
    );
  }
  const summary = `Sent "${shorten(line, 60)}" to ${agent.name}'s pane`;
  const data = { pane: pane.id, sent: line };
  if (request.dryRun) return { summary, data, diff: '' };

  await tmux.type(pane.id, line);
  for (const item of followUps) dropFollowUpOf(swarm.desk.followUps, placeKey(source), item);
  // The answer to a prompt may be a secret, so the journal does not keep it.
  const entry = { subject: null, summary: `Sent a line to ${agent.name}'s pane`, final: 'the agent has read it' };
  const { warnings } = recordChange(swarm, request, source, entry);
  await swarm.lookAtPanes();
  return { summary, data, warnings };
}
