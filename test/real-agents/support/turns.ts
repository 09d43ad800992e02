/** What a test can make the scripted model do. One turn is the reply to one request of the agent program. */

export interface Question {
  question: string;
  options: string[];
  /** The short title of the question's tab. */
  header?: string;
  multiSelect?: boolean;
}

export interface ToolCall {
  name: string;
  input: unknown;
}

export type Turn =
  | { kind: 'say'; text: string }
  | { kind: 'run'; commands: string[] }
  | { kind: 'write'; path: string; content: string }
  | { kind: 'ask'; questions: Question[] }
  | { kind: 'plan'; text: string }
  | { kind: 'call'; calls: ToolCall[] }
  | { kind: 'slow'; released: Promise<void>; next: Turn }
  | { kind: 'error'; message: string }
  | { kind: 'limit' };

/** Ends the agent's turn with these words. */
export const say = (text: string): Turn => ({ kind: 'say', text });

/** Asks to run each shell command, all in one reply, so that a second one queues behind the first. */
export const run = (...commands: string[]): Turn => ({ kind: 'run', commands });

/** Asks to write a file. The path is relative to the agent's repository. */
export const edit = (path: string, content: string): Turn => ({ kind: 'write', path, content });

/** Asks the user one or more multiple-choice questions. Codex takes this only in its plan mode. */
export const ask = (...questions: Question[]): Turn => ({ kind: 'ask', questions });

/** Proposes a plan. The program must be in its plan mode: start it with `planMode: true`. */
export const plan = (text: string): Turn => ({ kind: 'plan', text });

/** Calls one of the program's tools by its own name, for whatever the other turns do not cover. */
export const callTool = (name: string, input: unknown): Turn => ({ kind: 'call', calls: [{ name, input }] });

/** Keeps the agent working until the test calls `release()`, and then replies with `next`. */
export function slow(next: Turn = say('Done.')): Turn & { release(): void } {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  return { kind: 'slow', released, next, release };
}

/** Fails this request and its retries with an API error, until the test scripts another turn. */
export const apiError = (message = 'The scripted model failed'): Turn => ({ kind: 'error', message });

/** Refuses this request and its retries as over the usage limit, until the test scripts another turn. */
export const usageLimit = (): Turn => ({ kind: 'limit' });
