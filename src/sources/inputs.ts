/**
 * Zod schemas for an action's inputs. Each also says how the input appears on the command line and in the
 * dashboard's prompt, so one declaration gives the flag, the field, the check and the type. An input is required
 * unless it is wrapped in `optional`.
 */
import * as z from 'zod/mini';
import type { Input, Inputs } from '../model/action.ts';
import { SwarmError } from '../model/errors.ts';

type Placement = Pick<Input, 'positional' | 'ask'>;
type Description = Omit<Input, 'name' | 'required'>;

/** Inputs by name, in kebab case as their flags are spelt. */
export type InputShape = Record<string, z.ZodMiniType>;
export type InputsOf<Shape extends InputShape> = z.output<z.ZodMiniObject<Shape>>;

const descriptions = new WeakMap<z.core.$ZodType, Description>();

function described<Schema extends z.ZodMiniType>(schema: Schema, description: Description): Schema {
  descriptions.set(schema, description);
  return schema;
}

export const optional = z.optional;

export const text = (help: string, placement?: Placement) =>
  described(z.string('must be text'), { help, type: 'text', ...placement });

/** Text that may have several lines. */
export const longText = (help: string, placement?: Placement) =>
  described(z.string('must be text'), { help, type: 'long', ...placement });

/** Text that the dashboard lets the owner pick from the `choices` of the action's offer. */
export const offeredChoice = (help: string, placement?: Placement) =>
  described(z.string('must be text'), { help, type: 'choice', ...placement });

export const oneOf = <const Choice extends string>(choices: readonly Choice[], help: string, placement?: Placement) =>
  described(z.enum(choices, { error: ({ input }) => `is one of ${choices.join(', ')}; not "${input}"` }), {
    help,
    type: 'choice',
    choices,
    ...placement,
  });

export const number = (help: string, placement?: Placement) =>
  described(z.number('must be a number'), { help, type: 'number', ...placement });

export const list = (help: string, placement?: Placement) =>
  described(z.array(z.string(), 'must be a list'), { help, type: 'list', ...placement });

/** A flag is always optional. */
export const flag = (help: string, placement?: Placement) =>
  optional(described(z.boolean('takes no value'), { help, type: 'flag', ...placement }));

/** A flag that the command line may give a value. */
export const flagOrText = (valueName: string, help: string, placement?: Placement) =>
  optional(
    described(z.union([z.boolean(), z.string()], 'must be text'), { help, type: 'flag', valueName, ...placement }),
  );

/** What the command line, the prompt and the manual need to know about the inputs. */
export function describeInputs(shape: InputShape): Input[] {
  return Object.entries(shape).map(([name, schema]) => {
    const isOptional = schema instanceof z.ZodMiniOptional;
    const description = descriptions.get(isOptional ? schema.def.innerType : schema);
    if (!description) throw new Error(`the input "${name}" was not made with the functions of inputs.ts`);
    return { name, ...description, ...(!isOptional && { required: true }) };
  });
}

/** Blank text and an empty list count as not given. */
const withoutBlanks = (inputs: Inputs): Inputs =>
  Object.fromEntries(Object.entries(inputs).filter(([, value]) => value !== undefined && String(value).trim() !== ''));

/** Throws a usage error that names the flag. */
export function parseInputs<Shape extends InputShape>(shape: Shape, inputs: Inputs): InputsOf<Shape> {
  const given = withoutBlanks(inputs);
  const { data, error } = z.object(shape).safeParse(given);
  if (!error) return data;
  const [issue] = error.issues;
  const input = describeInputs(shape).find(({ name }) => name === issue?.path[0]);
  if (!issue || !input) throw error;
  const spelling = input.positional ? input.name.toUpperCase() : `--${input.name}`;
  const fault = input.name in given ? issue.message : `is needed: ${input.help}`;
  throw new SwarmError('usage', `${spelling} ${fault}.`);
}

/** The inputs that are right so far, for an offer, which is made before the owner has filled everything in. */
export function parseInputsSoFar<Shape extends InputShape>(shape: Shape, inputs: Inputs): Partial<InputsOf<Shape>> {
  const valid = Object.entries(withoutBlanks(inputs)).filter(([name, value]) => shape[name]?.safeParse(value).success);
  return Object.fromEntries(valid) as Partial<InputsOf<Shape>>;
}
