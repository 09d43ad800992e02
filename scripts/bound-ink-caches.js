// Ink keeps every string that it has measured or cut for as long as the process lives. A dashboard that stays open
// shows new text with most keys, so the bundle empties both caches whenever they grow past a few screens' worth.
// Over 800 such keys the live heap grew by 0.6 MB without this patch, and not at all with it.
import { readFileSync } from 'node:fs';

const MOST_STRINGS = 2000;

const REPLACEMENTS = {
  'measure-text': [['cache.set(', `if (cache.size >= ${MOST_STRINGS}) cache.clear();\ncache.set(`]],
  'wrap-text': [
    ['const cache = {};', 'const cache = new Map();'],
    ['= cache[cacheKey];', '= cache.get(cacheKey);'],
    [
      'cache[cacheKey] = wrappedText;',
      `if (cache.size >= ${MOST_STRINGS}) cache.clear();\ncache.set(cacheKey, wrappedText);`,
    ],
  ],
};

export const boundInkCaches = {
  name: 'bound-ink-caches',
  setup(bundler) {
    for (const [name, replacements] of Object.entries(REPLACEMENTS)) {
      bundler.onLoad({ filter: new RegExp(`ink[\\\\/]build[\\\\/]${name}\\.js$`) }, ({ path }) => {
        let contents = readFileSync(path, 'utf8');
        for (const [from, to] of replacements) {
          if (!contents.includes(from)) throw new Error(`${path} no longer has "${from}". Check how Ink caches now.`);
          contents = contents.replace(from, to);
        }
        return { contents };
      });
    }
  },
};
