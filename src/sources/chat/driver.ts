import type { Driver } from '../system.ts';
import { healByItself } from './auto-heal.ts';
import { offer } from './offers.ts';
import { ChatReader } from './read.ts';

export const driver: Driver = {
  offer,
  open({ path: folder }, id, context) {
    const chat = new ChatReader(folder, id, context);
    return {
      scope: () => ({ folder }),
      folders: () => [folder],
      read: (reader, now) => chat.read(reader, now),
      perform: async (job) => (await import('./perform.ts')).perform(job, folder, context),
      start: (live) => healByItself(live, context),
    };
  },
};
