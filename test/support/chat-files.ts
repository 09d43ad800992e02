/** A collective chat in a folder of the project. Spread `chatFiles(...)` into `aScratch`. */
import { localTime } from '../../src/model/time.ts';

export const CHAT = 'team chat';
export const QUEUE = `${CHAT}/collective_queue.json`;
export const LOG = `${CHAT}/COLLECTIVE_CHAT.md`;

export const lockOf = (name) => `${CHAT}/${name}.lock`;
export const journalOf = (name) => `${CHAT}/${name}-journal.md`;

const minutesAgo = (minutes) => Date.now() - minutes * 60_000;

/** `members` maps each name, in turn order, to the minutes since it last wrote. */
export function queueText(members) {
  const times = Object.entries(members).map(([name, age]) => [
    name,
    localTime(minutesAgo(age), "yyyy-MM-dd'T'HH:mm:ss"),
  ]);
  return `${JSON.stringify({ queue: Object.keys(members), current: 0, last_write: Object.fromEntries(times) }, null, 2)}\n`;
}

export const entryText = (name, text, age = 0) =>
  `\n## ${localTime(minutesAgo(age))} — ${name.toUpperCase()} 🌙\n\n${text}\n`;

/** Each member has written one entry. */
export function chatFiles(members = { nova: 30, atlas: 20, iris: 10 }) {
  const entries = Object.entries(members).map(([name, age]) => entryText(name, `Report from ${name}.`, age));
  return { [QUEUE]: queueText(members), [LOG]: `# Collective chat\n${entries.join('')}` };
}
