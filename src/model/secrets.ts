/**
 * Finds what looks like a credential. The BBS refuses such text. Whatever swarmtop stores for itself or sends out, such as
 * the journal or a desktop notice, has it masked. A request itself is never masked, since the owner decides on all of it.
 */
import { isRecord } from './json-value.ts';

export const MASK = '***';

/** Each matches the secret alone. One that an ellipsis has cut short is matched by its prefix. */
const SHAPES: readonly (readonly [string, RegExp])[] = [
  ['a private key', /-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,50}-----|$)/gs],
  ['an API key', /\b(?:sk-(?=[\w-]{0,80}[\dA-Z])[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|AIza[\w-]{30,})/g],
  ['an AWS key', /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g],
  ['an access token', /\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[abeprs]-[\w-]{10,})/g],
  ['an access token', /\b(?:npm|hf)_[A-Za-z\d]{30,}/g],
  [
    'an access token',
    /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|sk-|[sr]k_live_|AIza|AKIA|npm_|hf_|eyJ)[\w.-]{1,4000}(?=…)/g,
  ],
  ['a signed token', /\beyJ[\w-]{8,2000}\.[\w-]{8,4000}\.[\w-]{8,}/g],
  [
    'an access token',
    /(?<=\b(?:Bearer|Authorization: ?(?:Basic|token)) )(?:(?=[\w.+/=-]{0,80}[\d=])[\w.+/=-]{16,}|[\w.+/=-]+(?=…))/gi,
  ],
  [
    'a password in an address',
    /(?<=:\/\/[^\s/:@]{0,80}:)(?![$<{*])(?:[^\s/@]{3,200}(?=@)|(?!\d+…)[^\s/@]{1,200}(?=…))/g,
  ],
  ['a password', /(?<= (?:-u|--user) ["']?[^\s:]{1,80}:)(?<=\bcurl .{0,300})(?![$<{*])[^\s"']{3,}/g],
  // After other programs, `-p` is mostly a port or a path.
  ['a password', /(?<= -p["']?)(?<=\b(?:mysql|mariadb)[\w-]{0,10} [^\n;|&]{0,300})(?![$<{*])[^\s"';|&…]+/g],
  [
    'a password',
    /(?<= -p ["']?)(?<=\b(?:sshpass|(?:docker|podman) login(?: [^\n;|&]{1,300})?) -p ["']?)(?![$<{*])[^\s"';|&…]+/g,
  ],
  ['a password', /(?<= -a ["']?)(?<=\bredis-cli [^\n;|&]{0,300})(?![$<{*])[^\s"';|&…]+/g],
  ['a webhook', /(?<=hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)[\w/-]{16,}/g],
];

const VALUE = /["']?([!#-&(-+\--:<-~]{4,200})/.source;
const LINK = /["']?\s{0,3}(=|[:：]|是|\sis\s)\s{0,3}/.source;
const NAMES = /pass(?:word|wd|phrase)|密码|口令|secret|token|(?:api|access|secret|private)[ _-]?key|密钥|令牌/.source;
const NOT_THE_SECRET =
  'FILE|PATH|DIR|URL|URI|ENDPOINT|NAME|ID|TYPE|HEADER|TTL|LIMIT|LENGTH|MS|SECONDS|ENABLED|REQUIRED';

/** Each gives the label, what links it to the value, and the value. */
const LABELLED = [
  new RegExp(`(${NAMES}|(?<![a-z])(?:pass|pwd?|key))${LINK}${VALUE}`, 'gi'),
  // A variable's name may go on after the word, unless its end says that it holds something else.
  new RegExp(`(PASSWORD|SECRET|TOKEN|API_KEY)(?:_[A-Z\\d]{1,15}){1,3}(?<!_(?:${NOT_THE_SECRET}))(=)${VALUE}`, 'g'),
  new RegExp(`--(?:[a-z]{1,20}-)?(${NAMES}|pass|pwd)( )${VALUE}`, 'gi'),
];

/** `$TOKEN`, `<your key>`, `****` and `process.env.KEY` say where a secret is, not what it is. */
const PLACEHOLDER =
  /^(?:[$<{%[(*=]|--|x{4}|\.{3}|(?:process\.env|os\.environ|env)\b|(?:null|none|true|false|undefined)$)/i;

/** What a sentence about passwords goes on with. */
const ORDINARY = [
  // A path with an extension, a path of plain words, and a source file.
  /^[\w.@~*[\]-]*\/[\w.@*/[\]-]*\.[a-z]{1,5}(?::\d+){0,2}$/,
  /^[.~]{0,2}(?:[a-z][a-z_.-]*\d{0,2})?(?:\/[a-z.][a-z_.-]*\d{0,2})+\/?$/,
  /^[\w.-]+\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|md|json|ya?ml|toml|env|pem|txt|sh|sql)(?::\d+){0,2}$/,
  // `step-2`, a version, a count such as `118/120`, a day.
  /^(?:[A-Za-z][a-z]{0,11}[-#]\d{1,3}|v?\d{1,3}(?:\.\d{1,3}){1,3}|\d{1,5}\/\d{1,5}|\d{4}-\d\d-\d\d)$/,
  // How it is encoded, how long it lasts, and the variable that holds it.
  /^(?:base|sha|md|aes|rsa|utf|argon|hs|rs)-?\d{1,4}(?:-[a-z]+)?$|^\d{1,4}-[a-z]{3,12}$/i,
  /^[A-Z]{1,15}\d?(?:_[A-Z]{1,15}\d?)+$/,
];

/** Words joined as in the name of a test or a colour. People make passwords that way too. */
const COMPOUND = /^[a-z]\d?[a-z]{0,14}[-_][a-z]{2,15}(?:[-_](?:[a-z]{1,15}|v?\d{1,3}))*$/;

function isSecret(label: string, link: string, written: string): boolean {
  const value = written.replace(/[.!?)`]+$/, '').replace(/^`/, '');
  if (PLACEHOLDER.test(written) || /^[\w.]+\(\)/.test(written)) return false;
  const isPassword = /^(pass|pw|密码|口令)/i.test(label);
  const isShortLabel = /^(pass|pwd?|key)$/i.test(label);
  if (ORDINARY.some((form) => form.test(value)) && !(link === '=' && isPassword && !value.includes('/'))) return false;
  if (link !== '=' && (isShortLabel || !isPassword) && COMPOUND.test(value)) return false;
  if (isShortLabel) return isSecretAfterShortLabel(value, link, isPassword);
  if (link === '=') return isPassword || value.length >= 8;
  return isOpaque(value) && value.length >= (isPassword ? 6 : 8);
}

/** Tests "pass" and maps have a "key", so after such a word only the value can tell. */
function isSecretAfterShortLabel(value: string, link: string, isPassword: boolean): boolean {
  if (!isPassword) return /^(?=.*\d)(?=.*[a-z])[a-z\d+/=]{20,}$/i.test(value);
  if (/^[\d.]+[a-z%]{0,3}$/.test(value)) return false;
  return link === '=' ? value.length >= 6 : isOpaque(value) && value.length >= 8;
}

/** After a colon or "is", a plain word is prose, as in "the token is expired". */
const isOpaque = (value: string) => /\d|[a-z][A-Z].*[a-z][A-Z]|\w[!@#$%^&*]\w|^\w{20,}$/.test(value);

/** What the text seems to hold, in words that do not repeat it. */
export function secretIn(text: string): string | null {
  const shape = SHAPES.find(([, pattern]) => text.search(pattern) !== -1);
  if (shape) return shape[0];
  const matches = LABELLED.flatMap((pattern) => [...text.matchAll(pattern)]);
  return matches.some(([, label = '', link = '', value = '']) => isSecret(label, link, value))
    ? 'a password, key or token'
    : null;
}

/** Masks each of the values that are known to be secrets, such as a forge's token. */
export const maskKnownSecrets = (text: string, secrets: readonly string[]): string =>
  secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);

/** Masks what looks like a secret. Call it before the text is shortened, where there is a choice. */
export function maskSecrets(text: string): string {
  const masked = SHAPES.reduce((rest, [, pattern]) => rest.replace(pattern, MASK), text);
  return LABELLED.reduce(maskLabelled, masked);
}

function maskLabelled(text: string, pattern: RegExp): string {
  let masked = '';
  let done = 0;
  for (const { 0: whole, 1: label = '', 2: link = '', 3: value = '', index } of text.matchAll(pattern)) {
    const end = index + whole.length;
    const start = end - value.length;
    const isCut = text[end] === '…' && link === '=' && !PLACEHOLDER.test(value);
    if (start < done || !(isCut || isSecret(label, link, value))) continue;
    masked += text.slice(done, start) + MASK;
    // A value in quotes may hold spaces, and any value may be longer than the pattern reads.
    const rest = { '"': /[^"\n]*/y, "'": /[^'\n]*/y }[text[start - 1] ?? ''] ?? /[^\s"';,…]*/y;
    rest.lastIndex = end;
    done = end + (rest.exec(text)?.[0].length ?? 0);
  }
  return masked + text.slice(done);
}

/** A copy of a JSON value, with every text in it masked. */
export function maskSecretsIn<Value>(value: Value): Value {
  if (typeof value === 'string') return maskSecrets(value) as Value;
  if (Array.isArray(value)) return value.map(maskSecretsIn) as Value;
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, maskSecretsIn(inner)])) as Value;
}
