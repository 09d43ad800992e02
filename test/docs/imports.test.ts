/** The rules of docs/architecture.md, held against every import in the source. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { SYSTEMS } from '../../src/sources/registry.ts';
import { ACTIONS } from '../../src/swarm/actions.ts';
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
      isLazy: Boolean(lazyName),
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

test("only the registry imports from a source's folder", () => {
  // `ask`, `connect` and `hook` are commands that run with no swarm, so no System can bring them.
  const commands = ['ask', 'plugin', 'index'].map((name) => `swarm/setup/${name}.ts`);
  const mayReachIn = (file) => file === 'sources/registry.ts' || commands.includes(file);
  expect(
    breaking(({ file, target }) => systemOf(target) && systemOf(file) !== systemOf(target) && !mayReachIn(file)),
  ).toEqual([]);
});

// A module that is loaded lazily may still take types from the one that loads it.
test.each(['isTypeOnly', 'isLazy'])('no imports form a circle, leaving out those marked %s', (mark) => {
  const targets = new Map(files.map((file) => [file, []]));
  for (const { file, target, isOurs, ...marks } of imports) if (isOurs && !marks[mark]) targets.get(file).push(target);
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
  const hasItems = files.some((file) => systemOf(file) === kind && /\b(newInboxItem|taskItem)\(/.test(textOf(file)));
  const parts = ['index.ts', 'source.ts', 'read.ts', 'actions/index.ts', ...(hasItems ? ['inbox.ts'] : [])];
  expect(parts.filter((part) => !existsSync(join(SRC, 'sources', kind, part)))).toEqual([]);
});

const shared = files.filter((file) => !systemOf(file) && !/^(demo\/|sources\/registry)/.test(file));
const codeOf = (file) => textOf(file).replace(/\/\*\*[\s\S]*?\*\/|^ *\/\/.*/gm, '');
const mentions = (among, pattern) =>
  among.flatMap((file) => [...new Set(codeOf(file).match(pattern))].map((found) => `${file}: ${found}`));

test('no shared code names a system', () => {
  const kinds = SYSTEMS.map(({ kind }) => kind);
  const any = kinds.join('|');
  expect(mentions(shared, new RegExp(`kind\\w* [!=]== '(${any})'|kinds?: \\[?'(${any})'`, 'g'))).toEqual([]);

  // These are also the names of a pane, a command or an agent program, so only the comparisons above can be checked.
  const ambiguous = ['agents', 'ask', 'chat', 'claude'];
  const names = new RegExp(`\\b(${kinds.filter((kind) => !ambiguous.includes(kind)).join('|')})\\b`, 'gi');
  expect(mentions(shared, names).sort()).toEqual([
    // A loop of symbolic links.
    'model/errors.ts: loop',
    // The five panes keep their names.
    'ui/state/state.ts: BBS',
  ]);
});

test('no shared code switches on the name of an action', () => {
  const names = ACTIONS.map(({ name }) => name);
  const comparison = new RegExp(
    `(\\b(action|name) [!=]== |(actionNamed|options\\.includes)\\()'(${names.join('|')})'`,
    'g',
  );
  expect(mentions(shared, comparison)).toEqual([]);

  // The dashboard does not spell one at all, except where a tab, a status or the like has the same name.
  const ambiguous = 'answer answered clear comment confirm diff history link next review run turns'.split(' ');
  const spelt = new RegExp(`'(${names.filter((name) => !ambiguous.includes(name)).join('|')})'`, 'g');
  expect(
    mentions(
      shared.filter((file) => layerOf(file) === 'ui'),
      spelt,
    ),
  ).toEqual([]);
});

test('the model does no input or output', () =>
  expect(
    breaking(({ file, target }) => layerOf(file) === 'model' && /^node:(fs|child_process|net|http)/.test(target)),
  ).toEqual([]));

test('only the dashboard loads Ink', () =>
  expect(breaking(({ file, target }) => layerOf(file) !== 'ui' && /^(ink|react)$/.test(target))).toEqual([]));
