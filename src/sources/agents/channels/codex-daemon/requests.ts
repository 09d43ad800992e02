/** Turns a request of Codex's daemon into one for the owner, and the owner's answer into the daemon's reply. */
import * as z from 'zod/mini';
import type { AgentRequest, Answer, RequestChoice, RequestQuestion } from '../../../../model/agent-request.ts';
import { fingerprint } from '../../../../model/fingerprint.ts';
import { isRecord } from '../../../../model/json-value.ts';
import { printableJson } from '../../../../model/text.ts';
import { type FileChange, questionsRequest, requestFor, signed } from '../../../shared/requests/tool-use.ts';
import { commandSummary, summaryOf } from '../../screen/dialog.ts';
import { answersFor, answerTextsOf, chosenOption } from '../fit-answer.ts';

const COMMAND_APPROVAL = 'item/commandExecution/requestApproval';
export const EDIT_APPROVAL = 'item/fileChange/requestApproval';
const QUESTIONS = 'item/tool/requestUserInput';

/** The daemon also sends requests that its terminal answers by itself, such as for a new token. */
export const isForThePerson = (method: string): boolean => /\/(requestApproval|requestUserInput|request)$/.test(method);

export interface OpenRequest {
  id: string | number;
  method: string;
  params: Record<string, unknown>;
  /** For an edit, the changes of the item that it names. */
  changes?: unknown;
}

/** `endsTurn` means that Codex then waits for a prompt. With no `result`, the turn has to be interrupted instead. */
export interface Reply {
  result: object | null;
  endsTurn: boolean;
}

export interface UnderstoodRequest {
  request: AgentRequest;
  /** Throws a usage error for an answer that the request does not take. */
  replyTo(answer: Answer): Reply;
}

type Option = RequestChoice & { decision: unknown };

/** A daemon numbers its requests from 0 again after a restart, so the number alone does not name one. */
export const keyOf = ({ id, params }: OpenRequest): string => fingerprint([id, params.threadId, params.itemId]);

/** `null` for a request that is not understood, which is then left to the screen. */
export function parseDaemonRequest(open: OpenRequest, folder: string): UnderstoodRequest | null {
  const understood = READERS.get(open.method)?.(open, folder);
  if (!understood) return null;
  // A request is matched to its pane by its summary, so that is worded as the screen's is.
  const summary = summaryOf(understood.request.summary);
  return { ...understood, request: { ...understood.request, summary, id: keyOf(open) } };
}

const READERS = new Map<string, (open: OpenRequest, folder: string) => UnderstoodRequest | null>([
  [COMMAND_APPROVAL, readCommand],
  [EDIT_APPROVAL, readEdit],
  [QUESTIONS, readQuestions],
]);

const YES: Option = { label: 'Yes, proceed', effect: 'allow', decision: 'accept' };
const NO: Option = { label: 'No, and tell Codex what to do differently', effect: 'deny', decision: 'cancel' };

function approval(request: Omit<AgentRequest, 'choices'>, options: Option[]): UnderstoodRequest {
  return {
    request: { ...request, choices: options.map(({ label, effect }) => ({ label, effect })) },
    replyTo(answer) {
      // Every approval takes `cancel`, which is what Escape sends.
      const { decision } = answer.is === 'deny' ? NO : chosenOption(options, answer);
      return { result: { decision }, endsTurn: decision === 'cancel' };
    },
  };
}

const commandSchema = z.object({
  kind: z.optional(z.literal('command')),
  command: z.string(),
  cwd: z.nullish(z.string()),
  reason: z.nullish(z.string()),
  networkApprovalContext: z.optional(z.unknown()),
  additionalPermissions: z.optional(z.unknown()),
  availableDecisions: z.nullish(z.array(z.unknown())),
});

function readCommand({ params }: OpenRequest, folder: string): UnderstoodRequest | null {
  const { data } = commandSchema.safeParse(params);
  if (!data) return null;
  const command = withoutShell(data.command);
  const details = [
    data.cwd && data.cwd !== folder && `In: ${data.cwd}`,
    data.networkApprovalContext && `Network access: ${printableJson(data.networkApprovalContext)}`,
    data.additionalPermissions && `Further permissions: ${printableJson(data.additionalPermissions)}`,
    data.reason && `Reason: ${data.reason}`,
  ].filter(Boolean);
  const text = [command, details.join('\n')].filter(Boolean).join('\n\n');
  const options = (data.availableDecisions ?? ['accept', 'cancel']).flatMap(commandOption);
  return approval({ type: 'command', summary: commandSummary(command), text, folder: data.cwd }, options);
}

/** Codex wraps a command in `bash -lc '...'`. The wrapper is dropped only where no escape has to be undone. */
function withoutShell(command: string): string {
  const wrapped =
    /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/bin\/(?:ba|z)?sh -l?c (?:'([^']*)'|"([^"\\$`]*)"|([\w./-]+))$/;
  const [, single, double, bare] = wrapped.exec(command) ?? [];
  return single ?? double ?? bare ?? command;
}

/** A decision that is not understood is not offered. */
function commandOption(decision: unknown): Option[] {
  if (decision === 'accept') return [YES];
  if (decision === 'cancel') return [NO];
  if (decision === 'decline') return [{ label: 'No, continue without running it', effect: 'deny', decision }];
  if (decision === 'acceptForSession') {
    return [{ label: "Yes, and don't ask again in this session", effect: 'widen', decision }];
  }
  const amendment = isRecord(decision) ? decision.acceptWithExecpolicyAmendment : null;
  const prefix = isRecord(amendment) ? amendment.execpolicy_amendment : null;
  if (!Array.isArray(prefix)) return [];
  const label = `Yes, and don't ask again for commands that start with \`${prefix.join(' ')}\``;
  return [{ label, effect: 'widen', decision }];
}

const changesSchema = z.array(
  z.object({
    path: z.string(),
    kind: z.object({ type: z.enum(['add', 'delete', 'update']), move_path: z.nullish(z.string()) }),
    diff: z.string(),
  }),
);

function readEdit({ params, changes }: OpenRequest, folder: string): UnderstoodRequest | null {
  const { data } = changesSchema.safeParse(changes);
  // With `grantRoot`, a yes also allows later writes below that folder.
  if (!data?.length || params.grantRoot) return null;
  const label = "Yes, and don't ask again for these files";
  const options: Option[] = [YES, { label, effect: 'widen', decision: 'acceptForSession' }, NO];
  return approval({ ...requestFor({ type: 'edit', changes: data.map(changeOf) }, folder), folder }, options);
}

/** The `diff` of an added or deleted file is its plain content. */
function changeOf({ path, kind, diff }: z.infer<typeof changesSchema>[number]): FileChange {
  if (kind.type === 'add') return { verb: 'Create', path, hunks: signed('+', diff).join('\n') };
  if (kind.type === 'delete') return { verb: 'Delete', path, hunks: signed('-', diff).join('\n') };
  return { verb: 'Edit', path, movedTo: kind.move_path ?? undefined, hunks: diff.replace(/\n$/, '') };
}

const questionsSchema = z.array(
  z.object({
    id: z.string(),
    question: z.string(),
    isOther: z.nullish(z.boolean()),
    isSecret: z.nullish(z.boolean()),
    options: z.nullish(z.array(z.object({ label: z.string(), description: z.optional(z.string()) }))),
  }),
);

function readQuestions({ params }: OpenRequest): UnderstoodRequest | null {
  const asked = questionsSchema.safeParse(params.questions).data ?? [];
  const questions = asked.map(
    ({ question, options, isOther }): RequestQuestion => ({
      text: question,
      choices: (options ?? []).map((option) => ({ ...option, effect: 'other' })),
      multiple: false,
      freeText: Boolean(isOther) || !options?.length,
    }),
  );
  const request = questionsRequest(questions);
  // A secret should not pass through a command line or the audit trail.
  if (!request || asked.some(({ isSecret }) => isSecret)) return null;
  return {
    request: { ...request, choices: questions[0]?.choices ?? [] },
    replyTo(answer) {
      if (answer.is === 'deny') return { result: null, endsTurn: true };
      const answers = answersFor(questions, answer).map((given, at) => [
        asked[at]?.id,
        { answers: answerTextsOf(questions[at], given) },
      ]);
      return { result: { answers: Object.fromEntries(answers) }, endsTurn: false };
    },
  };
}
