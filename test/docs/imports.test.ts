/** The rules of docs/architecture.md, held against every import in the source. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { SYSTEMS } from '../../src/sources/registry.ts';
import { ROOT } from '../support/scratch.ts';

const SRC = join(ROOT, 'src');
const DOOR = 'swarm/index.ts';

const MAY_IMPORT = {
  model: [],
  files: ['model'],
  programs: ['model'],
  sources: ['model', 'files', 'programs'],
  swarm: ['model', 'files', 'programs', 'sources'],
  demo: ['model', 'files', 'programs'],
  ui: ['model', 'files', 'programs', DOOR],
  cli: ['model', 'files', 'programs', DOOR, 'ui', 'demo'],
};

const files = readdirSync(SRC, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
const textOf = (file) => readFileSync(join(SRC, file), 'utf8');
const imports = files.flatMap((file) =>
  [...textOf(file).matchAll(/^(?:import|export) (type )?[^;']*?from '([^']+)'|import\('([^']+)'\)/gm)].map(
    ([, type, name, lazyName]) => ({
      file,
      target: (name ?? lazyName).startsWith('.') ? join(dirname(file), name ?? lazyName) : (name ?? lazyName),
      isOurs: /^\..*\.tsx?$/.test(name ?? lazyName),
      isTypeOnly: Boolean(type),
    }),
  ),
);
const breaking = (isWrong) => imports.filter(isWrong).map(({ file, target }) => `${file} imports ${target}`);
const layerOf = (path) => path.split('/')[0];
const systemOf = (path) => /^sources\/(?!shared\/)([^/]+)\//.exec(path)?.[1];

test('imports point one way, and the front ends use only the door', () => {
  expect(imports.length).toBeGreaterThan(500);
  const isAllowed = (file, target) =>
    [layerOf(file), ...MAY_IMPORT[layerOf(file)]].some((start) => target.startsWith(start));
  expect(breaking(({ file, target, isOurs }) => isOurs && !isAllowed(file, target))).toEqual([]);
});

test("only the registry and the set-up commands import from a source's folder", () => {
  const mayReachIn = (file) => file === 'sources/registry.ts' || file.startsWith('swarm/setup/');
  expect(
    breaking(({ file, target }) => systemOf(target) && systemOf(file) !== systemOf(target) && !mayReachIn(file)),
  ).toEqual([]);
});

test('no imports form a circle', () => {
  const targets = new Map(files.map((file) => [file, []]));
  for (const { file, target, isOurs, isTypeOnly } of imports) if (isOurs && !isTypeOnly) targets.get(file).push(target);
  const finished = new Set();
  const circles = [];
  const visit = (file, path) => {
    if (path.includes(file)) return circles.push([...path.slice(path.indexOf(file)), file].join(' > '));
    if (finished.has(file)) return;
    for (const target of targets.get(file)) visit(target, [...path, file]);
    finished.add(file);
  };
  for (const file of files) visit(file, []);
  expect(circles).toEqual([]);
});

test.each(SYSTEMS.map(({ kind }) => kind))('the source %s has the common shape', (kind) => {
  const parts = ['index.ts', 'source.ts', 'read.ts', 'inbox.ts', 'actions/index.ts'];
  expect(parts.filter((part) => !existsSync(join(SRC, 'sources', kind, part)))).toEqual([]);
});

test('no shared code compares anything with the name of a system', () => {
  const kinds = SYSTEMS.map(({ kind }) => kind).join('|');
  const comparison = new RegExp(`kind\\w* [!=]== '(${kinds})'|kinds?: \\[?'(${kinds})'`);
  const isShared = (file) => !systemOf(file) && !/^(demo|swarm\/setup)\//.test(file);
  expect(files.filter((file) => isShared(file) && comparison.test(textOf(file)))).toEqual([]);
});

test('the model does no input or output', () =>
  expect(
    breaking(({ file, target }) => layerOf(file) === 'model' && /^node:(fs|child_process|net|http)/.test(target)),
  ).toEqual([]));

test('only the dashboard loads Ink', () =>
  expect(breaking(({ file, target }) => layerOf(file) !== 'ui' && /^(ink|react)$/.test(target))).toEqual([]));
