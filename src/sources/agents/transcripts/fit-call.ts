/** Finds the one open call that a dialog is about, and makes from it a request that is whole at any pane size. */
import { resolve } from 'node:path';
import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import { isMissing, readBytes } from '../../../files/read-bytes.ts';
import { tryStat } from '../../../files/try-stat.ts';
import type { AgentRequest } from '../../../model/agent-request.ts';
import { LIMITS } from '../../../model/limits.ts';
import { type FileChange, requestFor, signed, type ToolRequest, type ToolUse } from '../../shared/requests/tool-use.ts';
import { withoutSpaces } from '../screen/lines.ts';
import type { OpenCall } from './conversation.ts';
import { type Excerpt, wordsOf } from './format.ts';

export interface Candidate {
  call: OpenCall;
  /** The folder that its transcript gives, or else the agent's. */
  folder: string;
  /** Whether its transcript is known to be this agent's. */
  isOwn: boolean;
}

export interface Fit {
  /** What to show in place of the screen's request, if anything. */
  request: AgentRequest | null;
  /** Set if the request is that one call. */
  callId: string | null;
  /** Why, in a sentence for `agent explain`. */
  reason: string;
}

export const noFit = (reason: string): Fit => ({ request: null, callId: null, reason });

/**
 * `shown` is the request as the screen has it. `knowsEveryCall` says that the dialog's call is surely among the
 * candidates. Without that, a piece of text proves nothing, because a call that is not known may have it too.
 */
export function fitDialog(
  shown: AgentRequest,
  excerpt: Excerpt,
  candidates: readonly Candidate[],
  knowsEveryCall: boolean,
): Fit {
  const parts = excerpt.parts.flatMap((part) => withoutSpaces(part).split('…')).filter(Boolean);
  const whole = excerpt.isWhole ? withoutSpaces(excerpt.parts.join('')) : null;
  // A call of another type is a rival too: a program may draw a command as an edit, or have a tool that is not known.
  const fitting = candidates
    .map((candidate) => ({ ...candidate, ...describe(candidate) }))
    .filter(({ text, call }) => {
      const { use } = call;
      if (excerpt.names) return use.type === 'other' && plainly([use.server, use.tool]) === plainly(excerpt.names);
      return whole !== null && use.type === 'command' ? text === whole : parts.every((part) => text.includes(part));
    });
  const [first, ...others] = fitting;
  if (!first) return noFit('The dialog fits no open call.');
  if (others.length > 0) {
    const isSame = others.every(({ request }) => JSON.stringify(request) === JSON.stringify(first.request));
    const known = isSame && !shown.partial ? { folder: first.request.folder } : { partial: true };
    return { request: { ...shown, ...known }, callId: null, reason: `The dialog fits ${fitting.length} open calls.` };
  }
  const { call, request, isExact, isOwn } = first;
  if (!isExact || (excerpt.type ?? request.type) !== request.type)
    return noFit('The open call may not be what the dialog would do.');
  if (!knowsEveryCall || (!isOwn && parts.length === 0))
    return noFit('The dialog may be about a call that is in no transcript which was read.');
  const asked = request.questions ? { ...request, ...pagesLeft(shown, request) } : request;
  return taken({ ...asked, choices: shown.choices, blocked: shown.blocked }, call);
}

const plainly = (names: readonly (string | undefined)[]) =>
  names.map((name) => name?.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')).join(' ');

const taken = (request: AgentRequest, { step }: OpenCall): Fit => ({
  request,
  callId: step.id,
  reason: `The dialog is about the call ${step.id}.`,
});

/**
 * A pane can be so small that a form or a plan shows no menu that is understood. The request is then whole, but has no
 * choices, so it can be read here and answered only in the pane.
 */
export function fitUnreadScreen(screen: string, candidates: readonly Candidate[]): Fit {
  const [only, another] = candidates;
  if (!only?.isOwn || another) return noFit('The screen is not understood.');
  const { questions, ...request } = describe(only).request;
  const shows = (text: string) => wordsOf(screen).join('').includes(wordsOf(text).join(''));
  const isShown = request.type === 'plan' ? /\bplan\b/i.test(screen) : questions?.some(({ text }) => shows(text));
  const blocked = 'its pane does not show its choices yet, or is too small for them';
  return isShown ? taken({ ...request, choices: [], blocked }, only.call) : noFit('The screen is not understood.');
}

/** The text has the whole form. What can be answered is the page on screen, with its own choices, and those after it. */
function pagesLeft(shown: AgentRequest, { questions = [] }: ToolRequest): Partial<AgentRequest> {
  const [page] = shown.questions ?? [];
  const matching = questions.filter(({ text }) => page && withoutSpaces(text).includes(withoutSpaces(page.text)));
  const [asked, another] = matching;
  if (!page || !asked || another) return { summary: shown.summary, questions: shown.questions };
  const left = [{ ...page, text: asked.text }, ...questions.slice(questions.indexOf(asked) + 1)];
  return { summary: requestFor({ type: 'question', questions: left }).summary, questions: left };
}

interface Description {
  request: ToolRequest;
  /** All that a dialog may show of the call, without spaces. */
  text: string;
  /** False if the program would have to guess how to carry the call out. */
  isExact: boolean;
}

const described = new WeakMap<ToolUse, { version: string; description: Description }>();

/** An edit is compared with its file, and a plan is read from its file, again whenever those change. */
function describe({ call: { use }, folder }: Candidate): Description {
  const paths = use.type === 'edit' ? use.changes.map(({ path }) => path) : ['file' in use && use.file];
  const version = [folder, ...paths.map((path) => path && tryStat(resolve(folder, path))?.ctimeMs)].join('\n');
  const known = described.get(use);
  const description = known?.version === version ? known.description : describeAfresh(use, folder);
  described.set(use, { version, description });
  return description;
}

function describeAfresh(use: ToolUse, folder: string): Description {
  const having = (request: ToolRequest, text: string, isExact = true) => ({
    request,
    text: withoutSpaces(text),
    isExact,
  });
  switch (use.type) {
    case 'command':
      return having({ ...requestFor(use), folder: resolve(folder, use.folder ?? '') }, use.command);
    case 'edit': {
      const absolute = use.changes.map((change) => ({
        ...change,
        path: resolve(folder, change.path),
        movedTo: change.movedTo && resolve(folder, change.movedTo),
      }));
      const compared = absolute.map(withFileDiff);
      const changes = absolute.map((change, index) => compared[index] ?? change);
      const text = [...absolute, ...changes].map(({ path, movedTo = '', hunks }) => [path, movedTo, hunks].join('\n'));
      return having({ ...requestFor({ ...use, changes }, folder), folder }, text.join('\n'), !compared.includes(null));
    }
    case 'plan': {
      const text = (use.file && fileText(resolve(folder, use.file))) || use.text;
      return having(requestFor({ ...use, text }), text, text !== '');
    }
    default: {
      const request = requestFor(use, folder);
      return having(request, request.text);
    }
  }
}

/** `null` for a missing file, and `undefined` for one that is too large, is not text or cannot be read. */
function fileText(path: string): string | null | undefined {
  try {
    const bytes = readBytes(path, LIMITS.smallFileBytes);
    return bytes?.includes(0) ? undefined : (bytes?.toString() ?? null);
  } catch (error) {
    return isMissing(error) ? null : undefined;
  }
}

/** Past this many changed lines, finding the shortest diff takes long and helps nobody. */
const MOST_COMPARED_LINES = 1000;

/** The change with its place in the file and all that it removes. `null` if it does not apply to the file. */
function withFileDiff(change: FileChange): FileChange | null {
  const before = change.apply ? fileText(change.path) : undefined;
  if (before === undefined) return change;
  const after = change.apply?.(before ?? '') ?? null;
  if (after === null) return null;
  const options = { context: 3, maxEditLength: MOST_COMPARED_LINES };
  const patch = structuredPatch('', '', before ?? '', after, undefined, undefined, options);
  const hunks = patch
    ? formatPatch(patch, OMIT_HEADERS).replace(/\r?\n$/, '')
    : ['@@ the whole file @@', ...signed('-', before ?? ''), ...signed('+', after)].join('\n');
  const written = before === null ? 'Create' : 'Edit';
  const verb = change.verb === 'Delete' ? change.verb : written;
  return { ...change, verb, hunks: hunks.replaceAll('\r\n', '\n') };
}
