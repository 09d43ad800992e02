import { isAbsolute } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import type { Ui } from '../ui.ts';
import { warn } from './notices.ts';
import { runInTerminal } from './run-in-terminal.ts';

export async function openInEditor(ui: Ui): Promise<void> {
  const { selection } = ui.store;
  const { env, readOnly } = ui.swarm.context;
  const path = selection?.item?.path ?? selection?.task?.path ?? selection?.message?.path;
  if (readOnly) return warn(ui, 'swarmtop was started with --read-only.');
  if (!selection || !path) return warn(ui, 'Nothing that has a file is selected.');
  if (selection.view.source.host) return warn(ui, `That file is on ${selection.view.source.host}: ${path}`);
  if (!isAbsolute(path) || !tryStat(path)?.isFile()) return warn(ui, `Not a file: ${path}`);
  const variable = env.VISUAL ? 'VISUAL' : 'EDITOR';
  const command = env[variable] || 'vi';
  await runInTerminal(ui, { command, variable, script: `${command} "$1"`, path });
}
