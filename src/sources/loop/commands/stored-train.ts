/** The manifest of the train that is to merge, and the lines that a merge adds to it. */
import { FreshFiles } from '../../../files/fresh.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { appendOnce } from '../../../files/write-file.ts';
import { textInput } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { lineEndOf } from '../../../model/text.ts';
import { SECOND } from '../../../model/time.ts';
import { formatPairs } from '../records/key-values.ts';
import { type Manifest, manifestPath, parseManifest, TRAIN_NAME, whyVoid } from '../records/manifest.ts';
import { writeRecord } from './checkout.ts';
import { refused, type Session } from './session.ts';

export type Train = Manifest & { path: string; builtAt: number };

const voidError = (name: string, why: string) => refused(`${name} is void: ${why}. Build a new train.`);

export function readTrain({ root, job }: Session): Train {
  const name = textInput(job.inputs, 'train') ?? '';
  const path = manifestPath(root, name);
  const parse = (text: string) => whyVoid(text) ?? parseManifest(text, path);
  const manifest = TRAIN_NAME.test(name) ? new FreshFiles().parse(path, parse) : null;
  if (manifest === null) throw new SwarmError('usage', `There is no train "${name}" in this checkout.`);
  if (typeof manifest === 'string') throw voidError(name, manifest);
  return {
    ...manifest,
    path,
    builtAt: manifest.builtAt ?? Math.floor((tryStat(path)?.mtimeMs ?? 0) / SECOND) * SECOND,
  };
}

export function addToManifest({ path }: Train, key: string, value: string): void {
  const { text, encoding } = new FreshFiles().original(path);
  const line = formatPairs([[key, value]]).replace('\n', lineEndOf(text ?? ''));
  const addition = text?.endsWith('\n') ? line : lineEndOf(text ?? '') + line;
  if (encoding.charset === 'utf8') appendOnce(path, Buffer.from(addition));
  else writeRecord(path, text + addition);
}

export function voided(session: Session, train: Train, why: string): SwarmError {
  if (!session.job.dryRun) addToManifest(train, 'void', why);
  return voidError(train.name, why);
}
