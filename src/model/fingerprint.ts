import type { Basis } from './action.ts';
import type { Subject } from './snapshot.ts';

/** A short, stable hash of a value (two 32-bit FNV-style hashes). It tells versions apart, and is not cryptographic. */
export function fingerprint(value: unknown): string {
  const text = JSON.stringify(value) ?? '';
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul(high ^ code ^ (high >>> 15), 0x85ebca6b);
  }
  return [low, high].map((lane) => (lane >>> 0).toString(16).padStart(8, '0')).join('');
}

/** What a row shows of its subject, and so the usual `basis` of an offer that acts on it. */
export function shownOf(subject: Subject): Basis {
  if (subject.is === 'item') return [subject.kind, subject.subject, subject.title, subject.since];
  if (subject.is === 'message') return [subject.id, subject.from, subject.to, subject.summary, subject.fields];
  if (subject.is === 'agent') return [subject.id, subject.pane];
  const { id, title, status, nativeStatus, agent, attempts, body } = subject;
  return [id, title, status, nativeStatus, agent, attempts, body];
}
