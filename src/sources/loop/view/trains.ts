import { join } from 'node:path';
import type { Reader } from '../../../files/reader.ts';
import { ParseError } from '../../../model/errors.ts';
import { LIMITS } from '../../../model/limits.ts';
import { certificatePath, parseCertificate } from '../formats/certificate.ts';
import { parseManifest, type TrainPull } from '../formats/manifest.ts';
import { TRAINS_FOLDER } from '../paths.ts';
import { isOpen, itemNumbered, type Loop, pullNumbered } from '../rules/board.ts';
import { reportOfTree } from '../rules/train-reports.ts';
import type { WaitingTrain } from './details.ts';

/** The original script leaves half a manifest after every conflict. That is a void train, not a problem. */
function parseIfWhole(text: string, path: string) {
  try {
    return parseManifest(text, path);
  } catch (error) {
    if (error instanceof ParseError && error.line === null) return null;
    throw error;
  }
}

/** Newest first. */
export function waitingTrains(root: string, loop: Loop, reader: Reader): WaitingTrain[] {
  const { config, board } = loop;
  const manifests = reader
    .list(join(root, TRAINS_FOLDER))
    .filter(({ name }) => name.endsWith('.env'))
    .flatMap(({ path }) => reader.file(path, parseIfWhole, LIMITS.smallFileBytes) ?? [])
    .sort((one, other) => other.modifiedMs - one.modifiedMs);
  return manifests.flatMap(({ value: train, outdated, modifiedMs }) => {
    if (!train || outdated || train.voidBecause !== null) return [];
    const items = train.trainPulls.map(({ number }) => itemNumbered(board, number));
    const isBegun = items[0]?.mergedAt != null;
    if (!items.some((item) => item && isOpen(item)) || (!isBegun && board.tip !== train.base)) return [];
    const hasMoved = ({ number, head }: TrainPull) => (pullNumbered(board, number)?.head ?? head) !== head;
    if (train.trainPulls.some(hasMoved)) return [];
    const certificate = reader.file(certificatePath(root, config, train.tree), parseCertificate, LIMITS.smallFileBytes);
    const pulls = train.trainPulls.map(({ number }) => number);
    const hasPassed = certificate?.value || (isBegun && reportOfTree(loop, train.tree));
    return hasPassed ? [{ name: train.name, pulls, builtAt: train.builtAt ?? modifiedMs }] : [];
  });
}
