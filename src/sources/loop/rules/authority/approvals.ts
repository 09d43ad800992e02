/**
 * Reads plain approval, in English and Chinese. The text is cut into known phrases, and the whole sequence must have
 * one of a few shapes. One unknown word may be a condition or a refusal, so it makes the text no approval. That is why
 * no list of words for "no" is needed.
 */
import { parseTime } from '../../../../model/time.ts';
import { type Config, TEAM_KEYS, type TeamKey } from '../../config.ts';
import type { Decision, ReleaseStep } from './decisions.ts';

export type Approval =
  | Decision
  /** Such as "LGTM, thanks", or "merge it" where it is not clear what "it" is. It allows nothing and stops nothing. */
  | { kind: 'assent' };

/** Each kind of phrase has a letter, so that the shape of a sentence can be a regular expression over letters. */
const LETTERS = {
  team: 'T',
  until: 'U',
  train: 'R',
  pullNoun: 'P',
  number: 'N',
  pronoun: 'I',
  merge: 'M',
  deploy: 'D',
  and: 'A',
  permission: 'L',
  yes: 'Y',
  praise: 'G',
  softener: 'S',
  /** The Chinese particle that means "now" after a permission, and the past tense without one. */
  le: 'E',
  comma: ',',
  stop: ';',
} as const;
type PhraseKind = keyof typeof LETTERS;

interface Phrase {
  kind: PhraseKind;
  /** The number, time, train name or team key in it. */
  value: string;
}

const TIME = String.raw`(\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|UTC|[+-]\d\d:\d\d))`;
const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** A Latin word must end where the phrase ends, so that "not" is never read as the start of something else. */
const phrase = (pattern: string) => new RegExp(`(?:${pattern})(?:(?<![a-z0-9])|(?![a-z0-9'’]))`, 'iuy');

/** The first that matches is taken, so longer phrases come before the words that they start with. */
const PHRASES: [PhraseKind, RegExp][] = [
  ['until', phrase(`(?:until|till|有效期至|有效期到|直到|截至|截止到|截止至) ?${TIME}(?: ?为止)?`)],
  ['train', phrase(String.raw`(?:in )?(?:the )?(?:train |列车 ?|(?=train-))(\w(?:[\w.-]*\w)?)`)],
  ['pronoun', phrase('this (?:pr|pull request|one)|(?:the|that) (?:pr|pull request)(?! ?#?\\d)|这个 ?pr|此 ?pr')],
  [
    'pullNoun',
    /(?:(?:the|these|following|reviewed|approved|documentation|docs|fix|(?:bug|hot)[ -]?fix) |(?:已审[查核]|已批准)的? ?|(?:以下|这些|文档|修复) ?)*(?:prs?|pull requests?|拉取请求)(?![a-z])/iy,
  ],
  ['number', phrase(String.raw`#?(\d{1,9})`)],
  [
    'permission',
    phrase(
      '(?:(?:is|are) )?(?:ok|okay|good|fine|ready|clear|cleared|approved) (?:to|for)(?! (?:go|me)\\b)|go ahead and|' +
        "feel free to|you (?:can|may)|let['’]s|can|may|可以|允许|请",
    ),
  ],
  [
    'praise',
    phrase(
      '(?:(?:this|it|that|all) )?looks? (?:good|great|fine)(?: to me)?|(?:nice|good|great) (?:work|job)|well done|' +
        'all good|sounds good|看过了|审[核查]通过|已审[核查](?!的)|reviewed|nice|great|good|perfect|excellent|看起来不错|不错|很好|辛苦了|\\+1',
    ),
  ],
  [
    'yes',
    phrase(
      '(?:(?:is|are) )?(?:approved|good to go)|(?:i )?approve|go ahead|go for it|yes|yep|yeah|okay|ok|sure|lgtm|' +
        'fine|好的|好|行|是的|同意|批准|没问题|通过',
    ),
  ],
  [
    'softener',
    phrase('please|now|(?:thanks|thank you)(?: all| everyone)?|谢谢|现在|吧|[👍🎉✅🚀][\\u{1F3FB}-\\u{1F3FF}\\uFE0F]?'),
  ],
  ['merge', phrase('merge away|merge approved$|merge|be merged|land|ship|合并|合併|合入|合(?=[了吧])')],
  ['deploy', phrase('deploy|be deployed|部署|上线')],
  ['pronoun', phrase('it|this|them|both|它|这个')],
  ['and', phrase('and then|and|then|&|并且|然后|和|与|及|并|、')],
  ['le', phrase('了')],
  ['comma', phrase(',')],
  ['stop', phrase('[.!;。]|[-–—](?= )|—')],
];

function phrasesOfConfig({ teams, branch }: Config): [PhraseKind, RegExp, string?][] {
  const names = (key: TeamKey) =>
    `\\[?${escaped(teams[key].normalize('NFKC'))}\\]?:?|team[ :_-]${key}:?|团队 ?${key}|${key} ?团?队|^${key}(?= may )`;
  const longestFirst = TEAM_KEYS.toSorted((one, other) => teams[other].length - teams[one].length);
  return [
    ...longestFirst.map((key): [PhraseKind, RegExp, string] => ['team', phrase(names(key)), key]),
    ['softener', phrase(`(?:into|to|到) ?${escaped(branch)}`)],
  ];
}

/** `null` when the text has anything that is not a known phrase. */
function splitIntoPhrases(config: Config, text: string): Phrase[] | null {
  const known = [...phrasesOfConfig(config), ...PHRASES];
  const phrases: Phrase[] = [];
  let at = 0;
  while (at < text.length) {
    const found = known.find(([, pattern]) => Object.assign(pattern, { lastIndex: at }).test(text));
    if (!found) return null;
    const [kind, pattern, value] = found;
    const [whole = '', captured = ''] = Object.assign(pattern, { lastIndex: at }).exec(text) ?? [];
    phrases.push({ kind, value: value ?? captured });
    at += whole.length + Number(text[at + whole.length] === ' ');
  }
  return phrases;
}

const shape = (pattern: string) => new RegExp(`^(?:[YGSL]*[,;])*[YS]*(?:T,?)?${pattern}S*(?:,?U)?(?:[,;][YGS]*)*$`);
const STEPS = '(?:MAD|M|D)';
const PULLS = 'P?N(?:,?A?P?N)*';
/** "Yes, go ahead and merge #41 and deploy it". Praise needs a clause of its own: "nice merge" orders nothing. */
const VERB_FIRST = shape(`[YLS]*${STEPS}(?:${PULLS}R?|R|I)?S*(?:,?AD)?I?E?`);
/** "#41 looks good, merge it", "#41 can be merged". */
const OBJECT_FIRST = shape(`Y*(?:${PULLS}|I)(?:[YG]*[,;])*[YLS]*${STEPS}I?E?`);
const ONLY_ASSENT = /^(?=.*[YGSL])[YGSLI,;]+$/;
const LONGEST_APPROVAL = 2000;

const RELEASE =
  /^(?:(?:approved|yes|ok|please)[,.:;]? )*(?:deploy |部署 ?)(?:(\S+) (?:@|at) )?([0-9a-f]{7,64})( without a certificate(?:: (.+))?)?[.!。]?$/i;

function readRelease(config: Config, text: string): Decision | null {
  const [, branch = config.branch, commit, waiver, reason = ''] = RELEASE.exec(text) ?? [];
  if (!commit || branch !== config.branch) return null;
  return { kind: 'release', commit: commit.toLowerCase(), exception: waiver ? reason : null };
}

/** `text` is one line without its `Owner:`. `here` is the pull request that it was written on, if any. */
export function readApproval(config: Config, text: string, here: number | null): Approval | null {
  const release = readRelease(config, text);
  if (release) return release;
  const phrases = text.length <= LONGEST_APPROVAL && splitIntoPhrases(config, text);
  if (!phrases) return null;
  const letters = phrases.map(({ kind }) => LETTERS[kind]).join('');
  if (ONLY_ASSENT.test(letters)) return { kind: 'assent' };
  if (letters.includes(LETTERS.le) && !letters.includes(LETTERS.permission)) return null;
  const numbers = phrases.flatMap(({ kind, value }) => (kind === 'number' ? Number(value) : []));
  // On another pull request, "#41 looks good, merge this" may mean either of the two.
  const isAboutHere = here === null || numbers.length === 0 || numbers.includes(here);
  const isWhole = VERB_FIRST.test(letters) || (isAboutHere && OBJECT_FIRST.test(letters));
  return isWhole ? decisionOf(phrases, [...new Set(numbers)], here) : null;
}

function decisionOf(phrases: readonly Phrase[], numbers: number[], here: number | null): Approval | null {
  const valueIn = (wanted: PhraseKind) => phrases.find(({ kind }) => kind === wanted)?.value;
  const steps = (['merge', 'deploy'] satisfies ReleaseStep[]).filter((step) => valueIn(step) !== undefined);
  const team = TEAM_KEYS.find((key) => key === valueIn('team')) ?? null;
  const train = valueIn('train') ?? null;
  const pulls = numbers.length === 0 && train === null && here !== null ? [here] : numbers;
  const end = valueIn('until');
  if (end === undefined) {
    return pulls.length > 0 || train ? { kind: 'order', team, steps, pulls, train } : { kind: 'assent' };
  }
  const until = parseTime(end);
  return team && until && pulls.length > 0 && !train ? { kind: 'grant', team, steps, pulls, until } : null;
}
