/**
 * The current Claude Code empties an inbox within a second of a message's arrival. A dashboard or `watch` remembers
 * what it saw pass, so that a teammate's failure stays in view and the latest messages can be read.
 */
import type { Mail } from './formats/mailbox.ts';
import type { Member } from './formats/team-config.ts';
import { isRequest, isStopNotice, mailboxName } from './traffic.ts';

const REMEMBERED = 200;

export class DeliveredMail {
  private inFiles: readonly Mail[] = [];
  private delivered: Mail[] = [];

  /** Takes the messages that the files hold now, and gives them with those that have been delivered. */
  including(inFiles: readonly Mail[], members: readonly Member[]): Mail[] {
    const present = new Set(inFiles.map(({ id }) => id));
    // A delivered request is not kept: its answer could pass unseen, and its prompt is in the lead's pane by now.
    const gone = this.inFiles.filter((mail) => mail.id !== null && !present.has(mail.id) && !isRequest(mail));
    const working = new Set(members.flatMap(({ name, isActive }) => (isActive ? mailboxName(name) : [])));
    this.delivered = [...this.delivered, ...gone.map((mail) => ({ ...mail, isRead: true }))]
      .filter((mail) => !present.has(mail.id) && !(isStopNotice(mail) && working.has(mailboxName(mail.from))))
      .slice(-REMEMBERED);
    this.inFiles = inFiles;
    return [...this.delivered, ...inFiles];
  }
}
