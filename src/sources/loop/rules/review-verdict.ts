/**
 * Reads the verdict of a review that a team wrote by hand, in English or Chinese. The original's template gives every
 * review the status `review-approved`, so the header alone approves only when nothing is said under it.
 */
import type { StatusComment } from './comments.ts';

export type ReviewVerdict = 'approved' | 'changes' | 'unreadable';

const VERDICT_LABEL = /^(?:(?:final |review )?(?:verdict|result|decision)|(?:审[查核]|评审)?(?:结论|结果)) ?: */i;
/** A bare "Result: passed" may be that of the tests, so it does not outweigh other words as a verdict does. */
const RESULT_LABEL = /^(?:result|结果)/i;
const FINDINGS_LABEL = /^(?:findings|发现|问题) ?: */i;
/** What a header or a list of risk paths holds besides words. */
const REFERENCES =
  /(?:\b(?:PR|pull request|issue) ?#?|#)\d+|(?:\b(?:head|commit) )?(?:@ ?)?[`[]?\b[0-9a-f]{7,64}\b[`\]]?/gi;
const PATHS = /^Risk paths:|[^\s,]*(?:\/|\.\w)[^\s,]*|and \d+ more$/g;
const APPROVAL =
  /^(?:(?:approved?|lgtm|pass(?:ed)?|accepted|looks good(?: to me)?)(?: with (?:minor )?(?:nits|comments))?|(?:审[查核]|评审|已)?(?:通过|批准)|同意)$/i;
const NOTHING_FOUND = /^(?:none|no (?:blocking )?(?:findings|issues|blockers|problems)|无|[无没]有?问题)$/i;
const REJECTION =
  /^(?:changes? (?:requested|required|needed)|request(?:ed|ing)? changes|needs (?:changes|work)|rejected|not approved|do not merge|(?:审[查核]|评审)?(?:[不未]予?通过|需要?修改|请求修改|驳回|拒绝))/i;
/** Words that contradict an approving verdict wherever they stand. They can only make a review unreadable. */
const CONTRADICTION = new RegExp(
  [
    String.raw`(?<!\bno (?:\w+ )?)(?:changes? (?:are |is )?(?:requested|required|needed)|request\w* changes)`,
    String.raw`(?:\bnot|n['’]t|cannot) (?:ready |safe )?(?:to |be )*(?:merge|approve|ship)`,
    String.raw`\bbefore (?:\w+ ){0,3}merg|\bmust[ -](?:be )?fix|^(?:blocker|blocking)\b(?!.*\bnone$)`,
    '^(?:only )?(?:once|provided|subject to|on condition|conditional)|^only (?:if|after)',
    '(?:不能|不要|不可|请勿|暂不)合[并入]|合并之?前|修[改复]后|必须修|(?<![不无])需要修改',
  ].join('|'),
  'i',
);

const withoutMarkup = (line: string) =>
  line
    .normalize('NFKC')
    .replace(/[❌👎🚫⛔]/gu, ' rejected, ')
    .replace(/[*_`✅👍]|^\s*(?:#+|-) /gu, '')
    .trim();

const clausesOf = (text: string) =>
  text.split(/[,.;!。—–]| - /).flatMap((clause) => clause.trim().replace(/^\[(.*)\]$/, '$1') || []);

/** One unknown word may be a condition, so every clause must be a known one. */
const hasNoReservation = (text: string) =>
  clausesOf(text).every((clause) => APPROVAL.test(clause) || NOTHING_FOUND.test(clause));

const rejects = (text: string) => REJECTION.test(clausesOf(text)[0] ?? '');

/** The status as words, such as "approved" or "changes requested". */
const wordsOf = (status: string) =>
  status
    .replace(/^review-failed/, 'rejected')
    .replace(/^review-/, '')
    .replaceAll('-', ' ');

/** Whether a status comment is a review: it has the template's status, or one such as `changes-requested`. */
export const isReview = ({ status }: StatusComment): boolean =>
  status.startsWith('review-approved') || rejects(wordsOf(status));

export function verdictOf({ status, context, lines }: StatusComment): ReviewVerdict {
  if (!status.startsWith('review-approved')) return 'changes';
  const inHeader = context.replace(REFERENCES, '|').split(/[|()]/);
  const said = [wordsOf(status), ...inHeader.map((part) => part.replace(/^[\s:,—–-]+/, '')), ...lines]
    .map((line) => withoutMarkup(line.startsWith('Risk paths:') ? line.replace(PATHS, '') : line))
    .flatMap((line) => line.split(/(?=\bfindings:)/i));
  const labelled = said.filter((line) => VERDICT_LABEL.test(line));
  const verdicts = labelled.map((line) => line.replace(VERDICT_LABEL, ''));
  const rest = said.flatMap((line) => (VERDICT_LABEL.test(line) ? [] : line.replace(FINDINGS_LABEL, '')));
  if (verdicts.length > 0 ? verdicts.every(rejects) : rest.some(rejects)) return 'changes';
  const approves = (text: string) => APPROVAL.test(clausesOf(text)[0] ?? '') && hasNoReservation(text);
  const isUncontested = labelled.every((line) => RESULT_LABEL.test(line))
    ? rest.every(hasNoReservation)
    : !rest.flatMap(clausesOf).some((clause) => REJECTION.test(clause) || CONTRADICTION.test(clause));
  return verdicts.every(approves) && isUncontested ? 'approved' : 'unreadable';
}
