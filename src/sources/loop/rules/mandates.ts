/**
 * The sentences by which an owner allows a merge or a deploy. The whole comment must be one of them: a further
 * clause may be a condition, and what cannot be read with certainty allows nothing.
 */
import { parseTime, toIso } from '../../../model/time.ts';
import { type Config, type TeamKey, teamNamed } from '../config/config.ts';

export type Step = 'merge' | 'deploy';

export type Mandate =
  | { kind: 'grant'; team: TeamKey; steps: Step[]; pulls: number[]; until: number }
  /** No pull requests and no train: the pull request that the comment is on. */
  | { kind: 'order'; steps: Step[]; pulls: number[]; train: string | null }
  | { kind: 'release'; commit: string; isException: boolean }
  /** No pull requests: the one that the comment is on, or else all. */
  | { kind: 'revocation'; pulls: number[] };

const STEPS = '(merge and deploy|merge|deploy)';
const LIST = String.raw`#?\d{1,9}(?:(?:, and |, ?| and | & | )#?\d{1,9})*`;
export const PULLS = `(?:(?:the|these|following|reviewed|approved|documentation|docs) )*(?:PRs? |pull requests? |(?=#))(${LIST})`;
const UTC = String.raw`(\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|UTC|\+00:00))`;
const YES = '(?:(?:approved|yes|ok|please)[,.:;]? )*';
const sentence = (pattern: string) => new RegExp(`^${pattern}[.!]?$`, 'i');

const GRANT = sentence(`(.{1,100}?) may ${STEPS} ${PULLS} until ${UTC}`);
const ORDER = sentence(
  `${YES}${STEPS}(?: ${PULLS}(?: in train ([\\w.-]*\\w))?| (?:train |(?=train-))([\\w.-]*\\w)| it| this(?: PR| pull request)?)?`,
);
const RELEASE = sentence(`${YES}deploy (?:(\\S+) (?:@|at) )?([0-9a-f]{7,64})( without a certificate(?:: .+)?)?`);
const REVOCATION =
  /^(?:revoke|withdraw)|\b(?:do not|don['’]t|never|must not|may not|no longer|stop|hold(?: off)?)(?: \w+){0,2} (?:merg|deploy)|\b(?:grant|mandate|approval)s?\b.{0,80}\b(?:revoked|withdrawn|cancell?ed)/i;

const numbersIn = (list = '') => (list.match(/\d+/g) ?? []).map(Number);
const stepsIn = (words = '') => (['merge', 'deploy'] as const).filter((step) => words.toLowerCase().includes(step));

/** A decision on one line, without its `Owner:`. */
export const wordsOf = (body: string): string =>
  body
    .replace(/\s+/g, ' ')
    .replace(/^ ?Owner: ?/, '')
    .trim();

/** `body` starts with `Owner:`. */
export function parseMandate(config: Config, body: string): Mandate | null {
  const text = wordsOf(body);
  const grant = GRANT.exec(text);
  if (grant) {
    const team = teamNamed(config.teams, grant[1] ?? '');
    const until = parseTime(grant[4]);
    return team && until ? { kind: 'grant', team, steps: stepsIn(grant[2]), pulls: numbersIn(grant[3]), until } : null;
  }
  const order = ORDER.exec(text);
  if (order) {
    return { kind: 'order', steps: stepsIn(order[1]), pulls: numbersIn(order[2]), train: order[3] ?? order[4] ?? null };
  }
  const [, branch = config.branch, commit, exception] = RELEASE.exec(text) ?? [];
  if (commit && branch === config.branch) {
    return { kind: 'release', commit: commit.toLowerCase(), isException: exception !== undefined };
  }
  if (!REVOCATION.test(text)) return null;
  // Only a list that ends the sentence narrows it: "do not merge before #9 is fixed" is not about #9.
  const named = new RegExp(`(?:revoke|merge|deploy|for) ${PULLS}[.!]?$`, 'i').exec(text.slice(-2000));
  return { kind: 'revocation', pulls: numbersIn(named?.[1]) };
}

/** `PRs 41, 42 and 43`. */
export function namePulls(pulls: readonly number[]): string {
  return pulls.length === 1 ? `PR ${pulls[0]}` : `PRs ${pulls.slice(0, -1).join(', ')} and ${pulls.at(-1)}`;
}

export const utcSeconds = (ms: number): string => toIso(ms).replace(/\.\d+Z$/, 'Z');

export function grantSentence(config: Config, { team, steps, pulls, until }: Mandate & { kind: 'grant' }): string {
  return `${config.teams[team]} may ${steps.join(' and ')} ${namePulls(pulls)} until ${utcSeconds(until)}`;
}
