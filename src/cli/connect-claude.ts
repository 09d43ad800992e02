import { SwarmError } from '../model/errors.ts';
import { DEFAULT_SETTINGS } from '../model/settings.ts';
import { createContext, loadPlugin, type PluginChange } from '../swarm/index.ts';
import { print, printJson } from './print.ts';
import { withChannel } from './run-action.ts';
import type { Flags } from './session.ts';

const WORDS = {
  install: {
    intent:
      "This installs swarmtop's plugin for Claude Code. Its hooks show swarmtop each permission request and each\n" +
      "turn's last words, and pass on the answers that you give. No settings file is edited. `--dry-run` shows each file.",
    done: 'Installed the plugin. Claude Code loads it in sessions that start from now on',
    needless: 'The plugin is already installed and current',
  },
  remove: {
    intent: "This removes swarmtop's plugin for Claude Code, and what its hooks have recorded.",
    done: 'Removed the plugin',
    needless: 'The plugin is not installed',
  },
};

const FOLDER_STAYS = 'Its empty folder stays for the sessions that are running; run this again once they have ended';

/** Shows what installing or removing the plugin would change, asks, and then does it. */
export async function connectClaude(flags: Flags, remove: boolean): Promise<void> {
  if (flags.host) throw new SwarmError('usage', '"connect" changes files on this machine. Run it there, with ssh.');
  const context = createContext(process.env, process.cwd(), DEFAULT_SETTINGS);
  const { planPlugin, requireConfirmation } = await loadPlugin();
  const { folder, changes, keepsFolder, apply } = await planPlugin(context, remove);
  const words = remove ? WORDS.remove : WORDS.install;
  const report = (summary: string, details: string[]) => {
    const result = { action: 'connect', summary, path: folder, changes };
    if (flags.json) printJson({ ...result, ...(flags.dryRun && { dryRun: true }) });
    else print([summary, ...details].join('\n'));
  };

  if (changes.length === 0) return report(words.needless, []);
  if (flags.dryRun) return report('Dry run, nothing was written', [words.intent, ...changes.map(withText)]);
  if (flags.readOnly) throw new SwarmError('refused', 'swarmtop was started with --read-only. Nothing was written.');
  const question = [words.intent, ...changes.map(lineOf)].join('\n');
  await withChannel(async (channel) => {
    await requireConfirmation({ confirmed: flags.yes ? 'flag' : undefined }, question, channel);
    apply();
    return { summary: words.done };
  });
  report(keepsFolder ? `${words.done}. ${FOLDER_STAYS}` : words.done, flags.yes ? changes.map(lineOf) : []);
}

const lineOf = ({ change, path }: PluginChange) => `  ${change} ${path}`;

const withText = (change: PluginChange) =>
  'text' in change ? `${lineOf(change)}\n${change.text.replace(/^(?=.)/gm, '    ')}` : lineOf(change);
