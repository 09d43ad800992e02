import type { Context } from '../../system.ts';
import type { ProgramChannel } from '../channel.ts';
import { claudePluginChannel } from './claude-plugin/channel.ts';
import { claudeRecordChannel } from './claude-record.ts';
import { codexDaemonChannel } from './codex-daemon/channel.ts';
import { LiveClaudeSessions } from './live-claude-sessions.ts';

/** Every channel, the most exact first. One whose program is absent costs a look at one or two paths. */
export function openChannels(context: Context): ProgramChannel[] {
  const sessions = new LiveClaudeSessions(context);
  return [claudePluginChannel(context, sessions), claudeRecordChannel(sessions), codexDaemonChannel(context)];
}
