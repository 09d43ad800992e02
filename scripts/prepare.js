// Builds after `npm ci`, before `npm pack`, and when npm installs from a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';

// A global install from git runs this script without having installed the build tools beside it.
if (!existsSync('node_modules/esbuild')) {
  const flags = ['--global=false', '--prefix=.', '--include=dev', '--ignore-scripts'];
  execFileSync('npm', ['ci', ...flags], { stdio: ['ignore', 2, 2] });
}
await import('./build.js');

// Such an install also links the package's place to its temporary clone, and would then unpack into that and delete it.
const { npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
const place = prefix && name ? join(prefix, 'lib/node_modules', name) : '';
const isLinkHere = existsSync(place) && lstatSync(place).isSymbolicLink() && realpathSync(place) === process.cwd();
if (isLinkHere && basename(process.cwd()).startsWith('git-clone')) {
  rmSync(place);
  mkdirSync(place);
}
