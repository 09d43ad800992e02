/** A lite-team board, as its own script writes it. Spread `boardFiles(...)` into `aScratch`. */
export const BOARD = 'docs/bbs/lite-team-bbs.md';

const entry = (values) =>
  Object.entries(values)
    .map(([key, value], index) => `${index === 0 ? '-' : ' '} ${key}: ${value}\n`)
    .join('');

/** The `number`th message of 1 December 2026. */
export const aMessage = (number, values = {}) => ({
  id: `m-20261201-${String(number).padStart(2, '0')}`,
  from: 'dev',
  to: 'test',
  type: 'handoff',
  summary: `Part ${number} is ready to check.`,
  ...values,
});

export const aQuestion = (number, values = {}) =>
  aMessage(number, { from: 'product', to: 'user', type: 'question', summary: 'Do refunds need approval?', ...values });

export const someMessages = (count) => Array.from({ length: count }, (_, index) => aMessage(index + 1));

/** `history` is a list of `{date, summary}`. */
export const boardText = (messages = [], history = []) =>
  `# BBS\n\n<message>\n${messages.map(entry).join('')}</message>\n\n<history>\n${history.map(entry).join('')}</history>\n`;

export const boardFiles = (messages = [], history = []) => ({ [BOARD]: boardText(messages, history) });
