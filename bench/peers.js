// The programs that swarmtop is compared with. They go in .cache/, outside the package's dependencies.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const FOLDER = fileURLToPath(new URL('../.cache/peers', import.meta.url));
const BACKLOG_VERSION = '1.52.0';
const TO_STDERR = { stdio: ['ignore', 2, 2] };

export function installBacklog() {
  const home = join(FOLDER, 'node_modules/backlog.md');
  const manifest = join(home, 'package.json');
  if (!existsSync(manifest) || JSON.parse(readFileSync(manifest, 'utf8')).version !== BACKLOG_VERSION) {
    mkdirSync(FOLDER, { recursive: true });
    writeFileSync(join(FOLDER, 'package.json'), '{"private":true}\n');
    const args = ['install', '--prefix', FOLDER, '--ignore-scripts', '--no-audit', `backlog.md@${BACKLOG_VERSION}`];
    execFileSync('npm', args, TO_STDERR);
  }
  return { command: [process.execPath, join(home, 'cli.js')], label: `Backlog.md ${BACKLOG_VERSION}` };
}

export function installLazygit() {
  const given = process.env.SWARMTOP_BENCH_LAZYGIT;
  if (given && !existsSync(given)) throw new Error(`SWARMTOP_BENCH_LAZYGIT names ${given}, which does not exist.`);
  const prefix = join(FOLDER, 'lazygit');
  const own = join(prefix, 'bin/lazygit');
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'lazygit'));
  const found = given || [...onPath, own].find((path) => existsSync(path));
  if (
    !found &&
    spawnSync('micromamba', ['create', '-y', '-p', prefix, '-c', 'conda-forge', 'lazygit'], TO_STDERR).status !== 0
  ) {
    throw new Error('lazygit is needed: put it or micromamba on the PATH, or name it in SWARMTOP_BENCH_LAZYGIT.');
  }
  const path = resolve(found ?? own);
  const [, version] = /, version=([^,]+)/.exec(execFileSync(path, ['--version'], { encoding: 'utf8' })) ?? [];
  return { command: [path], label: `lazygit ${version}` };
}
