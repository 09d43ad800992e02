/** Lists this checkout's manifests and certificates, which the original scripts share. A damaged one is left out. */
import { join, resolve } from 'node:path';
import { Reader } from '../../../files/reader.ts';
import { LIMITS } from '../../../model/limits.ts';
import { type Certificate, parseCertificate } from '../formats/certificate.ts';
import { GIT_HASH_PATTERN } from '../formats/key-values.ts';
import { parseManifest } from '../formats/manifest.ts';
import { TRAINS_FOLDER } from '../paths.ts';
import type { LoopSession } from './session.ts';

function readAll<T>(folder: string, name: RegExp, parse: (text: string, path: string) => T) {
  const reader = new Reader(null);
  return reader.readAll(() =>
    reader
      .list(folder)
      .flatMap((entry) => (name.test(entry.name) && reader.file(entry.path, parse, LIMITS.smallFileBytes)) || []),
  );
}

/** The trains that were sent to merge. */
export function localTrains({ root }: LoopSession) {
  return readAll(join(root, TRAINS_FOLDER), /\.env$/, parseManifest)
    .filter(({ value }) => value.authorization !== null)
    .map(({ value, modifiedMs }) => ({
      ...value,
      builtAt: value.builtAt ?? modifiedMs,
      pulls: value.trainPulls.map(({ number }) => number),
    }));
}

export const localCertificates = ({ root, config }: LoopSession): Certificate[] =>
  readAll(resolve(root, config.certificateDir), GIT_HASH_PATTERN, parseCertificate).flatMap(({ value }) => value ?? []);
