/** What the owner needs to see of a pull request before deciding on it, for its detail and for the prompts. */
import { fingerprint } from '../../../model/fingerprint.ts';
import { listSome, plural } from '../../../model/text.ts';
import { concernsPull, type OwnerStatement, ownerStatements } from '../rules/authority/statements.ts';
import { quote } from '../rules/authority/verdict.ts';
import { itemNumbered, type Loop, type PullDetails, pullNumbered } from '../rules/board.ts';
import { checksOn, describeChecks } from '../rules/checks.ts';
import { reviewsOf } from '../rules/reviews.ts';
import { riskyAmong } from '../rules/risk.ts';

/** What owners have written that concerns the pull request since it was opened, oldest first. */
function earlierWords(loop: Loop, number: number): OwnerStatement[] {
  const openedAt = itemNumbered(loop.board, number)?.createdAt ?? '';
  return ownerStatements(loop).filter((statement) => {
    const { meaning, at, comment } = statement;
    if (meaning.kind === 'grant' || meaning.kind === 'order') return meaning.pulls.includes(number);
    const isRoutine =
      meaning.kind === 'branch-rule' ||
      (meaning.kind === 'assent' && comment.item !== number && statement.scope === 'all');
    return !isRoutine && concernsPull(statement, number) && (statement.scope !== 'all' || at >= openedAt);
  });
}

/** A file's name or a title must not turn into emphasis or a link in a detail. */
export const asMarkdownText = (text: string): string => text.replace(/[\\`*_[\]<>~]/g, '\\$&');

/** The owner's last word on the pull request. What was said on its issue before it was opened is not about it. */
export function lastWordSinceOpened(loop: Loop, number: number): OwnerStatement | undefined {
  const last = earlierWords(loop, number).at(-1);
  const isOlder =
    last && last.comment.item !== number && last.at <= (itemNumbered(loop.board, number)?.createdAt ?? '');
  return isOlder ? undefined : last;
}

function sizeOf({ files, size }: PullDetails): string {
  return `${plural(files.length, 'file')}${size ? ` +${size.additions} -${size.deletions}` : ''}`;
}

function reviewsInWords(loop: Loop, { number, head }: PullDetails): string {
  const latest = new Map(reviewsOf(loop, number).map((review) => [review.team ?? review.author, review]));
  const words = [...latest].map(([name, { approves, isUnreadable, commit }]) => {
    const age = head.startsWith(commit) ? '' : ` (at the earlier ${commit.slice(0, 7)})`;
    const objection = isUnreadable ? 'gave a verdict that cannot be read' : 'asked for changes';
    return `${name} ${approves ? 'approved' : objection}${age}`;
  });
  return words.join(', ') || 'none';
}

export function checksInWords(loop: Loop, commit: string): string {
  const checks = checksOn(loop.board, commit);
  if (checks.state === 'none') return 'none';
  return checks.state === 'failed' ? `FAILED (${listSome(checks.names)})` : describeChecks(checks);
}

/** The facts of a pull request's detail. Only the address is known of a pull request whose details have not been read. */
export function evidenceFacts(loop: Loop, number: number) {
  const pull = pullNumbered(loop.board, number);
  const words = earlierWords(loop, number).slice(-3);
  return {
    Address: itemNumbered(loop.board, number)?.url,
    ...(pull && {
      Head: pull.head.slice(0, 7),
      Size: sizeOf(pull),
      Files: listSome(pull.files, 12),
      'Risk paths': listSome(riskyAmong(loop.config, pull.files), 12),
      Checks: pull.state === 'open' ? checksInWords(loop, pull.head) : undefined,
      Reviews: reviewsInWords(loop, pull),
    }),
    'Owner said': words.map((statement) => quote(statement, 160)).join('; '),
  };
}

/** A few lines for a prompt. */
export function evidenceLines(loop: Loop, number: number): string[] {
  const facts = evidenceFacts(loop, number);
  const pull = pullNumbered(loop.board, number);
  const line = (...labels: (keyof typeof facts)[]) =>
    labels.flatMap((label) => (facts[label] ? `${label}: ${facts[label]}.` : [])).join(' ');
  const lines = [
    pull
      ? `${facts.Head}, ${facts.Size}: ${listSome(pull.files)}. ${line('Risk paths')}`
      : 'Its details have not been read.',
    line('Checks', 'Reviews'),
    line('Owner said'),
  ];
  const title = `#${number} ${itemNumbered(loop.board, number)?.title ?? ''}  ${facts.Address ?? ''}`;
  return [title, ...lines.flatMap((each) => (each ? `  ${each.trim()}` : []))];
}

/** Failed checks, and an owner's last word that is no approval, on one line. */
export function warningAbout(loop: Loop, number: number): string | undefined {
  const pull = pullNumbered(loop.board, number);
  const hasFailed = pull?.state === 'open' && checksOn(loop.board, pull.head).state === 'failed';
  const last = lastWordSinceOpened(loop, number);
  const isObjection = last?.meaning.kind === 'other' || last?.meaning.kind === 'revocation';
  const parts = [hasFailed && 'its checks FAILED', isObjection && `${last.comment.author} wrote ${quote(last, 80)}`];
  return parts.some(Boolean) ? `! #${number}: ${parts.filter(Boolean).join('; ')}` : undefined;
}

/** Changes when the evidence does in a way that could change a decision. A check that goes on to pass does not. */
export function evidenceRevision(loop: Loop, number: number): string {
  // Just after a merge the item is known to be closed, while its details may still say that it is open.
  const isOpen = itemNumbered(loop.board, number)?.closedAt === null;
  const head = isOpen ? pullNumbered(loop.board, number)?.head : undefined;
  const last = earlierWords(loop, number).at(-1);
  return fingerprint([number, head, checksOn(loop.board, head).state === 'failed', last?.id, last?.comment.body]);
}
