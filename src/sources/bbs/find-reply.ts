/** What each new version of the board means to someone who waits for a reply. */
import { OWNER } from '../../model/vocabulary.ts';
import type { QuestionStatus, Waiter } from '../shared/waiting/waiter.ts';
import { type FileVersion, parseVersion } from '../shared/waiting/watched-file.ts';
import { type BoardMessage, type MessageContent, parseBoard } from './formats/board.ts';
import { includesRole } from './roles.ts';
import { contentKey } from './waiters.ts';

/** The reply, or `null` for a question that was deleted without one. */
type Status = QuestionStatus<BoardMessage | null>;

export const isReplyTo = (message: MessageContent, id: string, { from }: MessageContent): boolean =>
  message.fields.reply_to === id && (includesRole(message.to, from) || includesRole(message.to, 'all'));

export class ReplyFinder {
  status: Status;
  /** Replies that git brought. Ids repeat from branch to branch, so these may answer some other question. */
  private readonly ignored = new Set<string>();
  /** While git has displaced the question, another message may hold its id, and a reply is then to that one. */
  private isIdTaken = false;

  constructor(
    private readonly waiter: Pick<Waiter, 'isOnQuestionsBranch'>,
    private readonly id: string,
    private readonly question: MessageContent,
    isStashed: boolean,
  ) {
    this.status = { state: isStashed ? 'displaced' : 'open' };
  }

  see(version: FileVersion): void {
    const board = parseVersion(version, parseBoard);
    if (version.content.state === 'conflict') this.status = { state: 'displaced' };
    if (board === undefined) return;
    const postings = board?.postings ?? [];
    const holder = postings.find(({ id }) => id === this.id);
    const isOpen = holder !== undefined && contentKey(holder) === contentKey(this.question);
    const replies = postings.filter((one) => one.fields.reply_to === this.id && !this.ignored.has(contentKey(one)));
    const answer = version.byGit ? undefined : this.answerByHand(version, replies, holder, isOpen);
    const unanswered: Status = { state: isOpen ? 'open' : 'displaced' };
    this.status = answer === undefined ? unanswered : { state: 'answered', answer };
    const isForeign = answer === undefined && (version.byGit || !isOpen);
    for (const reply of isForeign ? replies : []) this.ignored.add(contentKey(reply));
    this.isIdTaken = holder !== undefined && !isOpen;
  }

  private answerByHand(
    version: FileVersion,
    replies: BoardMessage[],
    holder: BoardMessage | undefined,
    isOpen: boolean,
  ) {
    const reply = replies.find((one) => isReplyTo(one, this.id, this.question));
    if (isOpen) return reply;
    if (this.status.state === 'open') return holder ? null : (reply ?? replies[0] ?? null);
    // The question was already gone, so its absence says nothing. Only a new reply to it does.
    if (!reply || holder || this.isIdTaken || !this.waiter.isOnQuestionsBranch(version)) return undefined;
    // With no question on the board, nothing has stopped another role from answering in the receiver's place.
    const { to } = this.question;
    return reply.from === OWNER || includesRole(to, reply.from) || includesRole(to, 'all') ? reply : undefined;
  }
}
