/** The few of a team's letters that the owner should see: as inbox items, and in the messages pane. */
import { stalledItem } from '../../model/inbox.ts';
import { newInboxItem, newMessage } from '../../model/records.ts';
import type { Settings } from '../../model/settings.ts';
import type { Agent, InboxItem, Message } from '../../model/snapshot.ts';
import { shorten } from '../../model/text.ts';
import { HOUR, MINUTE, toIso } from '../../model/time.ts';
import { IDLE, type Letter } from './mailbox.ts';
import type { TeamState } from './team.ts';

/** An agent reads its mail between turns, so a message is unread for a while as a matter of course. */
const UNREAD_GRACE_MS = 2 * MINUTE;
const LATEST_SHOWN = 5;
const BODY_CHARS = 20_000;

const idOf = (team: TeamState, { to, number }: Letter) => `${team.name}/${to}/${number}`;
const sinceOf = ({ sentMs }: Letter) => (sentMs === null ? null : toIso(sentMs));

/** The latest few, and every request that still waits. */
export function messagesOf(source: string, team: TeamState): Message[] {
  const { letters, of } = team.traffic;
  const latest = letters.filter(({ type }) => type !== IDLE).slice(-LATEST_SHOWN);
  const waiting = team.members.flatMap(({ name }) => of(name).waitsOn ?? []);
  return [...new Set([...waiting, ...latest])].map((letter) => {
    const { from, to, type, summary, path } = letter;
    const fields = { team: team.name, read: letter.isRead ? 'yes' : 'no' };
    const content = { summary, body: shorten(letter.body, BODY_CHARS), sentAt: sinceOf(letter) };
    return newMessage(source, { id: idOf(team, letter), from, to, type, fields, path, ...content });
  });
}

export function inboxOf(team: TeamState, agents: Agent[], now: number, limits: Settings['thresholds']): InboxItem[] {
  return agents.flatMap((agent) => {
    const mail = team.traffic.of(agent.name);
    const task = team.tasks.find(({ id }) => id === agent.task);
    const items: InboxItem[] = [];
    if (task && (agent.state === 'stalled' || agent.state === 'gone')) {
      const item = stalledItem(task, limits.stalledMinutes, { snooze: 'look at it in Claude Code first' });
      const orphaned = { ...item, why: `${agent.name} shut down without finishing it.` };
      items.push(agent.state === 'gone' ? orphaned : item);
    }
    if (agent.state === 'gone') return items;
    if (mail.waitsOn) items.push(requestItem(team, agent, mail.waitsOn));
    const overdue = mail.unread.filter((letter) => {
      const age = letter.sentMs === null ? UNREAD_GRACE_MS : now - letter.sentMs;
      const hasOwnItem = team.traffic.of(letter.from).waitsOn === letter;
      return !hasOwnItem && age >= UNREAD_GRACE_MS && age < limits.deadTeamHours * HOUR;
    });
    return overdue[0] ? [...items, unreadItem(team, agent, overdue[0], overdue)] : items;
  });
}

function requestItem(team: TeamState, agent: Agent, letter: Letter): InboxItem {
  const isPlan = letter.type === 'plan_approval_request';
  const wants = isPlan ? 'approval of its plan' : 'a permission';
  return newInboxItem(agent.source, {
    tier: 1,
    kind: isPlan ? 'plan' : 'permission',
    subject: idOf(team, letter),
    subjectType: 'message',
    title: `${agent.name}: ${letter.summary}`,
    why: `${agent.name} of team ${team.name} waits for ${wants} from ${letter.to}. Answer in Claude Code.`,
    agent: `${letter.to}@${team.name}`,
    stops: agent.task ? [agent.task] : [],
    line: `${agent.name} waits for ${wants}. Read your inbox and answer it.`,
    options: ['snooze', 'dismiss'],
    advice: { snooze: 'it goes by itself once it is answered in Claude Code' },
    since: sinceOf(letter),
    path: letter.path,
    body: shorten(letter.body, BODY_CHARS),
  });
}

/** One item for a whole inbox, worded from its oldest message so that later ones do not raise it again. */
function unreadItem(team: TeamState, agent: Agent, oldest: Letter, all: Letter[]): InboxItem {
  const shown = all.slice(0, LATEST_SHOWN).map(({ from, body }) => `**From ${from}**\n\n${shorten(body, 2000)}`);
  const more = all.length > shown.length ? [`And ${all.length - shown.length} more.`] : [];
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
    since: sinceOf(oldest),
    path: oldest.path,
    body: [...shown, ...more].join('\n\n'),
  });
}
