// Bundles src/ into one script for bin/swarmtop.js, so that V8 can cache its bytecode. A module behind a dynamic
// import is still evaluated only when that import runs.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { plugins } from './bundle-plugins.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

const { metafile, outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/main.js',
  write: false,
  sourcemap: 'external',
  sourcesContent: false,
  bundle: true,
  minify: !process.env.SWARMTOP_DEBUG_BUILD,
  // A crash prints the line that it happened on.
  lineLimit: 500,
  // The only format that allows the top-level awaits in Ink and Yoga. No import or export is left in the output.
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // jsonc-parser's `main` is a UMD file whose requires no bundler can follow.
  mainFields: ['module', 'main'],
  define: { 'process.env.NODE_ENV': '"production"', 'import.meta.url': '"file:///"' },
  banner: { js: '(async function(require){"use strict";' },
  footer: { js: '})' },
  // What is left to import at run time is Node's own, and a script has no loader for it.
  supported: { 'dynamic-import': false },
  legalComments: 'none',
  plugins,
  metafile: true,
  logLevel: 'warning',
});

const source = outputFiles.find(({ path }) => path.endsWith('.js')).text;
// Parsing it fails the build if anything that only a module may hold is left.
new Script(source, { filename: 'dist/main.js' });
if (/\P{ASCII}/u.test(source)) throw new Error('bin/swarmtop.js reads the bundle as ASCII, and it is not.');

rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
for (const { path, contents } of outputFiles) writeFileSync(path, contents);

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => path.match(/^[^:]*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
);
const notices = [...packages].sort().map((path) => {
  const folder = join(root, path);
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`;
});
writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.txt'), notices.join('\n\n----\n\n'));
