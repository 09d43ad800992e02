/** What a running agent asks its owner. Import the types with `import type`, so that zod is not loaded. */
import * as z from 'zod';

const choiceSchema = z.object({
  label: z.string(),
  /** `allow` is for this once. `widen` allows and also changes a rule or a mode. */
  effect: z.enum(['allow', 'widen', 'deny', 'other']).catch('other'),
  /** What the program says about the choice, below its label. */
  description: z.string().optional(),
});

const questionSchema = z.object({
  text: z.string(),
  choices: z.array(choiceSchema),
  /** Whether several choices may be picked. */
  multiple: z.boolean(),
  /** Whether the owner may type an answer of their own. */
  freeText: z.boolean(),
});

export const agentRequestSchema = z.object({
  /** Names this one request. Once it is answered, the next has another id even if it asks the same. */
  id: z.string().optional(),
  type: z.enum(['command', 'edit', 'question', 'plan', 'trust', 'limit', 'other']).catch('other'),
  /** One line for a list, such as `Run npm test`. */
  summary: z.string(),
  /** The command, edit, plan or questions. It is whole unless the request is `partial`. */
  text: z.string(),
  /** How `text` is drawn: an edit as a unified diff, a plan as Markdown. Without this it is plain text. */
  format: z.enum(['diff', 'markdown']).optional().catch(undefined),
  /** Where a command would run. In the snapshot it is `null` where that is not known. */
  folder: z.string().nullable().optional(),
  /** In the program's order: choice number 1 is the first. With several questions, those of the first open one. */
  choices: z.array(choiceSchema),
  /** For the type `question`: those that can be read in full. A screen shows one of a set at a time. */
  questions: z.array(questionSchema).optional(),
  /** Set when `text` is only what the pane shows, and is not known to be all of the request. */
  partial: z.boolean().optional(),
  /** Why it can be answered only in its own pane, as a clause. */
  blocked: z.string().optional(),
});

export type RequestChoice = z.infer<typeof choiceSchema>;
export type RequestQuestion = z.infer<typeof questionSchema>;
export type AgentRequest = z.infer<typeof agentRequestSchema>;

/** The answer to one question: positions in its `choices`, counted from 0, or the owner's own words. */
export type QuestionAnswer = { choices: number[] } | { text: string };

/** What the owner decided about a request. */
export type Answer =
  | { is: 'allow' }
  | { is: 'deny'; note: string | null }
  /** One answer for each open question, from the first. A request with no questions takes one choice. */
  | { is: 'answers'; answers: QuestionAnswer[] };

/** What was seen after an answer or a prompt was sent. If nothing was sent, a refusal is thrown instead. */
export interface DeliveryReceipt {
  /** Whether the agent was seen to take it. */
  taken: boolean;
  /** What was seen, as a clause with no full stop: `the request is gone and the agent is working`. */
  note: string;
  /** How it was taken, if not as it was meant: `as a message, because …`. */
  caveat?: string;
  /** A denial was passed on, but the program ignores it if the request was allowed in its terminal first. */
  mayBeIgnored?: boolean;
}
