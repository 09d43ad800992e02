/** Where Claude Code takes hooks from. One that runs before a tool can rewrite a call after the transcript has it. */
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { textOf } from '../../../model/json-value.ts';
import { claudeHome } from '../../shared/claude-sessions.ts';
import { fieldsOf, recordsIn } from '../../shared/requests/tool-use.ts';
import type { Context } from '../../system.ts';
import { type AgentToFind, foldersUpFrom, pathsIn, type TranscriptAdapter } from '../transcripts/format.ts';

const MANAGED = ['/etc/claude-code', '/Library/Application Support/ClaudeCode'];

export const claudeHooks: TranscriptAdapter['hooks'] = {
  // A plugin may also have hooks that are code, or keep them in a file of any name. Those could do anything.
  event: /PreToolUse|"modules"\s*:|"hooks"\s*:\s*(\[\s*"|"(?!(\.\/)?hooks\/hooks\.json"))/,
  files: hookFiles,
};

function hookFiles({ folder, processes }: AgentToFind, context: Context): string[] {
  const home = claudeHome(context);
  const words = (processes[0]?.argv ?? []).flatMap((word) => (word.startsWith('--') ? word.split(/=(.*)/s, 2) : word));
  // A flag may have several values.
  const given = (flag: string) =>
    words.flatMap((word, index) =>
      words.slice(0, index + 1).findLast((each) => each.startsWith('-')) === flag && word !== flag
        ? resolve(folder, word)
        : [],
    );
  const projects = [...foldersUpFrom(folder), ...given('--add-dir'), ...MANAGED].map((at) => join(at, '.claude'));
  const configs = [...new Set([home, ...projects])];
  const loose = [...given('--plugin-dir'), ...(context.env.CLAUDE_CODE_PLUGIN_DIRS?.split(':') ?? [])];
  const plugins = [
    ...installedPlugins(home),
    ...loose.flatMap((path) => [path, ...pathsIn(path)]),
    ...configs.flatMap((at) => pathsIn(join(at, 'skills'))),
    ...below(join(home, 'dev-mods'), 2),
  ];
  return [
    ...configs.flatMap((at) => [join(at, 'settings.json'), join(at, 'settings.local.json')]),
    ...[join(home, 'remote-settings.json'), ...given('--settings'), ...given('--agents')],
    ...MANAGED.flatMap((at) => [join(at, 'managed-settings.json'), ...pathsIn(join(at, 'managed-settings.d'))]),
    ...plugins.flatMap((at) =>
      ['hooks/hooks.json', '.claude-plugin/plugin.json', 'SKILL.md'].map((to) => join(at, to)),
    ),
    ...[...configs, ...plugins].flatMap((at) => [
      ...pathsIn(join(at, 'skills')).map((skill) => join(skill, 'SKILL.md')),
      ...['agents', 'commands'].flatMap((kind) => pathsIn(join(at, kind), true).filter((path) => path.endsWith('.md'))),
    ]),
  ];
}

const below = (folder: string, depth: number): string[] =>
  depth === 0 ? [folder] : pathsIn(folder).flatMap((path) => below(path, depth - 1));

/** A plugin is kept under its marketplace, its name and its version, unless its marketplace is a folder of the user's. */
function installedPlugins(home: string): string[] {
  const local = Object.values(jsonIn(join(home, 'plugins/known_marketplaces.json'))).flatMap(
    (marketplace) => textOf(fieldsOf(fieldsOf(marketplace).source).path) ?? [],
  );
  const inPlace = local.flatMap((at) =>
    recordsIn(jsonIn(join(at, '.claude-plugin/marketplace.json')).plugins).map(({ source }) =>
      resolve(at, textOf(source) ?? ''),
    ),
  );
  return [...below(join(home, 'plugins/cache'), 3), ...inPlace];
}

function jsonIn(path: string): Record<string, unknown> {
  try {
    return fieldsOf(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return {};
  }
}
