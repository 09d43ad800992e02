/** The config file. Load this only when there is one: it brings zod along. */
import * as z from 'zod/mini';
import { HOST_FORM, parseHost } from './host.ts';

function isPattern(text: string): boolean {
  try {
    return !new RegExp(text, 'i').test('');
  } catch {
    return false;
  }
}

const about = <T extends z.ZodMiniType>(description: string, schema: T) =>
  z.optional(schema).check(z.describe(description));
const group = <T extends z.core.$ZodLooseShape>(description: string, shape: T) =>
  about(description, z.strictObject(shape, 'must be an object'));
const list = <T extends z.ZodMiniType>(item: T) => z.array(item, 'must be a list');

const text = z.string('must be text').check(z.minLength(1, 'must not be empty'));
const flag = z.boolean('must be true or false');
const amount = z.number('must be a number').check(z.positive('must be above 0'), z.lte(1e6, 'must be at most 1000000'));
const host = text.check(z.refine((spec) => parseHost(spec) !== null, `must be ${HOST_FORM}`));
const pattern = text.check(z.refine(isPattern, 'must be a regular expression that does not match an empty pane'));

const program = z.strictObject(
  {
    name: text,
    commands: about('The names of its executable or script. The default is its name.', list(text)),
    asking: about('Regular expressions for a prompt that waits for an answer.', list(pattern)),
    working: about('Regular expressions for its last lines while it works.', list(pattern)),
    idle: about('Regular expressions for its empty input box.', list(pattern)),
    failed: about('Regular expressions for an error that stopped it.', list(pattern)),
    limited: about('Regular expressions for a usage limit that stopped it.', list(pattern)),
    choose: about('How a numbered choice is picked.', z.enum(['digit', 'arrows'], 'must be "digit" or "arrows"')),
  },
  'must be an object',
);

const SHARED_KEYS = {
  $schema: about('Where an editor finds this schema.', text),
  folders: about('More folders to look in when no --dir is given.', list(text)),
  hosts: about('Machines to show when no --dir is given, each as --host takes it.', list(host)),
  theme: about('The name of a theme, or auto to follow the terminal.', text),
  keys: about("An action's or dashboard command's name, and its key.", z.record(z.string(), text, 'must be an object')),
  mouse: about('Whether the dashboard takes clicks and the wheel.', flag),
  transcripts: about("Read the running agents' transcripts, for whole requests and answers.", flag),
  ascii: about(
    'Draw with ASCII only; auto follows the locale.',
    z.union([flag, z.literal('auto')], 'must be true, false or "auto"'),
  ),
  // Three of these serve one system each. They stay here because they were released in this group.
  thresholds: group('When something counts as stuck.', {
    stalledMinutes: about('How long an active task may stay unchanged.', amount),
    staleLockMinutes: about("How long a chat member's lock may last.", amount),
    silentMinutes: about('How long a chat member may stay silent.', amount),
    deadTeamHours: about('How long a Claude Code team may be quiet before it counts as dead.', amount),
    lockWaitSeconds: about("How long a change waits for a source's lock.", amount),
  }),
  openclaw: group("OpenClaw's command line.", {
    command: about('The program to run.', text),
    notices: about('Tell agents of changes. Each notice starts a model turn.', flag),
    presence: about('Ask when each agent was last active.', flag),
  }),
  alerts: group('What a new inbox item sets off.', {
    bell: about("Ring the terminal's bell.", flag),
    title: about("Put the count in the terminal's title.", flag),
    desktop: about(
      'Send a desktop notice through the terminal. true guesses which escape sequence it takes.',
      z.union([flag, z.enum(['osc9', 'osc99', 'osc777'])], 'must be true, false, "osc9", "osc99" or "osc777"'),
    ),
    command: about(
      'A shell command that gets each new item as JSON on standard input, and as one line in $SWARMTOP_ALERT.',
      z.nullable(text),
    ),
    afterMinutes: about(
      'Alert only for what has waited this long.',
      z.number('must be a number').check(z.gte(0, 'must not be below 0'), z.lte(1e6, 'must be at most 1000000')),
    ),
  }),
  tmux: group("Agents' panes.", {
    enabled: about('Look for agents in tmux panes.', flag),
    typeDecisions: about('Type a retry, swap, skip or reply to the idle agent that has to act on it.', flag),
    programs: about('More agent programs to recognise.', list(program)),
    promptPatterns: about(
      "Regular expressions for a pane's last lines that mean it waits for an answer. null: the built-in ones.",
      z.nullable(list(pattern)),
    ),
  }),
  start: group('Agents that swarmtop starts.', {
    program: about(
      'The program to start unless another is named. null: the first that is installed.',
      z.nullable(text),
    ),
    commands: about(
      "A program's name, and the command that starts it, as a list of words.",
      z.record(z.string(), list(text), 'must be an object'),
    ),
    prepare: about('A shell command that runs in each new worktree before its agent starts.', z.nullable(text)),
  }),
  ssh: group('Other machines.', {
    command: about("How the other machine's shell starts swarmtop.", text),
  }),
};

export type Config = z.infer<z.ZodMiniObject<typeof SHARED_KEYS>>;

/** What the schema needs to know of a system's own `Setting`. */
interface OwnKey {
  key: readonly [string] | readonly [string, string];
  standard: unknown;
  help: string;
}

function schemaOf({ standard, help }: OwnKey): z.ZodMiniType {
  if (standard === null) return about(help, z.nullable(text));
  if (Array.isArray(standard)) return about(help, list(text));
  if (typeof standard === 'boolean') return about(help, flag);
  return about(help, typeof standard === 'number' ? amount : text);
}

/** The schema of the whole file: the shared keys, and those that the systems declare. */
export function configSchemaWith(settings: readonly OwnKey[]) {
  const groupOf = (name: string) =>
    settings.flatMap((each) => (each.key[0] === name ? [[each.key[1], schemaOf(each)]] : []));
  const own = settings.map((setting): [string, z.ZodMiniType] => {
    const [name, inner] = setting.key;
    return [name, inner ? group(`The settings of ${name}.`, Object.fromEntries(groupOf(name))) : schemaOf(setting)];
  });
  return z.strictObject({ ...SHARED_KEYS, ...Object.fromEntries(own) }, 'must be an object');
}
