import { spawnSync } from 'node:child_process';
import { onTestFinished } from 'vitest';
import { endLeftovers } from './machine.ts';
import { executableOf, PROGRAMS } from './programs.ts';
import { ScriptedModel } from './scripted-model.ts';

/** The entry of `start.commands` that has the program talk to this model. */
export function startCommand(scratch, name, model) {
  const { args, env } = PROGRAMS[name].prepare({
    scratch,
    repository: scratch.dir,
    modelUrl: model.url,
    trusted: true,
  });
  return ['env', ...Object.entries(env).map((pair) => pair.join('=')), executableOf(name), ...args];
}

/** Sets the programs up in `start.commands`, each with a model of its own. No tmux server runs yet. */
export async function withPrograms(scratch, ...names) {
  endLeftovers(scratch);
  const models = {};
  const commands = {};
  for (const name of names) {
    models[name] = await new ScriptedModel(PROGRAMS[name].api, scratch.dir).listen();
    commands[name] = startCommand(scratch, name, models[name]);
  }
  scratch.config({ start: { commands } });
  const killTmux = () => void spawnSync('tmux', ['-L', 'default', 'kill-server'], { env: scratch.env });
  onTestFinished(killTmux);
  return { models, killTmux };
}
