/** Installing and removing the Claude Code plugin, for `connect claude` and for `init`. */
import { realpathSync } from 'node:fs';
import {
  applyChanges,
  type PluginChange,
  planInstall,
  planRemoval,
  pluginFolder,
} from '../../sources/agents/channels/claude-plugin/install.ts';
import { LiveClaudeSessions } from '../../sources/agents/channels/live-claude-sessions.ts';
import { claudeHome } from '../../sources/shared/claude-sessions.ts';
import type { Context } from '../../sources/system.ts';
import { isInstalled } from './skill-step.ts';
import { planFiles, type SetupStep } from './step.ts';

export { requireConfirmation } from '../act/consent.ts';
export type { PluginChange };

interface PluginPlan {
  folder: string;
  changes: PluginChange[];
  /** Whether a removal leaves the empty folder for the sessions that are running. */
  keepsFolder: boolean;
  apply(): void;
}

export async function planPlugin(context: Context, remove: boolean): Promise<PluginPlan> {
  const home = claudeHome(context);
  const launcher = realpathSync(process.argv[1] ?? '');
  const installation = { node: process.execPath, launcher, stateFolder: context.stateFolder };
  const keepsFolder = remove && (await new LiveClaudeSessions(context).read()).length > 0;
  const changes = remove ? planRemoval(home, installation, keepsFolder) : planInstall(home, installation);
  return { folder: pluginFolder(home), changes, keepsFolder, apply: () => applyChanges(changes) };
}

export const PLUGIN = 'the optional Claude Code plugin';

export const canUsePlugin = (context: Context): boolean => isInstalled('claude', context);

export function pluginStep(context: Context): SetupStep {
  return {
    part: 'plugin',
    name: `${PLUGIN}, for whole requests and for agents outside tmux`,
    async plan() {
      const { changes } = await planPlugin(context, false);
      const texts = changes.flatMap((each) => ('text' in each ? [[each.path, each.text]] : []));
      const next = ['Claude Code loads the plugin in new sessions. To take it out:  swarmtop connect claude --remove'];
      return { ...planFiles(() => Object.fromEntries(texts)), next };
    },
  };
}
