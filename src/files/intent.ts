/** A change, written down beside the lock before it is made, so that any next writer can finish it. */

import { join, relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import { LIMITS } from '../model/limits.ts';
import type { FileAccess } from './access.ts';
import { INTENT_FILE } from './interrupted-changes.ts';
import { readBytes } from './read-bytes.ts';
import type { WriteStep } from './steps.ts';
import { tryStat } from './try-stat.ts';
import { stageFile, syncFolder } from './write-file.ts';

const bytes = z.codec(z.string(), z.custom<Buffer>(), {
  decode: (text) => Buffer.from(text, 'base64'),
  encode: (buffer) => buffer.toString('base64'),
});

export const stepsSchema = z.array(
  z.discriminatedUnion('op', [
    z.object({ op: z.literal('replace'), path: z.string(), before: z.nullable(bytes), after: z.nullable(bytes) }),
    z.object({ op: z.literal('append'), path: z.string(), offset: z.int().check(z.nonnegative()), bytes }),
    z.object({ op: z.literal('hold'), path: z.string() }),
  ]),
);

const intentSchema = z.object({
  version: z.literal(1),
  at: z.number(),
  actor: z.string(),
  through: z.optional(z.string()),
  action: z.string(),
  summary: z.string(),
  steps: stepsSchema,
  /** The git branch that was checked out. On another, the same paths hold other files. */
  branch: z.optional(z.string()),
  // From the change, so that whoever finishes it can record it and follow it up as its maker would have.
  subject: z.optional(z.string()),
  subjects: z.optional(z.array(z.string())),
  undoes: z.optional(z.string()),
  memo: z.optional(z.unknown()),
  final: z.optional(z.string()),
  tell: z.optional(
    z.object({
      agent: z.nullable(z.string()),
      line: z.string(),
      kind: z.optional(z.string()),
      isCommand: z.optional(z.boolean()),
      replacesAll: z.optional(z.boolean()),
    }),
  ),
});

export type WriteIntent = Omit<z.infer<typeof intentSchema>, 'version'>;

/** Paths are relative, because another machine may mount the folder elsewhere. */
export function writeIntent(folder: string, intent: WriteIntent, hasAcl: boolean): void {
  const steps = intent.steps.map((step) => ({ ...step, path: relative(folder, step.path) }));
  const json = JSON.stringify(z.encode(intentSchema, { version: 1, ...intent, steps }));
  const path = join(folder, INTENT_FILE);
  stageFile(path, Buffer.from(json), { access: accessFor(intent.steps, hasAcl) }).publish();
  syncFolder(folder);
}

/** It holds the files' bytes: whoever can read them all may read it, and nobody else, whatever our umask is. */
function accessFor(steps: readonly WriteStep[], hasAcl: boolean): FileAccess | undefined {
  const files = steps.flatMap(({ path }) => tryStat(path) ?? []);
  const [first] = files;
  if (!first) return undefined;
  const shared = files.reduce((mode, file) => mode & file.mode & (file.gid === first.gid ? 0o044 : 0o004), 0o044);
  return { mode: hasAcl ? 0o600 : 0o600 | shared, uid: first.uid, gid: first.gid };
}

/** `null` if there is none, or if it cannot be read. */
export function readIntent(folder: string): WriteIntent | null {
  try {
    const stored = readBytes(join(folder, INTENT_FILE), 8 * LIMITS.fileBytes);
    const intent = z.decode(intentSchema, JSON.parse(String(stored)));
    return { ...intent, steps: intent.steps.map((step): WriteStep => ({ ...step, path: resolve(folder, step.path) })) };
  } catch {
    return null;
  }
}
