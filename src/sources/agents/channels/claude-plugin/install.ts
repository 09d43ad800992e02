/**
 * Plans and makes the changes that install or remove the plugin. Claude Code loads any plugin that it finds in its
 * `skills` folder, so no settings file is edited.
 */
import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stageFile } from '../../../../files/write-file.ts';
import { causeOf, SwarmError } from '../../../../model/errors.ts';
import { type Installation, PLUGIN_NAME, pluginFiles } from './plugin-files.ts';
import { pluginFolders } from './state-folders.ts';

/** Marks the folder as swarmtop's, and lists the folders above it that were made for it. */
const MARKER = 'installed-by-swarmtop.txt';

export type PluginChange =
  | { change: 'create' | 'replace'; path: string; text: string }
  | { change: 'remove'; path: string }
  | { change: 'remove if empty'; path: string };

export const pluginFolder = (claudeHome: string): string => join(claudeHome, 'skills', PLUGIN_NAME);

/** Empty if the plugin is installed and current. */
export function planInstall(claudeHome: string, installation: Installation): PluginChange[] {
  const folder = pluginFolder(claudeHome);
  const marker = isOurs(folder) ? {} : { [MARKER]: markerText(claudeHome) };
  return Object.entries({ ...marker, ...pluginFiles(installation) }).flatMap(([name, text]): PluginChange[] => {
    const path = join(folder, name);
    if (!existsSync(path)) return [{ change: 'create', path, text }];
    return naming(path, () => readFileSync(path, 'utf8')) === text ? [] : [{ change: 'replace', path, text }];
  });
}

/**
 * Empty if the plugin is not installed. A file that someone else put into its folder stays. While Claude Code runs
 * the empty folder stays too, since a session that has loaded the plugin reports an error at each hook without it.
 */
export function planRemoval(claudeHome: string, installation: Installation, isClaudeRunning: boolean): PluginChange[] {
  const folder = pluginFolder(claudeHome);
  const mayGo = ({ path }: PluginChange) => existsSync(path) && !(isClaudeRunning && path === folder);
  if (!isOurs(folder)) return [{ change: 'remove if empty' as const, path: folder }].filter(mayGo);
  const marker = join(folder, MARKER);
  const markerLines = naming(marker, () => readFileSync(marker, 'utf8')).split('\n');
  const files = [...Object.keys(pluginFiles(installation)).reverse(), MARKER].map((name) => join(folder, name));
  const folders = [
    ...new Set(files.map(dirname).sort((a, b) => b.length - a.length)),
    // Claude Code makes this one for every plugin that it loads.
    join(claudeHome, 'plugins', 'data', `${PLUGIN_NAME}-skills-dir`),
    ...parentsOf(claudeHome).filter((parent) => markerLines.includes(parent)),
  ];
  const changes: PluginChange[] = [
    ...[...files, pluginFolders(installation.stateFolder).root].map((path) => ({ change: 'remove' as const, path })),
    ...folders.map((path) => ({ change: 'remove if empty' as const, path })),
  ];
  return changes.filter(mayGo);
}

export function applyChanges(changes: readonly PluginChange[]): void {
  for (const change of changes) naming(change.path, () => apply(change));
}

function apply(change: PluginChange): void {
  const { path } = change;
  switch (change.change) {
    case 'remove':
      return rmSync(path, { recursive: true, force: true, maxRetries: 2 });
    case 'remove if empty':
      return readdirSync(path).length === 0 ? rmdirSync(path) : undefined;
    default:
      return stageFile(path, Buffer.from(change.text)).publish();
  }
}

/** Throws a refusal if something else has the plugin's place. */
function isOurs(folder: string): boolean {
  if (existsSync(join(folder, MARKER))) return true;
  const hasPlugin = ['.claude-plugin/plugin.json', 'SKILL.md', 'hook.sh', 'hooks/hooks.json'].some((name) =>
    existsSync(join(folder, name)),
  );
  if (!hasPlugin) return false;
  throw new SwarmError('refused', `${folder} holds files that swarmtop did not install. Nothing was changed.`);
}

const parentsOf = (claudeHome: string) => [join(claudeHome, 'skills'), claudeHome];

function markerText(claudeHome: string): string {
  const made = parentsOf(claudeHome).filter((parent) => !existsSync(parent));
  const heading = '`swarmtop connect claude --remove` removes this plugin, and each folder below if it is then empty.';
  return `${[heading, ...made].join('\n')}\n`;
}

function naming<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new SwarmError('failed', `${path}: ${causeOf(error)}. Run the command again once that is put right.`);
  }
}
