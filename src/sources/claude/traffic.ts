/** What a team's messages, taken together, say about each member. */
import type { Mail, MailMeaning } from './formats/mailbox.ts';

type MailThatIs<Is extends MailMeaning['is']> = Mail & { meaning: Extract<MailMeaning, { is: Is }> };
export type RequestMail = MailThatIs<'request'>;

export interface MemberMail {
  lastSent?: Mail;
  /** Its report that its turn ended or failed, if it has sent and read nothing since. */
  stopped?: Mail;
  /** Its requests that nobody has answered, oldest first. An agent can ask for several tools at once. */
  requests: RequestMail[];
  /** Oldest first, without the messages that ask nothing of it: idle notices, and its notes to itself. */
  unread: Mail[];
}

export interface TeamMail {
  /** Oldest first. */
  messages: Mail[];
  of(name: string): MemberMail;
}

/** An inbox's file is named after its agent, with whatever is unsafe in a name replaced. */
export const mailboxName = (name: string): string => name.replace(/[^\p{L}\p{N}_-]/gu, '-').toLowerCase();

export const isStopNotice = ({ meaning }: Mail): boolean => meaning.is === 'idle' || meaning.is === 'failed';

export const isRequest = (mail: Mail): mail is RequestMail => mail.meaning.is === 'request';

export function teamMailOf(all: readonly Mail[]): TeamMail {
  const messages = all.toSorted((a, b) => (a.sentMs ?? 0) - (b.sentMs ?? 0));
  const members = new Map<string, MemberMail>();
  const of = (name: string) => {
    const member = members.get(mailboxName(name)) ?? { requests: [], unread: [] };
    members.set(mailboxName(name), member);
    return member;
  };
  const answered = new Set(messages.flatMap(({ meaning }) => (meaning.is === 'answer' && meaning.id) || []));
  for (const mail of messages) {
    const [sender, receiver] = [of(mail.from), of(mail.to)];
    noteSent(sender, mail, answered);
    if (receiver !== sender && !isStopNotice(mail)) noteReceived(receiver, mail);
  }
  return { messages, of };
}

/** Requests that were sent this close together come from one step of an agent, and wait side by side. */
const SAME_STEP_MS = 1000;

function noteSent(sender: MemberMail, mail: Mail, answered: ReadonlySet<string>): void {
  sender.lastSent = mail;
  sender.stopped = isStopNotice(mail) ? mail : undefined;
  // An answer can also be given on screen, which leaves no message. The sender then goes on to other things.
  sender.requests = sender.requests.filter((request) => stillWaits(request, mail));
  if (isRequest(mail) && !answered.has(mail.meaning.id ?? '')) sender.requests.push(mail);
}

function stillWaits(request: RequestMail, later: Mail): boolean {
  switch (later.meaning.is) {
    case 'shut-down':
    case 'failed':
      return false;
    case 'idle':
      // An agent ends its turn to wait for a plan's approval. For a tool it waits within the turn.
      return request.meaning.kind === 'plan' || !request.isRead;
    case 'request':
      return later.meaning.kind !== 'plan' && (later.sentMs ?? 0) - (request.sentMs ?? 0) < SAME_STEP_MS;
    default:
      return !request.isRead;
  }
}

function noteReceived(receiver: MemberMail, mail: Mail): void {
  const { meaning } = mail;
  if (meaning.is === 'answer') {
    // Where either side has no id, an answer is for the request of its kind.
    receiver.requests = receiver.requests.filter(
      (request) => request.meaning.kind !== meaning.kind || (request.meaning.id !== null && meaning.id !== null),
    );
  }
  if (mail.isRead) receiver.stopped = undefined;
  else receiver.unread.push(mail);
}
