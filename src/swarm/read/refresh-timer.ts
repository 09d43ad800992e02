import type { FolderWatcher } from '../../files/watch.ts';
import { SECOND } from '../../model/time.ts';
import type { Swarm } from '../swarm.ts';

/** Looking for new sources; reading again for what only time changes; checking the watcher's word. */
type Chore = 'discover' | 'age' | 'sweep';

/** In seconds. Ages are shown in minutes, so a swarm in which nothing happens needs a look only once in each. */
const LIVELY = { beat: 1, discover: 2, age: 15, sweep: 300 };
const CALM = { beat: 5, discover: 5, age: 60, sweep: 300 };
const CALM_AFTER = 20;

/** Says when the chores that no event asks for are due, and slows down while nothing happens. */
export class RefreshTimer {
  private seconds = 0;
  private lastChangeAt = 0;
  private isQuiet = false;
  private readonly doneAt: Record<Chore, number> = { discover: 0, age: 0, sweep: 0 };
  private timer: NodeJS.Timeout;
  private readonly unsubscribe: () => void;

  constructor(
    private readonly swarm: Swarm,
    private readonly watcher: Pick<FolderWatcher, 'needsPolling'>,
    private readonly onBeat: (due: Record<Chore, boolean>) => unknown,
  ) {
    this.unsubscribe = swarm.subscribe(() => {
      if (!this.isQuiet) this.lastChangeAt = this.seconds;
    });
    this.timer = this.after(LIVELY.beat);
  }

  /** For a change that this timer itself asked for, which must not quicken its pace. */
  quietly(change: () => void): void {
    this.isQuiet = true;
    change();
    this.isQuiet = false;
  }

  stop(): void {
    this.unsubscribe();
    clearTimeout(this.timer);
  }

  private after(seconds: number): NodeJS.Timeout {
    return setTimeout(() => {
      this.seconds += seconds;
      const pace = this.isCalm() ? CALM : LIVELY;
      const isDue = (chore: Chore) => {
        if (this.seconds - this.doneAt[chore] < pace[chore]) return false;
        this.doneAt[chore] = this.seconds;
        return true;
      };
      this.timer = this.after(pace.beat);
      this.onBeat({ discover: isDue('discover'), age: isDue('age'), sweep: isDue('sweep') });
    }, seconds * SECOND);
  }

  /** A fresh lock holds up a whole chat, so the moment that it goes stale is worth a closer watch. */
  private isCalm(): boolean {
    if (this.seconds - this.lastChangeAt < CALM_AFTER || this.watcher.needsPolling) return false;
    return this.swarm.snapshot.queues.every(({ locks }) => locks.every(({ stale }) => stale));
  }
}
