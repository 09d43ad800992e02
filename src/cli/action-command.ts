import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Action, Input, Inputs } from '../model/action.ts';
import { declareCommand } from './declare.ts';
import type { Flags } from './session.ts';

export function toNumber(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text.trim())) throw new InvalidArgumentError('It must be a number.');
  return Number(text);
}

const PLACEHOLDERS: Partial<Record<Input['type'], string>> = { flag: '', list: ' <value...>', number: ' <number>' };

export function optionFor({ name, help, type, choices, required, valueName }: Input): Option {
  const value = valueName ? ` [${valueName}]` : (PLACEHOLDERS[type] ?? ' <text>');
  const notes = `${choices ? `: ${choices.join(', ')}` : ''}${required ? ' (required)' : ''}`;
  const option = new Option(`--${name}${value}`, help + notes);
  return type === 'number' ? option.argParser(toNumber) : option;
}

function addRefArgument(command: Command, { target, targetOptional, takesSeveral }: Action): void {
  const ref = takesSeveral ? 'ref...' : 'ref';
  const noun = target === 'subject' ? 'task, agent or inbox item' : target;
  command.argument(targetOptional ? `[${ref}]` : `<${ref}>`, `the ${noun}: its id, or the start of it`);
}

/** The command line of an action, from its declaration. */
export function addActionCommand(program: Command, action: Action): void {
  const command = declareCommand(program, action.command, action.help, action.example);
  const takesRef = action.target !== 'source' && action.target !== 'folder';
  const positional = action.inputs.filter((input) => input.positional);
  // Commander takes several words only in the last argument, so there REF... and TEXT are parted once they are read.
  const followsRefs = action.takesSeveral && positional.length === 1;
  if (takesRef) addRefArgument(command, followsRefs ? { ...action, takesSeveral: undefined } : action);
  if (followsRefs) command.allowExcessArguments().usage(`[options] <ref...> <${positional[0]?.name}>`);
  for (const { name, help, type, required, choices } of positional) {
    const word = type === 'list' ? `${name}...` : name;
    const argument = command.createArgument(required ? `<${word}>` : `[${word}]`, choices?.join(' or ') ?? help);
    command.addArgument(type === 'number' ? argument.argParser(toNumber) : argument);
  }
  const named = action.inputs
    .filter((input) => !input.positional)
    .map((input) => ({ input, option: optionFor(input) }));
  for (const { option } of named) command.addOption(option);

  command.action(async () => {
    const values = followsRefs ? [command.args.slice(0, -1), command.args.at(-1)] : [...command.processedArgs];
    const targets: string[] = takesRef ? [values.shift() ?? []].flat() : [];
    const inputs: Inputs = Object.fromEntries([
      ...positional.map(({ name }, index) => [name, values[index]]),
      // Commander takes `--no-x` as "x is false"; to an action it is a flag like any other.
      ...named.map(({ input, option }) => {
        const value = command.getOptionValue(option.attributeName());
        return [input.name, option.negate ? value === false || undefined : value];
      }),
    ]);
    if ((followsRefs || !takesRef) && values[0] === '-' && positional[0]?.type === 'long') {
      const { text } = await import('node:stream/consumers');
      inputs[positional[0].name] = await text(process.stdin);
    }
    const { runAction } = await import('./run-action.ts');
    await runAction(action, targets, inputs, program.opts<Flags>());
  });
}
