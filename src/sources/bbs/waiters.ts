/** Which messages on the board someone is waiting on. */
import { fingerprint } from '../../model/fingerprint.ts';
import type { MarkFields } from '../shared/waiting/waiter-marks.ts';
import type { Content } from './board.ts';

export const contentKey = ({ from, to, type, summary }: Content): string => fingerprint([from, to, type, summary]);

export const waitersFor = <Mark extends MarkFields>(
  marks: readonly Mark[],
  message: Content & { id: string },
): Mark[] => marks.filter(({ key, id }) => key === contentKey(message) && (id === null || id === message.id));
