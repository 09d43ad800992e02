/**
 * Reads the verdict of a review that a team wrote by hand, in English or Chinese. The original's template gives every
 * review the status `review-approved`, so the header alone approves only when nothing is said under it.
 */
import type { StatusComment } from './comments.ts';

export type ReviewVerdict = 'approved' | 'changes' | 'unreadable';

const VERDICT_LABEL = /^(?:(?:final |review )?(?:verdict|result|decision)|(?:审[查核]|评审)?(?:结论|结果)) ?: */i;
const FINDINGS_LABEL = /^(?:findings|发现|问题) ?: */i;
const APPROVAL =
  /^(?:(?:approved?|lgtm|pass(?:ed)?|accepted|looks good(?: to me)?)(?: with (?:minor )?(?:nits|comments))?|(?:审[查核]|评审|已)?(?:通过|批准)|同意)$/i;
const NOTHING_FOUND = /^(?:none|no (?:blocking )?(?:findings|issues|blockers|problems)|无|[无没]有?问题)$/i;
const REJECTION =
  /^(?:changes? (?:requested|required|needed)|request(?:ed|ing)? changes|needs (?:changes|work)|rejected|not approved|do not merge|(?:审[查核]|评审)?(?:[不未]予?通过|需要?修改|请求修改|驳回|拒绝))/i;

const withoutMarkup = (line: string) =>
  line
    .normalize('NFKC')
    .replace(/[*_`✅👍❌]|^\s*(?:#+|-) /gu, '')
    .trim();

const clausesOf = (text: string) =>
  text.split(/[,.;!。—–]| - /).flatMap((clause) => clause.trim().replace(/^\[(.*)\]$/, '$1') || []);

/** One unknown word may be a condition, so every clause must be a known one. */
const hasNoReservation = (text: string) =>
  clausesOf(text).every((clause) => APPROVAL.test(clause) || NOTHING_FOUND.test(clause));

const rejects = (text: string) => REJECTION.test(clausesOf(text)[0] ?? '');

/** Whether a status comment is a review: it has the template's status, or one such as `changes-requested`. */
export const isReview = ({ status }: StatusComment): boolean =>
  status === 'review-approved' || rejects(status.replace(/^review-/, '').replaceAll('-', ' '));

export function verdictOf({ status, context, lines }: StatusComment): ReviewVerdict {
  if (status !== 'review-approved') return 'changes';
  const afterCommit = /@ ?[`[]?[0-9a-f]{7,64}[`\]]?[\s|:,—–-]*(.*)$/i.exec(context)?.[1] ?? '';
  const said = [afterCommit, ...lines].flatMap((line) => withoutMarkup(line).split(/(?=\bfindings:)/i));
  const verdicts = said.flatMap((line) => (VERDICT_LABEL.test(line) ? line.replace(VERDICT_LABEL, '') : []));
  const rest = said.flatMap((line) =>
    VERDICT_LABEL.test(line) || line.startsWith('Risk paths:') ? [] : line.replace(FINDINGS_LABEL, ''),
  );
  if (verdicts.length === 0) {
    if (rest.some(rejects)) return 'changes';
    return rest.every(hasNoReservation) ? 'approved' : 'unreadable';
  }
  if (verdicts.every(rejects)) return 'changes';
  const approves = (text: string) => APPROVAL.test(clausesOf(text)[0] ?? '') && hasNoReservation(text);
  return verdicts.every(approves) && !rest.flatMap(clausesOf).some(rejects) ? 'approved' : 'unreadable';
}
