// Builds after `npm ci`, before `npm pack`, and when npm installs from a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// A global install from git runs this script without having installed the build tools beside it.
if (!existsSync('node_modules/esbuild')) {
  const flags = ['--global=false', '--prefix=.', '--include=dev', '--ignore-scripts'];
  execFileSync('npm', ['ci', ...flags], { stdio: ['ignore', 2, 2] });
}
await import('./build.js');
