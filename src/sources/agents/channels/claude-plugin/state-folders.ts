import { join } from 'node:path';
import { Reader } from '../../../../files/reader.ts';
import { type PendingQuestion, readPending } from '../../../shared/requests/pending.ts';

/** Where the plugin's hooks leave what they hear. Every file's name starts with the id of its Claude Code process. */
export function pluginFolders(stateFolder: string) {
  const root = join(stateFolder, 'claude-plugin');
  return {
    root,
    /** A pending question for each open permission request. */
    requests: join(root, 'requests'),
    /** A pending question for each agent outside tmux, whose answer is the agent's next prompt. */
    prompts: join(root, 'prompts'),
    /** `<pid>.json` is the input of the last `Stop` or `StopFailure` hook. The next prompt makes it `{}`. */
    turns: join(root, 'turns'),
  };
}

/** Whether a pending question was left by a hook of this Claude Code process. */
export const belongsTo = (pid: number) => (pending: { id: string }) => pending.id.startsWith(`${pid}-`);

/** Reads the folder afresh for the hooks of one Claude Code process that still wait. */
export function pendingOfSession(pid: number, folder: string): PendingQuestion[] {
  const reader = new Reader(null);
  return reader.readAll(() => readPending(reader, folder)).filter(belongsTo(pid));
}
