/** The files that are kept about an agent: what it is, and how it ended. */
import * as z from 'zod/mini';

const text = z.nullable(z.string());
const processSchema = z.object({ pid: z.int().check(z.positive()), start: text, host: text, namespace: text });

export const recordSchema = z.object({
  /** As in `RunningAgent`. Its fingerprint is the agent's key, which names the record. */
  identity: z.string(),
  id: z.string(),
  /** The name that the user gave its session. */
  name: text,
  program: z.string(),
  folder: z.string(),
  /** The options that it is resumed with. What looks like a secret in them is masked. */
  options: z.optional(z.array(z.string())),
  session: z.nullable(z.object({ id: z.string(), transcript: text })),
  process: processSchema,
  /** The file that its program removes when it exits cleanly. */
  liveFile: text,
  tmux: z.nullable(
    z.object({
      socket: z.string(),
      server: processSchema,
      session: z.string(),
      /** The pane's key, and its `@swarmtop-agent` option. */
      pane: z.string(),
      tag: z.string(),
      /** Whether the agent is all that the server runs, so that the server ends with it. */
      isAlone: z.boolean(),
    }),
  ),
  /** Its places in teams, each a source's path and an id. A ref would mean another team's agent in another folder. */
  links: z.array(z.string()),
  /** Whether it was working or asking. */
  isBusy: z.boolean(),
  /** Whether it had answers that the owner had not read. */
  hasUnread: z.optional(z.boolean()),
});

export const endingSchema = z.object({
  /** When it was first missed. */
  at: z.number().check(z.gte(0), z.lte(2 ** 47)),
  /** `stopped` is by swarmtop, and `quit` is a clean exit. Of one that `vanished`, nothing says how it ended. */
  how: z.enum(['stopped', 'quit', 'vanished', 'server-ended']),
  inMidTurn: z.boolean(),
});

export type AgentRecord = z.infer<typeof recordSchema>;
export type Ending = z.infer<typeof endingSchema>;
export type EndedAgent = AgentRecord & { key: string; ending: Ending };

/** An agent that vanished between turns has crashed only if it held a task, which its record cannot know. */
export const isCrash = ({ how, inMidTurn }: Ending, holdsTask = false): boolean =>
  how === 'server-ended' || (how === 'vanished' && (inMidTurn || holdsTask));

/** How it ended, in a few words. */
export function describeEnding({ how, inMidTurn }: Ending): string {
  if (how === 'server-ended') return `its tmux server ended${inMidTurn ? ' in mid-turn' : ''}`;
  if (how === 'stopped') return 'stopped';
  return inMidTurn ? 'ended in mid-turn' : 'exited';
}
