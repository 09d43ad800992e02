import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/scratch.ts';

const SRC = join(ROOT, 'src');

/** As docs/architecture.md draws it. */
const MAY_IMPORT = {
  model: [],
  files: ['model'],
  programs: ['model'],
  sources: ['model', 'files', 'programs'],
  swarm: ['model', 'files', 'programs', 'sources'],
  demo: ['model', 'programs'],
  ui: ['model', 'files', 'programs', 'swarm', 'sources/system.ts'],
  cli: ['model', 'files', 'programs', 'swarm', 'sources', 'ui', 'demo'],
};

const imports = readdirSync(SRC, { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) =>
    [...readFileSync(join(SRC, file), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, name]) => ({
      file,
      target: name.startsWith('.') ? join(dirname(file), name) : name,
      isOurs: /^\..*\.tsx?$/.test(name),
    })),
  );
const breaking = (isWrong) => imports.filter(isWrong).map(({ file, target }) => `${file} imports ${target}`);
const layerOf = (path) => path.split('/')[0];
const systemOf = (path) => /^sources\/(?!shared\/)([^/]+)\//.exec(path)?.[1];

test('imports point one way', () => {
  expect(imports.length).toBeGreaterThan(500);
  const isAllowed = (file, target) =>
    [layerOf(file), ...MAY_IMPORT[layerOf(file)]].some((start) => target.startsWith(start));
  expect(breaking(({ file, target, isOurs }) => isOurs && !isAllowed(file, target))).toEqual([]);
});

test('no source imports another', () =>
  expect(
    breaking(({ file, target }) => systemOf(file) && systemOf(target) && systemOf(file) !== systemOf(target)),
  ).toEqual([]));

test('the model does no input or output', () =>
  expect(
    breaking(({ file, target }) => layerOf(file) === 'model' && /^node:(fs|child_process|net|http)/.test(target)),
  ).toEqual([]));

test('only the dashboard loads Ink', () =>
  expect(breaking(({ file, target }) => layerOf(file) !== 'ui' && /^(ink|react)$/.test(target))).toEqual([]));
