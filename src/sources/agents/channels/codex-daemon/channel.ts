/** Codex's shared daemon knows the state and the open requests of each thread. swarmtop never starts it. */
import { join, resolve } from 'node:path';
import { tryStat } from '../../../../files/try-stat.ts';
import type { Context } from '../../../system.ts';
import type { ProgramChannel } from '../../sending/channel.ts';
import type { ThreadTracker } from './thread-tracker.ts';

export function codexDaemonChannel(context: Context): ProgramChannel {
  const home = resolve(context.cwd, context.env.CODEX_HOME || join(context.home, '.codex'));
  const socket = join(home, 'app-server-control', 'app-server-control.sock');
  let loading: Promise<ThreadTracker> | undefined;
  let onChange: (() => void) | null = null;

  return {
    name: "Codex's daemon",
    async look() {
      // The path is a link into a shared temporary folder, so the socket's owner is checked.
      const stats = tryStat(socket);
      if (!stats?.isSocket() || stats.uid !== process.getuid?.()) return [];
      loading ??= import('./thread-tracker.ts').then(
        ({ ThreadTracker }) => new ThreadTracker({ socket, stateFolder: context.stateFolder }, () => onChange?.()),
      );
      return (await loading).look({ stayConnected: onChange !== null });
    },
    start(changed) {
      onChange = changed;
      return () => {
        onChange = null;
        void loading?.then((tracker) => tracker.disconnect());
      };
    },
  };
}
