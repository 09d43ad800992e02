/** What a team's letters, taken together, say about each member. */
import { IDLE, type Letter } from './mailbox.ts';

/** The requests that stop their sender until they are answered, with the type of the answer. */
const ANSWERS = new Map([
  ['plan_approval_request', 'plan_approval_response'],
  ['permission_request', 'permission_response'],
]);

export interface Correspondent {
  lastSent?: Letter;
  /** Its last word was that it is idle, and it has read nothing since. */
  isIdle: boolean;
  /** Its request that nobody has answered. */
  waitsOn?: Letter;
  /** Oldest first, without idle notices, which ask nothing of anyone. */
  unread: Letter[];
}

export interface Traffic {
  /** Oldest first. */
  letters: Letter[];
  of(name: string): Correspondent;
}

/** An inbox's file is named after its agent, with whatever is unsafe in a name replaced. */
const mailName = (name: string): string => name.replace(/[^\p{L}\p{N}_-]/gu, '-').toLowerCase();

export function trafficOf(all: readonly Letter[]): Traffic {
  const letters = all.toSorted((a, b) => (a.sentMs ?? 0) - (b.sentMs ?? 0));
  const people = new Map<string, Correspondent>();
  const of = (name: string) => {
    const person = people.get(mailName(name)) ?? { isIdle: false, unread: [] };
    people.set(mailName(name), person);
    return person;
  };
  const answers = new Set(ANSWERS.values());
  const answered = new Set(letters.filter(({ type }) => answers.has(type)).map(({ request }) => request));
  for (const letter of letters) {
    const [sender, receiver] = [of(letter.from), of(letter.to)];
    sender.lastSent = letter;
    sender.isIdle = letter.type === IDLE;
    if (letter.type === IDLE) continue;
    // An answer can also be given on screen, which leaves no letter; the sender then goes on to other things.
    const isOpen = ANSWERS.has(letter.type) && (letter.request === null || !answered.has(letter.request));
    if (isOpen || sender.waitsOn?.isRead || letter.isFarewell) sender.waitsOn = isOpen ? letter : undefined;
    const asked = receiver.waitsOn;
    if (asked && ANSWERS.get(asked.type) === letter.type && (asked.request === null || letter.request === null)) {
      receiver.waitsOn = undefined;
    }
    if (letter.isRead) receiver.isIdle = false;
    else receiver.unread.push(letter);
  }
  return { letters, of };
}
