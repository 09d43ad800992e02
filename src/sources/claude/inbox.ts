/** What a team needs from the owner. */
import { stalledItem } from '../../model/inbox.ts';
import { newInboxItem } from '../../model/records.ts';
import type { Settings } from '../../model/settings.ts';
import type { Agent, InboxItem } from '../../model/snapshot.ts';
import { shorten } from '../../model/text.ts';
import { HOUR, MINUTE, SECOND } from '../../model/time.ts';
import type { Mail, RequestKind } from './formats/mailbox.ts';
import { BODY_CHARS, LATEST_SHOWN, messageId, sentAt } from './messages.ts';
import type { TeamState } from './read.ts';
import { isRequest, type RequestMail } from './traffic.ts';

/** An agent reads its mail between turns, so a message is unread for a while as a matter of course. */
const UNREAD_GRACE_MS = 2 * MINUTE;
/** A running lead takes a request from its inbox within this time, and then shows it as a prompt in its pane. */
const DELIVERY_MS = 2 * SECOND;

const WANTED: Record<RequestKind, string> = {
  plan: 'approval of its plan',
  permission: 'a permission',
  sandbox: 'a permission to use the network',
};

interface InboxOptions {
  now: number;
  /** When this process first read the team's home. */
  watchedSince: number;
  thresholds: Settings['thresholds'];
}

export function inboxOf(team: TeamState, agents: Agent[], options: InboxOptions): InboxItem[] {
  return agents.flatMap((agent) => {
    const aboutTask = taskItem(team, agent, options) ?? [];
    if (agent.state === 'gone') return aboutTask;
    const { requests, stopped } = team.traffic.of(agent.name);
    const waiting = requests.filter((mail) => !isBeingDelivered(team, mail, options));
    return [
      aboutTask,
      waiting.map((mail) => requestItem(team, agent, mail)),
      agent.state === 'failed' && stopped ? failureItem(team, agent, stopped) : [],
      unreadItem(team, agent, options) ?? [],
    ].flat();
  });
}

/** An open dashboard would otherwise alert twice for one request: once for its message, and once for its prompt. */
function isBeingDelivered(team: TeamState, { isRead, sentMs }: Mail, { now, watchedSince }: InboxOptions): boolean {
  if (team.lead.state !== 'running' || isRead || sentMs === null) return false;
  return sentMs > watchedSince && Math.abs(now - sentMs) < DELIVERY_MS;
}

function taskItem(team: TeamState, agent: Agent, { thresholds }: InboxOptions): InboxItem | null {
  const task = team.tasks.find(({ id }) => id === agent.task);
  if (!task || (agent.state !== 'stalled' && agent.state !== 'gone')) return null;
  const item = stalledItem(task, thresholds.stalledMinutes, { snooze: 'look at it in Claude Code first' });
  if (agent.state === 'stalled') return item;
  const who = team.lead.state === 'ended' ? `The lead of team ${team.name} ended` : `${agent.name} shut down`;
  return { ...item, why: `${who} without finishing it.` };
}

function requestItem(team: TeamState, agent: Agent, mail: RequestMail): InboxItem {
  const { kind, request } = mail.meaning;
  const text = shorten(request.text, BODY_CHARS);
  return newInboxItem(agent.source, {
    tier: 1,
    kind: kind === 'plan' ? 'plan' : 'permission',
    subject: messageId(team, mail),
    subjectType: 'message',
    title: `${agent.name}: ${mail.summary}`,
    why: `${agent.name} of team ${team.name} waits for ${WANTED[kind]} from ${mail.to}. Answer in Claude Code.`,
    agent: `${mail.to}@${team.name}`,
    // A message does not say which choices Claude Code will offer for a tool. Its prompt does.
    request: {
      ...request,
      text,
      choices: request.questions?.[0]?.choices ?? [],
      ...(text !== request.text && { partial: true }),
    },
    stops: agent.task ? [agent.task] : [],
    line: `${agent.name} waits for ${WANTED[kind]}. Read your inbox and answer it.`,
    options: ['snooze', 'dismiss'],
    advice: { snooze: 'it goes by itself once it is answered in Claude Code' },
    since: sentAt(mail),
    path: mail.path,
    body: shorten(mail.body, BODY_CHARS),
  });
}

function failureItem(team: TeamState, agent: Agent, notice: Mail): InboxItem {
  return newInboxItem(agent.source, {
    tier: 1,
    kind: 'failed',
    subject: agent.id,
    subjectType: 'agent',
    title: `${agent.name}: ${notice.summary}`,
    why: `${agent.name} of team ${team.name} has stopped, because its turn failed: ${shorten(notice.body, 500)}`,
    agent: agent.id,
    stops: agent.task ? [agent.task] : [],
    line: 'Your last turn failed. Go on from where you stopped.',
    options: ['snooze', 'dismiss'],
    advice: { snooze: 'it goes by itself once the agent is given a message in Claude Code' },
    since: sentAt(notice),
    path: notice.path,
    body: shorten(notice.body, BODY_CHARS),
  });
}

/** One item for a whole inbox, worded from its oldest message so that later ones do not raise it again. */
function unreadItem(team: TeamState, agent: Agent, { now, thresholds }: InboxOptions): InboxItem | null {
  const overdue = team.traffic.of(agent.name).unread.filter((mail) => {
    const age = mail.sentMs === null ? UNREAD_GRACE_MS : now - mail.sentMs;
    const hasOwnItem = isRequest(mail) && team.traffic.of(mail.from).requests.includes(mail);
    return !hasOwnItem && age >= UNREAD_GRACE_MS && age < thresholds.deadTeamHours * HOUR;
  });
  const [oldest] = overdue;
  if (!oldest) return null;
  const shown = overdue.slice(0, LATEST_SHOWN).map(({ from, body }) => `**From ${from}**\n\n${shorten(body, 2000)}`);
  const more = overdue.length > shown.length ? [`And ${overdue.length - shown.length} more.`] : [];
  return newInboxItem(agent.source, {
    tier: 2,
    kind: 'unread',
    subject: agent.id,
    subjectType: 'agent',
    title: `${agent.name} has not read: ${oldest.summary}`,
    why: `${oldest.from} of team ${team.name} wrote to ${agent.name}, who has not read it.`,
    agent: agent.id,
    line: `You have unread messages, the oldest from ${oldest.from}. Read your inbox.`,
    options: ['snooze', 'dismiss'],
    advice: { snooze: 'it goes by itself once the agent has read it' },
    since: sentAt(oldest),
    path: oldest.path,
    body: [...shown, ...more].join('\n\n'),
  });
}
