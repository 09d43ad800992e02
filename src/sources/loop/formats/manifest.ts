import { basename, join } from 'node:path';
import { ParseError } from '../../../model/errors.ts';
import { parseTime } from '../../../model/time.ts';
import { TRAINS_FOLDER } from '../paths.ts';
import { formatPairs, GIT_HASH_PATTERN, parsePairs } from './key-values.ts';

/** A pull request in a train: its head, and the branch's tree once it is merged. */
export interface TrainPull {
  number: number;
  head: string;
  tree: string;
}

export interface Manifest {
  name: string;
  base: string;
  trainPulls: TrainPull[];
  tree: string;
  authorization: string | null;
  /** Only swarmtop writes these two lines; the original scripts do not. */
  builtAt: number | null;
  voidBecause: string | null;
}

export const TRAIN_NAME = /^\w([\w.-]{0,98}\w)?$/;

export const manifestPath = (root: string, name: string): string => join(root, TRAINS_FOLDER, `${name}.env`);

export function parseManifest(text: string, path: string): Manifest {
  const pairs = parsePairs(text);
  const find = (name: string) => pairs.findLast(({ key }) => key === name);
  const hash = (name: string) => {
    const pair = find(name);
    if (pair && GIT_HASH_PATTERN.test(pair.value)) return pair.value;
    const cause = pair ? `${name} is not a git hash` : `the train was not finished: it has no ${name}= line`;
    throw new ParseError(pair?.line ?? null, cause, 'Build the train again.');
  };
  const numbers = new Set(pairs.flatMap(({ key }) => /^pr_(\d{1,9})_(?:head|tree)$/.exec(key)?.[1] ?? []));
  const trainPulls = [...numbers].map((n) => ({
    number: Number(n),
    head: hash(`pr_${n}_head`),
    tree: hash(`pr_${n}_tree`),
  }));
  const [base, tree] = [hash('base'), hash('tree')];
  if (trainPulls.at(-1)?.tree !== tree) {
    throw new ParseError(
      find('tree')?.line ?? null,
      "tree is not the last pull request's tree",
      'Build the train again.',
    );
  }
  return {
    name: basename(path, '.env'),
    base,
    trainPulls,
    tree,
    authorization: find('owner_authorization')?.value ?? null,
    builtAt: parseTime(find('built_at')?.value),
    voidBecause: whyVoid(text),
  };
}

export function formatManifest(
  { name, base, trainPulls, tree }: Pick<Manifest, 'name' | 'base' | 'trainPulls' | 'tree'>,
  builtAt: string,
) {
  return formatPairs([
    ['name', name],
    ['base', base],
    ...trainPulls.flatMap((trainPull) => [
      [`pr_${trainPull.number}_head`, trainPull.head] as const,
      [`pr_${trainPull.number}_tree`, trainPull.tree] as const,
    ]),
    ['tree', tree],
    ['built_at', builtAt],
  ]);
}

/** For a train that did not pass. With no heads and no tree, no script can merge from it. */
export const formatVoidManifest = (name: string, base: string, why: string): string =>
  formatPairs([
    ['name', name],
    ['base', base],
    ['void', why],
  ]);

export const whyVoid = (text: string): string | null =>
  parsePairs(text).findLast(({ key }) => key === 'void')?.value ?? null;
