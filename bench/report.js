// A row is `{measure, unit, ours, against, theirs, reach}`, where `reach` is the largest ratio aimed for.
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, totalmem } from 'node:os';

const PAGE = new URL('../docs/performance.md', import.meta.url);
const FIGURES = /(?<=<!-- figures -->\n).*(?=<!-- \/figures -->)/s;

export const HEAD = '| Measure | swarmtop | Against | Ratio | Aim | Reached |\n|---|--:|---|--:|--:|---|';

export const figure = (value) =>
  value.toLocaleString('en-US', { maximumFractionDigits: [20, 2].filter((least) => value < least).length });

export function lineOf({ measure, unit, ours, against, theirs, reach }) {
  const ratio = ours === 0 ? 0 : ours / theirs;
  const verdict = reach === undefined ? ['', ''] : [`${reach}x`, ratio <= reach ? 'yes' : '**no**'];
  const cells = [
    measure,
    `${figure(ours)} ${unit}`,
    `${against}: ${figure(theirs)} ${unit}`,
    `${ratio.toFixed(2)}x`,
    ...verdict,
  ];
  return `| ${cells.join(' | ')} |`;
}

export function conditions(peers, { repeats, idle, soak }) {
  const machine = `${cpus().length} cores of ${cpus()[0].model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GB`;
  const programs = [`Node ${process.versions.node}`, ...Object.values(peers).map(({ label }) => label)];
  return `Measured on ${machine}, at a load average of ${loadavg()[2].toFixed(1)},\nwith ${programs.join(', ')} and \`--repeats ${repeats} --idle ${idle} --soak ${soak}\`.`;
}

/** Each line takes the place of the row with the same measure, or is added at the end. */
export function publish(lines, measuredOn) {
  const page = readFileSync(PAGE, 'utf8');
  const [table, sentence] = FIGURES.exec(page)[0].trim().split('\n\n');
  const rows = [...(measuredOn ? [] : table.split('\n').slice(2)), ...lines];
  const byMeasure = new Map(rows.map((line) => [line.split(' | ')[0], line]));
  const figures = `${[HEAD, ...byMeasure.values()].join('\n')}\n\n${measuredOn ?? sentence}\n`;
  writeFileSync(
    PAGE,
    page.replace(FIGURES, () => figures),
  );
}
