/** A plan for the forge. The dry run, the audit trail and the real thing all come from this one value. */

import type { Refusal } from '../../../model/plan.ts';
import { sameName } from '../../../model/text.ts';
import type { Item } from '../forge/forge.ts';
import { hasLabel } from './board.ts';

export type ForgeWrite =
  | { op: 'label'; number: number; labels: string[] }
  | { op: 'unlabel'; number: number; label: string }
  | { op: 'comment'; number: number; body: string }
  | { op: 'close'; number: number };

interface ForgeChange {
  summary: string;
  writes: ForgeWrite[];
  subject?: number;
  warnings?: string[];
}

export type ForgePlan = ForgeChange | Refusal;

export const comment = ({ number }: { number: number }, body: string): ForgeWrite => ({ op: 'comment', number, body });

export function label(item: Item, ...wanted: string[]): ForgeWrite[] {
  const labels = wanted.filter((name) => !hasLabel(item, name));
  return labels.length > 0 ? [{ op: 'label', number: item.number, labels }] : [];
}

/** In the order given, and spelt as the forge has them. */
export const unlabel = ({ number, labels }: Item, ...unwanted: string[]): ForgeWrite[] =>
  unwanted.flatMap((name) =>
    labels.filter((own) => sameName(own, name)).map((own): ForgeWrite => ({ op: 'unlabel', number, label: own })),
  );

export function describeWrite(write: ForgeWrite): string {
  switch (write.op) {
    case 'label':
      return `#${write.number}: add ${write.labels.join(', ')}`;
    case 'unlabel':
      return `#${write.number}: remove ${write.label}`;
    case 'close':
      return `#${write.number}: close`;
    case 'comment':
      return `#${write.number}: comment\n${write.body.replace(/^/gm, '  ')}`;
  }
}
