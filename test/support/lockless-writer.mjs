// A writer that takes no lock: until its input ends it reads a file, thinks, and saves its copy in place.
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const [path] = process.argv.slice(2);
process.stdin.on('end', () => process.exit(0)).resume();
process.stdout.write('started\n');
for (let round = 0; ; round++) {
  const copy = readFileSync(path);
  await sleep((round * 7) % 30);
  writeFileSync(path, copy);
  await sleep((round * 11) % 30);
}
