/**
 * What every source reports, and what `--json` prints. Import the types with `import type`: only code that
 * checks a snapshot from outside should pay for loading zod.
 */
import * as z from 'zod';
import { agentRequestSchema } from './agent-request.ts';
import { TASK_STATUSES } from './vocabulary.ts';

const time = z.iso.datetime();
const tone = z.enum(['plain', 'muted', 'good', 'warn', 'bad']).catch('plain');
const fact = z.object({ label: z.string(), value: z.string() });
/** The fields that a task, an agent, a message and an inbox item share. `is` says which of the four it is. */
const subject = <const Is extends string>(is: Is) => ({
  is: z.literal(is).catch(is),
  ref: z.string(),
  source: z.string(),
});

const sourceSchema = z.object({
  id: z.string(),
  kind: z.string(),
  name: z.string(),
  path: z.string(),
  /** The name of its repository's folder; `null` for a source that belongs to the user. */
  project: z.string().nullable(),
  /** Set if it is shown only because a running agent works in its project. A bare id then does not name its tasks. */
  viaAgent: z.boolean(),
  /** The machine it was read on; `null` for this one. */
  host: z.string().nullable(),
  /** The agent that may take some of the owner's actions. */
  leader: z.string().nullable(),
  mode: z.string().nullable(),
  /** Short words for the header, such as `frozen`. */
  badges: z.array(z.object({ text: z.string(), tone })),
  /** What waits for an agent of that name, with the line that tells it. It is an item while that agent is idle. */
  waitingWork: z.array(z.object({ agent: z.string(), title: z.string(), line: z.string() })).optional(),
  /** Set while the source cannot be read and its last good view is shown. `since` is when that view was current. */
  stale: z.object({ since: time.nullable(), remedy: z.string() }).nullable(),
  /** Any other facts that the system's own offers need. They are not part of the stable contract. */
  details: z.record(z.string(), z.unknown()),
});

const count = z.number().nullable();
const tokensSchema = z.object({
  /** The totals of its conversation. Input includes what was read from a cache. */
  input: count,
  output: count,
  /** How many tokens its context holds now, and how many fit. */
  context: count,
  window: count,
});

const agentSchema = z.object({
  ...subject('agent'),
  id: z.string(),
  name: z.string(),
  role: z.string().nullable(),
  state: z.enum(['active', 'idle', 'waiting', 'failed', 'stalled', 'gone']).catch('idle'),
  /** A running agent's state in its own word: `working`, `idle`, `asking`, `failed`, `limited`, `gone` or `unknown`. */
  nativeState: z.string().nullable(),
  lastSeen: time.nullable(),
  /** The id of the task that it works on. */
  task: z.string().nullable(),
  /** What it is doing, in a few words. */
  activity: z.string().nullable(),
  folder: z.string().nullable(),
  /** Its tmux pane, such as `%3`. */
  pane: z.string().nullable(),
  /** Where that pane is, once it has been found. `socket` is `null` for the user's default server. */
  tmux: z
    .object({ position: z.string(), socket: z.string().nullable(), command: z.string(), knownBy: z.string() })
    .nullable(),
  /** The agent program that it runs: `claude`, `codex`, `gemini` or a name from the config. */
  program: z.string().nullable(),
  project: z.string().nullable(),
  branch: z.string().nullable(),
  /** When its state began, where that is known. */
  since: time.nullable(),
  pid: z.number().nullable(),
  /** What it is for, in one line. */
  topic: z.string().nullable(),
  /** The start of the last prompt that it was given. */
  prompt: z.string().nullable(),
  /** Its present tool call, in one line. */
  step: z.string().nullable(),
  model: z.string().nullable(),
  tokens: tokensSchema.nullable(),
  /** The other agents, by `ref`, that have changed the same files. */
  overlaps: z.array(z.object({ agent: z.string(), files: z.array(z.string()) })).nullable(),
  /** Set while `swarmtop run` looks after it, and so deals with its result, its error or its crash. */
  isWorker: z.boolean().optional(),
  facts: z.array(fact),
});

export const taskSchema = z.object({
  ...subject('task'),
  id: z.string(),
  title: z.string(),
  status: z.enum(TASK_STATUSES).catch('unknown'),
  nativeStatus: z.string().nullable(),
  agent: z.string().nullable(),
  dependsOn: z.array(z.string()),
  attempts: z.number().nullable(),
  reason: z.string().nullable(),
  updatedAt: time.nullable(),
  createdAt: time.nullable(),
  /** The files that it is to produce, where its system says. */
  outputs: z.array(z.string()).optional(),
  /** What the owner told whoever takes it next, where that is not in its body. */
  hint: z.string().optional(),
  /** Its file, or its address on a forge. */
  path: z.string().nullable(),
  /** Markdown. */
  body: z.string(),
  facts: z.array(fact),
});

export const messageSchema = z.object({
  ...subject('message'),
  id: z.string(),
  from: z.string(),
  to: z.string(),
  type: z.string(),
  summary: z.string(),
  /** The optional fields, under the names that the board uses. */
  fields: z.record(z.string(), z.string()),
  sentAt: time.nullable(),
  path: z.string().nullable(),
  /** Markdown: the detail file, or the whole text. */
  body: z.string(),
});

const queueSchema = z.object({
  source: z.string(),
  order: z.array(z.string()),
  turn: z.string().nullable(),
  lastWrite: z.record(z.string(), time.nullable()),
  locks: z.array(z.object({ agent: z.string(), since: time, stale: z.boolean() })),
  /** The latest entries, oldest first. */
  entries: z.array(z.object({ author: z.string(), at: time.nullable(), text: z.string() })),
});

const turnAnswerSchema = z.object({
  /** Names the turn. */
  turn: z.string(),
  prompt: z.string().nullable(),
  /** The whole answer, in Markdown. */
  text: z.string(),
  at: time.nullable(),
});

const inboxItemSchema = z.object({
  ...subject('item'),
  /** 1: needs a decision. 2: may need a look. 3: a decision that was not delivered, which is not counted. */
  tier: z.literal([1, 2, 3]).catch(2),
  /** One lower-case word, shown in the list, such as `failed`, `question`, `crashed`, `ready` or `overlap`. */
  kind: z.string(),
  subject: z.string(),
  subjectType: z.enum(['task', 'message', 'agent', 'source']).catch('source'),
  title: z.string(),
  why: z.string(),
  /** The agent that it concerns. */
  agent: z.string().nullable(),
  project: z.string().nullable(),
  /** What a running agent asks, with its choices. */
  request: agentRequestSchema.optional(),
  /** For the kind `finished`: the agent's unread answers, oldest first, where they are known whole. `body` has them too. */
  answers: z.array(turnAnswerSchema).optional(),
  /** For an item of a running agent: names this very event, whatever words it is shown in and whoever looks. */
  occurrence: z.string().optional(),
  /** Whether an agent is blocked in `--wait` until this is decided. */
  awaited: z.boolean(),
  /** The ids of the tasks that it blocks directly, besides those that depend on its subject. */
  stops: z.array(z.string()),
  /** How many unfinished tasks it blocks, directly or through their dependencies. */
  holds: z.number(),
  /** Action names, the recommended one first. */
  options: z.array(z.string()),
  /** For each option, what it would do here. For the first option it says why that is recommended. */
  advice: z.record(z.string(), z.string()),
  /** Text that the owner can pass on to the agent. */
  line: z.string().nullable(),
  /** The line is a command of the agent's program. */
  isCommand: z.boolean().optional(),
  since: time.nullable(),
  path: z.string().nullable(),
  /** Markdown. */
  body: z.string(),
});

const problemSchema = z.object({
  source: z.string().nullable(),
  path: z.string(),
  line: z.number().nullable(),
  severity: z.enum(['error', 'warning']).catch('warning'),
  message: z.string(),
  remedy: z.string().nullable(),
});

export const snapshotSchema = z.object({
  version: z.literal(1),
  sources: z.array(sourceSchema),
  agents: z.array(agentSchema),
  tasks: z.array(taskSchema),
  messages: z.array(messageSchema),
  queues: z.array(queueSchema),
  inbox: z.array(inboxItemSchema),
  problems: z.array(problemSchema),
});

export type Fact = z.infer<typeof fact>;
export type SourceInfo = z.infer<typeof sourceSchema>;
export type Badge = SourceInfo['badges'][number];
export type Agent = z.infer<typeof agentSchema>;
export type Tokens = z.infer<typeof tokensSchema>;
export type TurnAnswer = z.infer<typeof turnAnswerSchema>;
export type Task = z.infer<typeof taskSchema>;
export type Message = z.infer<typeof messageSchema>;
export type Queue = z.infer<typeof queueSchema>;
export type InboxItem = z.infer<typeof inboxItemSchema>;
export type Problem = z.infer<typeof problemSchema>;
/** Any record that has a `ref`, and so can be selected in the dashboard or named in a command. */
export type Subject = Task | Message | Agent | InboxItem;
export type Snapshot = z.infer<typeof snapshotSchema>;

/** One source's share of the snapshot. */
export type View = Omit<Snapshot, 'version' | 'sources'> & { source: SourceInfo };
