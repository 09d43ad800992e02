/** Which running agent a decision's line is for. */
import { fingerprint } from '../../model/fingerprint.ts';
import { newInboxItem } from '../../model/records.ts';
import type { Agent, InboxItem, View } from '../../model/snapshot.ts';
import { sameName } from '../../model/text.ts';

/** The name by which a pane's option declares the agent that hands out a source's work. */
export const SCHEDULER = 'scheduler';

/**
 * The agent with that name in the source, or else a running agent that has the name in the source's project. A line
 * for nobody in particular is for whoever leads. `views` are all the swarm's.
 */
export function recipientOf(name: string | null, view: View, views: readonly View[]): Agent | undefined {
  const { leader, project, host } = view.source;
  const isIt = ({ id, pane, program }: Agent) =>
    sameName(id, name ?? leader ?? SCHEDULER) && (pane ?? program) !== null;
  const others = views
    .filter(({ source }) => source.host === host && source.project === null)
    .flatMap(({ agents }) => agents);
  return view.agents.find(isIt) ?? others.find((agent) => isIt(agent) && project !== null && agent.project === project);
}

/** Adds the quickest way to pass a follow-up on, where its source lists the agent and the agent has a pane. */
export function withSendOption(item: InboxItem, view: View): InboxItem {
  const agent = recipientOf(item.agent, view, []);
  if (!item.line || !agent?.pane) return item;
  const advice = { ...item.advice, send: `type the line into ${agent.name}'s pane` };
  return { ...item, agent: agent.id, options: ['send', ...item.options], advice };
}

/** An idle agent does not notice that work waits for it, and nothing is typed to it unasked. So that is an item. */
export function readyItems(views: readonly View[]): InboxItem[] {
  const local = views.filter(({ source }) => source.host === null);
  return local.flatMap((view) =>
    (view.source.waitingWork ?? []).flatMap(({ agent: name, title, line }) => {
      const agent = recipientOf(name, view, local);
      if (agent?.nativeState !== 'idle') return [];
      const advice = { send: `tell ${agent.name}`, dismiss: 'leave it' };
      const item = newInboxItem(agent.source, {
        tier: 2,
        kind: 'ready',
        subject: agent.id,
        subjectType: 'agent',
        agent: agent.id,
        project: view.source.project,
        title,
        why: `${agent.name} is idle, and will not notice this by itself.`,
        line,
        options: Object.keys(advice),
        advice,
        since: agent.since,
      });
      return { ...item, ref: `${item.ref}-${fingerprint([view.source.kind, line]).slice(-4)}` };
    }),
  );
}
