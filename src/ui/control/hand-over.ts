/** Handing the selected thing to another program: the editor, or the clipboard. */
import { spawn } from 'node:child_process';
import { isAbsolute } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import { complain, notify } from './notices.ts';
import type { Ui } from './ui.ts';

export async function openInEditor(ui: Ui): Promise<void> {
  const { selection } = ui.store;
  const { env, readOnly } = ui.swarm.context;
  const path = selection?.item?.path ?? selection?.task?.path ?? selection?.message?.path;
  if (readOnly) return complain(ui, 'swarmtop was started with --read-only.');
  if (!selection || !path) return complain(ui, 'Nothing that has a file is selected.');
  if (selection.view.source.host) return complain(ui, `That file is on ${selection.view.source.host}: ${path}`);
  if (!isAbsolute(path) || !tryStat(path)?.isFile()) return complain(ui, `Not a file: ${path}`);
  const editor = env.VISUAL || env.EDITOR || 'vi';
  await ui.shell.lend(async () => {
    // The variable may hold arguments, so a shell reads it. The path is only ever a parameter.
    const code = await new Promise((resolve) => {
      spawn('/bin/sh', ['-c', `${editor} "$1"`, 'sh', path], { stdio: 'inherit', env })
        .on('error', resolve)
        .on('exit', resolve);
    });
    if (code !== 0) complain(ui, `${editor} ended with ${code}. Set EDITOR to the editor that you use.`);
  });
}

export function copyReference(ui: Ui): void {
  const { row, marked } = ui.store;
  const refs = marked.map(({ item, task, message, agent }) => (item ?? message ?? task ?? agent)?.ref);
  copy(ui, refs.length > 0 ? refs.join(' ') : row?.ref, 'Nothing is selected.');
}

export function copyLine(ui: Ui): void {
  copy(ui, ui.store.selection?.item?.line, 'This item has no line to give an agent.');
}

function copy(ui: Ui, text: string | null | undefined, otherwise: string): void {
  if (!text) return complain(ui, otherwise);
  ui.shell.copy(text);
  notify(ui, `Copied: ${text}`);
}
