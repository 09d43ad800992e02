// A row is `{measure, unit, ours, against, theirs, reach}`, where `reach` is the largest ratio aimed for.
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, totalmem } from 'node:os';

const PAGE = new URL('./README.md', import.meta.url);
const FIGURES = /(?<=<!-- figures -->\n).*(?=<!-- \/figures -->)/s;

export const HEAD =
  '| Measure | swarmtop | Against | Ratio | Aim | Reached | `--only` |\n|---|--:|---|--:|--:|---|---|';

export const figure = (value) =>
  value.toLocaleString('en-US', { maximumFractionDigits: [20, 2].filter((least) => value < least).length });

export function lineOf(name, { measure, unit, ours, against, theirs, reach }) {
  const ratio = ours === 0 ? 0 : ours / theirs;
  const verdict = reach === undefined ? ['', ''] : [`${reach}x`, ratio <= reach ? 'yes' : '**no**'];
  const cells = [
    measure,
    `${figure(ours)} ${unit}`,
    `${against}: ${figure(theirs)} ${unit}`,
    `${ratio.toFixed(2)}x`,
    ...verdict,
    name,
  ];
  return `| ${cells.join(' | ')} |`;
}

export function conditions(peers, { repeats, idle, soak }) {
  const machine = `${cpus().length} cores of ${cpus()[0].model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GB`;
  const programs = [`Node ${process.versions.node}`, ...Object.values(peers).map(({ label }) => label)];
  return `Measured on ${machine}, at a load average of ${loadavg()[2].toFixed(1)},\nwith ${programs.join(', ')} and \`--repeats ${repeats} --idle ${idle} --soak ${soak}\`.`;
}

/**
 * `measured` has the new lines of each measure that was run, and they replace all of its old ones. The table follows
 * `names`, so the rows of a measure that is not among them are dropped.
 */
export function publish(names, measured, measuredOn) {
  const page = readFileSync(PAGE, 'utf8');
  const [table, sentence] = FIGURES.exec(page)[0].trim().split('\n\n');
  const kept = (name) => table.split('\n').filter((line) => line.endsWith(` | ${name} |`));
  const lines = names.flatMap((name) => measured[name] ?? kept(name));
  const figures = `${[HEAD, ...lines].join('\n')}\n\n${measuredOn ?? sentence}\n`;
  writeFileSync(
    PAGE,
    page.replace(FIGURES, () => figures),
  );
}
