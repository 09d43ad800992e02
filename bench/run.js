// Measures swarmtop beside its peers and prints a Markdown table. bench/README.md has the method.

import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { agents, transcript } from './measures/agents.js';
import { change } from './measures/changes.js';
import { chain, list, status } from './measures/commands.js';
import { growth } from './measures/growth.js';
import { held, keys } from './measures/keys.js';
import { abort, batch, dense, pond } from './measures/large-changes.js';
import { logs } from './measures/logs.js';
import { idle, memory } from './measures/resources.js';
import { run } from './measures/run.js';
import { diff, text } from './measures/screen.js';
import { soak } from './measures/soak.js';
import { start } from './measures/start.js';
import { launch, overlap } from './measures/steering.js';
import { waiters } from './measures/waiters.js';
import { conditions, HEAD, lineOf, publish } from './report.js';
import { Stage } from './stage.js';

const MEASURES = {
  start,
  list,
  status,
  keys,
  change,
  memory,
  idle,
  logs,
  chain,
  held,
  batch,
  dense,
  abort,
  pond,
  waiters,
  growth,
  text,
  diff,
  agents,
  transcript,
  launch,
  overlap,
  run,
  soak,
};
const USAGE = `Usage: npm run bench -- [options]
  --only A,B       of ${Object.keys(MEASURES).join(', ')}
  --sizes N,M      numbers of tasks (default 1000,10000)
  --repeats N      rounds for each median; quick trials get more (default 7)
  --idle SECONDS   how long to leave the programs alone (default 300)
  --soak SECONDS   how long the storm of writes lasts at each size (default 300)
  --write          replace all the rows of these measures in the table of bench/README.md`;

function readOptions() {
  const text = (value) => ({ type: 'string', default: value });
  const { values } = parseArgs({
    options: {
      only: text(Object.keys(MEASURES).join()),
      sizes: text('1000,10000'),
      repeats: text('7'),
      idle: text('300'),
      soak: text('300'),
      write: { type: 'boolean' },
      help: { type: 'boolean' },
    },
  });
  const count = (name, least, value = values[name]) => {
    if (/^\d+$/.test(value) && Number(value) >= least) return Number(value);
    throw new Error(`--${name} takes a whole number from ${least}; not "${value}".`);
  };
  const only = values.only.split(',');
  const unknown = only.find((name) => !Object.hasOwn(MEASURES, name));
  if (unknown !== undefined) throw new Error(`There is no measure "${unknown}".`);
  const sizes = values.sizes.split(',').map((size) => count('sizes', 1000, size));
  return { ...values, only, sizes, repeats: count('repeats', 1), idle: count('idle', 1), soak: count('soak', 5) };
}

let options;
try {
  options = readOptions();
  if (process.platform !== 'linux') throw new Error('The benchmark reads /proc, so it needs Linux.');
} catch (error) {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exit(2);
}
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}

execFileSync(process.execPath, [fileURLToPath(new URL('../scripts/build.js', import.meta.url))], { stdio: 'inherit' });
const stage = new Stage();
// Each measure that starts a tmux server adds a listener that stops it.
process.setMaxListeners(50);
process.on('exit', () => stage.remove());
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));

const measured = {};
console.log(HEAD);
for (const name of options.only) {
  measured[name] = [];
  for await (const row of MEASURES[name](stage, options)) {
    measured[name].push(lineOf(name, row));
    console.log(measured[name].at(-1));
  }
}
const measuredOn = conditions(stage.peers, options);
console.log(`\n${measuredOn}`);
// A run of some rows has not used every peer, so only a whole run replaces the sentence that names them.
const names = Object.keys(MEASURES);
if (options.write) publish(names, measured, options.only.length === names.length ? measuredOn : undefined);
