import { spawnSync } from 'node:child_process';
import { onTestFinished } from 'vitest';
import { executableOf, PROGRAMS } from './programs.ts';
import { ScriptedModel } from './scripted-model.ts';

/** Sets the programs up in `start.commands`, each with a model of its own. No tmux server runs yet. */
export async function withPrograms(scratch, ...names) {
  const models = {};
  const commands = {};
  for (const name of names) {
    models[name] = await new ScriptedModel(PROGRAMS[name].api, scratch.dir).listen();
    const how = { scratch, repository: scratch.dir, modelUrl: models[name].url, trusted: true };
    const { args, env } = PROGRAMS[name].prepare(how);
    commands[name] = ['env', ...Object.entries(env).map((pair) => pair.join('=')), executableOf(name), ...args];
  }
  scratch.config({ start: { commands } });
  const killTmux = () => void spawnSync('tmux', ['-L', 'default', 'kill-server'], { env: scratch.env });
  onTestFinished(killTmux);
  return { models, killTmux };
}
