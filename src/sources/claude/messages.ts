/** The few of a team's messages that the messages pane shows. */
import { newMessage } from '../../model/records.ts';
import type { Message } from '../../model/snapshot.ts';
import { shorten } from '../../model/text.ts';
import { toIso } from '../../model/time.ts';
import type { Mail } from './formats/mailbox.ts';
import type { TeamState } from './read.ts';

export const LATEST_SHOWN = 5;
export const BODY_CHARS = 20_000;

/** In an inbox that is emptied, places are used again, so a message goes by its own id where it has one. */
export const messageId = (team: TeamState, { to, id, number }: Mail): string =>
  `${team.name}/${to}/${id?.slice(0, 8) ?? number}`;

export const sentAt = ({ sentMs }: Mail): string | null => (sentMs === null ? null : toIso(sentMs));

/** The latest few, and every request that still waits. */
export function messagesOf(source: string, team: TeamState): Message[] {
  const { messages, of } = team.traffic;
  const latest = messages.filter(({ meaning }) => meaning.is !== 'idle').slice(-LATEST_SHOWN);
  const waiting = team.members.flatMap(({ name }) => of(name).requests);
  return [...new Set([...waiting, ...latest])].map((mail) => {
    const { from, to, type, summary, path } = mail;
    const fields = { team: team.name, read: mail.isRead ? 'yes' : 'no' };
    const content = { summary, body: shorten(mail.body, BODY_CHARS), sentAt: sentAt(mail) };
    return newMessage(source, { id: messageId(team, mail), from, to, type, fields, path, ...content });
  });
}
