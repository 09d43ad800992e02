import { aMessage, aQuestion, boardFiles } from './bbs-files.ts';
import { chatFiles } from './chat-files.ts';
import { shopFiles } from './mediator-files.ts';
import { pondFiles } from './pond-files.ts';
import { aScratch } from './scratch.ts';

/** A project with a mediator, a board and a chat, and a Pond in the usual place. */
export function aWholeSwarm() {
  const scratch = aScratch({ ...shopFiles(), ...boardFiles([aMessage(1), aQuestion(2)]), ...chatFiles() });
  for (const [path, text] of Object.entries(pondFiles({ under: `${scratch.home}/.openclaw/` }))) {
    scratch.write(path, text);
  }
  return scratch;
}
