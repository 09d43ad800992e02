/** A plan for the forge. The dry run, the audit trail and the real thing all come from this one value. */
import type { Refusal } from '../../../model/plan.ts';
import { equalsIgnoringCase } from '../config.ts';
import type { Item } from '../forge/forge.ts';
import { hasLabel } from './board.ts';

export type Write =
  | { op: 'label'; number: number; labels: string[] }
  | { op: 'unlabel'; number: number; label: string }
  | { op: 'comment'; number: number; body: string }
  | { op: 'close'; number: number };

export interface ForgeChange {
  summary: string;
  writes: Write[];
  subject?: number;
  warnings?: string[];
}

export type ForgePlan = ForgeChange | Refusal;

export const comment = ({ number }: { number: number }, body: string): Write => ({ op: 'comment', number, body });

export function label(item: Item, ...wanted: string[]): Write[] {
  const labels = wanted.filter((name) => !hasLabel(item, name));
  return labels.length > 0 ? [{ op: 'label', number: item.number, labels }] : [];
}

/** In the order given, and spelt as the forge has them. */
export const unlabel = ({ number, labels }: Item, ...unwanted: string[]): Write[] =>
  unwanted.flatMap((name) =>
    labels.filter((own) => equalsIgnoringCase(own, name)).map((own): Write => ({ op: 'unlabel', number, label: own })),
  );

export function describeWrite(write: Write): string {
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
