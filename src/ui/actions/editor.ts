import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { decode } from '../../files/encoding.ts';
import { tryStat } from '../../files/try-stat.ts';
import { causeOf } from '../../model/errors.ts';
import type { Ui } from '../ui.ts';
import { warn } from './notices.ts';
import { runInTerminal } from './run-in-terminal.ts';

export async function openInEditor(ui: Ui): Promise<void> {
  const { selection } = ui.store;
  const { readOnly } = ui.swarm.context;
  const path = selection?.item?.path ?? selection?.task?.path ?? selection?.message?.path;
  if (readOnly) return warn(ui, 'swarmtop was started with --read-only.');
  if (!selection || !path) return warn(ui, 'Nothing that has a file is selected.');
  if (selection.view.source.host) return warn(ui, `That file is on ${selection.view.source.host}: ${path}`);
  if (!isAbsolute(path) || !tryStat(path)?.isFile()) return warn(ui, `Not a file: ${path}`);
  await runInTerminal(ui, editorFor(ui, path));
}

function editorFor({ swarm: { context } }: Ui, path: string) {
  const variable = context.env.VISUAL ? 'VISUAL' : 'EDITOR';
  const command = context.env[variable] || 'vi';
  return { command, variable, script: `${command} "$1"`, path };
}

/** Lets the owner write a text in their editor. If that does not end well, `done` gets the old text and the reason. */
export async function editInEditor(
  ui: Ui,
  text: string,
  done: (text: string, failure: string | null) => void,
): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'swarmtop-text-'));
  const path = join(folder, 'text.md');
  writeFileSync(path, text);
  await runInTerminal(ui, editorFor(ui, path), (failure) => {
    try {
      done(failure ? text : decode(readFileSync(path)).text.trimEnd(), failure);
      rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      done(text, `${path}: ${causeOf(error)}. The file has been kept.`);
    }
  });
}
