/** The board is committed and read by every role, so nothing that looks like a credential goes on it. */
const SHAPES: readonly (readonly [string, RegExp])[] = [
  ['a private key', /-----BEGIN [A-Z ]{0,30}PRIVATE KEY/],
  ['an API key', /\b(?:sk-(?=[\w-]{0,80}[\dA-Z])[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|AIza[\w-]{30,})/],
  ['an AWS key', /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/],
  ['an access token', /\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[abeprs]-[\w-]{10,})/],
  ['an access token', /\b(?:npm|hf)_[A-Za-z\d]{30,}/],
  ['a signed token', /\beyJ[\w-]{8,2000}\.[\w-]{8,4000}\.[\w-]{8}/],
  ['an access token', /\b(?:Bearer|Authorization: ?Basic) (?=[\w.+/=-]{0,80}[\d=])[\w.+/=-]{16}/i],
  ['a password in an address', /:\/\/[^\s/:@]{0,80}:(?![$<{*])[^\s/@]{3,200}@/],
];

const VALUE = /["']?([!#-&(-+\--:<-~]{4,200})/.source;
const LINK = /["']?\s{0,3}(=|[:：]|是|\sis\s)\s{0,3}/.source;
const NAMES = /pass(?:word|wd|phrase)|密码|口令|secret|token|(?:api|access|secret|private)[ _-]?key|密钥|令牌/.source;

/** Each gives the label, what links it to the value, and the value. */
const LABELLED = [
  new RegExp(`(${NAMES}|(?<![a-z])(?:pass|pwd?|key))${LINK}${VALUE}`, 'gi'),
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
  const shape = SHAPES.find(([, pattern]) => pattern.test(text));
  if (shape) return shape[0];
  const matches = LABELLED.flatMap((pattern) => [...text.matchAll(pattern)]);
  return matches.some(([, label = '', link = '', value = '']) => isSecret(label, link, value))
    ? 'a password, key or token'
    : null;
}
