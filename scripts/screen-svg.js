// Draws what an xterm.js terminal shows as an SVG, each character at its own column.
const CELL = { width: 9, height: 19 };
const MARGIN = 12;
const SIXTEEN =
  '000000 cd3131 0dbc79 c9a400 2472c8 bc3fbc 11a8cd e5e5e5 767676 f14c4c 23d18b f5f543 3b8eea d670d6 29b8db ffffff'.split(
    ' ',
  );
/** Box lines are drawn as paths, so that they join whatever the viewer's font. */
const STROKES = {
  '─': 'M0 9.5h9',
  '│': 'M4.5 0v19',
  '╭': 'M9 9.5q-4.5 0-4.5 5v5',
  '╮': 'M0 9.5q4.5 0 4.5 5v5',
  '╰': 'M9 9.5q-4.5 0-4.5-5v-5',
  '╯': 'M0 9.5q4.5 0 4.5-5v-5',
};

function paletteColour(index) {
  if (index < 16) return `#${SIXTEEN[index]}`;
  const cube = [36, 6, 1]
    .map((unit) => Math.floor((index - 16) / unit) % 6)
    .map((step) => (step === 0 ? 0 : 55 + 40 * step));
  const channels = index < 232 ? cube : new Array(3).fill(8 + 10 * (index - 232));
  return `#${channels.map((value) => value.toString(16).padStart(2, '0')).join('')}`;
}

function colourOf(isDefault, isRgb, value, otherwise) {
  if (isDefault) return otherwise;
  return isRgb ? `#${value.toString(16).padStart(6, '0')}` : paletteColour(value);
}

/** Every cell of the screen, with its place in the picture and its colours. */
function* cellsOf(terminal, paper, ink) {
  for (let row = 0; row < terminal.rows; row++) {
    const line = terminal.buffer.active.getLine(terminal.buffer.active.baseY + row);
    for (let column = 0; column < terminal.cols; column++) {
      const cell = line.getCell(column);
      const colours = [
        colourOf(cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor(), ink),
        colourOf(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor(), paper),
      ];
      const [fore, back] = cell.isInverse() ? colours.reverse() : colours;
      const [x, y] = [MARGIN + column * CELL.width, MARGIN + row * CELL.height];
      yield { x, y, fore, back, char: cell.getChars().trim(), isBold: cell.isBold() };
    }
  }
}

export function screenSvg(terminal, light = false) {
  const [paper, ink] = light ? ['#ffffff', '#1f2328'] : ['#16181d', '#d8dee9'];
  const backs = [];
  const paths = new Map();
  const texts = new Map();
  const append = (groups, key, markup) => groups.set(key, (groups.get(key) ?? '') + markup);
  for (const { x, y, fore, back, char, isBold } of cellsOf(terminal, paper, ink)) {
    if (back !== paper) backs.push(`<path d="M${x} ${y}h9.5v19h-9.5z" fill="${back}"/>`);
    if (STROKES[char]) {
      append(
        paths,
        fore,
        STROKES[char].replace(/M([\d.]+) ([\d.]+)/, (_, dx, dy) => `M${x + Number(dx)} ${y + Number(dy)}`),
      );
    } else if (char) {
      const escaped = char.replace(/[&<>]/, (special) => `&#${special.charCodeAt(0)};`);
      append(
        texts,
        `fill="${fore}"${isBold ? ' font-weight="bold"' : ''}`,
        `<text x="${x}" y="${y + 14}">${escaped}</text>`,
      );
    }
  }
  const [width, height] = [terminal.cols * CELL.width + 2 * MARGIN, terminal.rows * CELL.height + 2 * MARGIN];
  const font = 'font-family="\'DejaVu Sans Mono\',Menlo,Consolas,monospace" font-size="15"';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" ${font}>`,
    `<rect width="100%" height="100%" rx="8" fill="${paper}"/>${backs.join('')}`,
    ...[...paths].map(([colour, path]) => `<path d="${path}" stroke="${colour}" fill="none"/>`),
    ...[...texts].map(([style, text]) => `<g ${style}>${text}</g>`),
    '</svg>\n',
  ].join('\n');
}
