// Imports values from src/ in a script: Node 20 runs no TypeScript.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { withoutDevtools } from './bundle-plugins.js';

/** `contents` is a module of `export ... from` lines, with paths from the project's root. */
export async function importSource(contents) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: fileURLToPath(new URL('..', import.meta.url)) },
    bundle: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    banner: {
      js: `import{createRequire as requireFrom}from'node:module';const require=requireFrom(${JSON.stringify(import.meta.url)});`,
    },
    plugins: [withoutDevtools],
    write: false,
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`);
}
