// What the bundle leaves out, or loads only when it is needed.
import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { boundInkCaches } from './bound-ink-caches.js';

/** Ink's developer tools need a package that is not installed, so the bundle cannot be built with them. */
export const withoutDevtools = {
  name: 'without-devtools',
  setup(bundler) {
    bundler.onLoad({ filter: /ink[\\/]build[\\/]devtools\.js$/ }, () => ({ contents: '' }));
  },
};

/** An `import` of one of Node's modules cannot stand in a script, whose bytecode V8 can cache. So it becomes a `require`. */
const builtInsOnDemand = {
  name: 'built-ins-on-demand',
  setup(bundler) {
    bundler.onResolve({ filter: /^[a-z]/ }, ({ path, kind }) =>
      isBuiltin(path) && kind === 'import-statement' ? { path: path.replace(/^node:/, ''), namespace: 'node' } : null,
    );
    bundler.onLoad({ filter: /./, namespace: 'node' }, ({ path }) => {
      const exported = ([name, value]) =>
        // Modules that every command loads import it for their writes, so it waits for the first call.
        path === 'crypto' && typeof value.value === 'function' && /^[a-z]/.test(name)
          ? `export const ${name} = (...args) => __load().${name}(...args);`
          : `export const ${name} = /* @__PURE__ */ __pick('${name}');`;
      const properties = Object.entries(Object.getOwnPropertyDescriptors(process.getBuiltinModule(`node:${path}`)));
      const lines = [
        `const __load = () => require('node:${path}'), __pick = (name) => __load()[name];`,
        'export default /* @__PURE__ */ __load();',
        ...properties.filter(([, { enumerable }]) => enumerable).map(exported),
      ];
      return { contents: lines.join('\n') };
    });
  },
};

/**
 * Yoga decodes its inline WebAssembly with `fetch` if it sees one, and that loads Node's whole HTTP client. Without this
 * patch a small swarm's first frame took 235 ms of processor time against 150 ms, as the median of five runs.
 */
const yogaWithoutFetch = {
  name: 'yoga-without-fetch',
  setup(bundler) {
    bundler.onLoad({ filter: /yoga-wasm-base64-esm\.js$/ }, ({ path }) => ({
      contents: `const fetch = undefined;\n${readFileSync(path, 'utf8')}`,
    }));
  },
};

/** Characters that string-width counts as one column each, alone or in a row: Latin, punctuation, arrows, lines. */
export const ONE_COLUMN = /^[ -~\u00a1-\u00ac\u00ae-\u02ff\u2010-\u2027\u2190-\u21ff\u2500-\u25fc\u2713\u2717]*$/;

/**
 * string-width compiles a pattern of every emoji as it loads, so a screen that has none never loads it. Without this
 * patch the same first frame took 258 ms.
 */
const stringWidthOnDemand = {
  name: 'string-width-on-demand',
  setup(bundler) {
    bundler.onResolve({ filter: /^string-width$/ }, async ({ path, kind, resolveDir }) => {
      if (kind !== 'import-statement') return null;
      return { path: (await bundler.resolve(path, { kind: 'require-call', resolveDir })).path, namespace: 'width' };
    });
    bundler.onLoad({ filter: /./, namespace: 'width' }, ({ path }) => ({
      resolveDir: dirname(path),
      contents: String.raw`export default function stringWidth(text, options) {
        const bare = !options && typeof text === 'string' && text.replace(/\x1b\[[\d;]*m/g, '');
        return bare !== false && ${ONE_COLUMN}.test(bare) ? bare.length : require('./index.js').default(text, options);
      }`,
    }));
  },
};

/**
 * esbuild escapes what is not ASCII, except in patterns. One such character makes V8 keep the whole bundle at two bytes
 * a character, so they are escaped in the source, where an escape means the same and no line moves. That saves
 * about a tenth of the status line's processor time.
 */
const asciiOnly = {
  name: 'ascii-only',
  setup(bundler) {
    const escaped = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
    bundler.onLoad({ filter: /\.(ts|m?js)$/, namespace: 'file' }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(/[\u0080-\uffff]/g, escaped),
      loader: path.endsWith('.ts') ? 'ts' : 'js',
    }));
  },
};

export const plugins = [
  withoutDevtools,
  builtInsOnDemand,
  yogaWithoutFetch,
  stringWidthOnDemand,
  boundInkCaches,
  asciiOnly,
];
