/** The manifest of the train that is to merge, and the lines that a merge adds to it. */
import { UTF8 } from '../../../files/encoding.ts';
import { FreshFiles } from '../../../files/fresh.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { appendOnce } from '../../../files/write-file.ts';
import { SwarmError } from '../../../model/errors.ts';
import { lineEndOf } from '../../../model/text.ts';
import { SECOND } from '../../../model/time.ts';
import { formatPairs } from '../formats/key-values.ts';
import { type Manifest, manifestPath, parseManifest, TRAIN_NAME, whyVoid } from '../formats/manifest.ts';
import { writeRecord } from './checkout.ts';
import type { LoopSession } from './session.ts';

export type Train = Manifest & { path: string; builtAt: number };

const voidError = (name: string, why: string) =>
  new SwarmError('refused', `${name} is void: ${why}. Build a new train.`);

/** This clone's manifest of that name: the train, why it is void, or `null` if there is none. */
export function findTrain({ root }: LoopSession, name: string): Train | { void: string; voidSince: number } | null {
  const path = manifestPath(root, name);
  const parse = (text: string) => whyVoid(text) ?? parseManifest(text, path);
  const manifest = TRAIN_NAME.test(name) ? new FreshFiles().parse(path, parse) : null;
  const modified = tryStat(path)?.mtimeMs ?? 0;
  if (manifest === null) return null;
  if (typeof manifest === 'string') return { void: manifest, voidSince: modified };
  const builtAt = manifest.builtAt ?? Math.floor(modified / SECOND) * SECOND;
  return { ...manifest, path, builtAt };
}

export function readTrain(session: LoopSession, name: string): Train {
  const train = findTrain(session, name);
  if (!train) throw new SwarmError('usage', `There is no train "${name}" in this checkout.`);
  if ('void' in train) throw voidError(name, train.void);
  return train;
}

export function addToManifest({ path }: Train, key: string, value: string): void {
  const { text, encoding } = new FreshFiles().original(path);
  const line = formatPairs([[key, value]]).replace('\n', lineEndOf(text ?? ''));
  const addition = text?.endsWith('\n') ? line : lineEndOf(text ?? '') + line;
  if (encoding.charset === UTF8.charset) appendOnce(path, Buffer.from(addition));
  else writeRecord(path, text + addition);
}

export function markVoid(session: LoopSession, train: Train, why: string): SwarmError {
  if (!session.job.dryRun) addToManifest(train, 'void', why);
  return voidError(train.name, why);
}
