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

const LABELLED =
  /(pass(?:word|wd|phrase)|密码|口令|secret|token|(?:api|access|secret|private)[ _-]?key|密钥|令牌)["']?\s{0,3}(=|[:：]|是|\sis\s)\s{0,3}["']?([!#-&(-+\--:<-~]{4,200})/gi;

/** `$TOKEN`, `<your key>`, `****` and `process.env.KEY` say where a secret is, not what it is. */
const PLACEHOLDER =
  /^(?:[$<{%[(*=]|x{4}|\.{3}|(?:process\.env|os\.environ|env)\b|(?:null|none|true|false|undefined)$)/i;

function isValue(label: string, link: string, written: string): boolean {
  const value = written.replace(/[.!?)]+$/, '');
  if (PLACEHOLDER.test(written)) return false;
  const isPassword = /^(pass|密码|口令)/i.test(label);
  if (link === '=') return isPassword || value.length >= 8;
  // After a colon or "is", a plain word is prose: "the token is expired".
  const isOpaque = /\d/.test(value) || /[a-z][A-Z].*[a-z][A-Z]|\w[!@#$%^&*]\w/.test(value) || /^\w{20,}$/.test(value);
  return isOpaque && value.length >= (isPassword ? 6 : 8);
}

/** What the text seems to hold, in words that do not repeat it. */
export function secretIn(text: string): string | null {
  const shape = SHAPES.find(([, pattern]) => pattern.test(text));
  if (shape) return shape[0];
  const matches = [...text.matchAll(LABELLED)];
  return matches.some(([, label = '', link = '', value = '']) => isValue(label, link, value))
    ? 'a password, key or token'
    : null;
}
