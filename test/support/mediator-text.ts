import fc from 'fast-check';

const PIECES = [
  ...'\n\r\t "\'\\#:|,[]{}->`*@~0a文\u2028\u0085\u001b',
  ...['---', '\n---\n', 'status: done', '\nowner: x', '$&', '$1', '✅', 'ready: ', ' by=user', 'accept', 'null', ' # '],
];

/** Text that is rich in what means something to front matter, the index or the log. */
export const anyText = fc.oneof(
  fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join('')),
  fc.string({ unit: 'binary' }),
);
