import type { Command } from 'commander';
import { toNumber } from './action-command.ts';
import type { AskOptions } from './ask.ts';
import { declareCommand } from './declare.ts';
import type { Flags } from './session.ts';

/** Declares `swarmtop ask`. It opens no swarm, and loads its code only when it runs. */
export function addAskCommand(program: Command): void {
  const example = 'ask "Which database?" --option Postgres --option SQLite --timeout 600';
  const collect = (value: string, values: string[] = []) => [...values, value];
  declareCommand(program, 'ask', 'Ask the owner a question, and wait for the answer', example)
    .argument('<text>', 'the question')
    .option('--option <text>', 'an answer to choose from (repeatable); with none, any text will do', collect)
    .option('--timeout <seconds>', 'withdraw the question after this long, and exit with 4', toNumber)
    .action(async (text: string, options: AskOptions) =>
      (await import('./ask.ts')).askOwner(program.opts<Flags>(), text, options),
    );
}
