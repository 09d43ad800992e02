/** What the optional plugin's hooks have heard: exact requests, an agent's last words, and why a turn failed. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../../../../files/json.ts';
import { Reader } from '../../../../files/reader.ts';
import type { AgentRequest } from '../../../../model/agent-request.ts';
import { isRecord, textOf } from '../../../../model/json-value.ts';
import { SECOND } from '../../../../model/time.ts';
import { type PendingQuestion, readPending } from '../../../shared/requests/pending.ts';
import type { Context } from '../../../system.ts';
import { withoutSpaces } from '../../screen/lines.ts';
import type { ProgramChannel, ProgramReport, ReportedState } from '../../sending/channel.ts';
import { identityOf } from '../claude-record.ts';
import type { LiveClaudeSessions, LiveSession } from '../live-claude-sessions.ts';
import { isOpenIn, requestOf } from './permission-request.ts';
import { belongsTo, pluginFolders } from './state-folders.ts';

/** The values of a `StopFailure`'s `error` which mean that the agent can go on once a limit is lifted. */
const LIMIT_ERRORS = ['rate_limit', 'billing_error'];

interface EndedTurn {
  session: string | null;
  event: string | null;
  state: ReportedState;
}

export function claudePluginChannel(context: Context, sessions: LiveClaudeSessions): ProgramChannel {
  const folders = pluginFolders(context.stateFolder);
  const reader = new Reader(null);
  const sending = () => import('./send.ts');

  function askingReport(session: LiveSession, requests: PendingQuestion[]): ProgramReport[] {
    const [pending, another] = requests
      .filter(belongsTo(session.process.pid))
      .filter(({ question }) => isOpenIn(session, question));
    if (!pending) return [];
    const request = { ...requestOf(pending.question), id: pending.id };
    return [
      {
        ...identityOf(session),
        state: 'asking',
        request,
        // While the session waits on a further request, nothing but its pane shows that this one was answered there.
        isStillShown: (dialog) => !another && !isOtherCommand(request, dialog),
        evidence: `its PermissionRequest hook (process ${pending.waiter.pid}) waits for an answer`,
        answer: async (answer) => (await sending()).sendAnswer(sessions, session, pending, answer),
      },
    ];
  }

  function idleReport(session: LiveSession, prompts: PendingQuestion[]): ProgramReport[] {
    const stored = reader.file(join(folders.turns, `${session.process.pid}.json`), parseEndedTurn);
    const turn = stored?.value.session === session.id ? stored.value : null;
    // No hook runs when the owner interrupts a turn, so the file then stays as the prompt left it.
    const wasInterrupted = stored?.value.event === null && stored.modifiedMs >= (session.promptedMs ?? 0) - SECOND;
    const pending = prompts.findLast(belongsTo(session.process.pid));
    if (!turn && !wasInterrupted && !pending) return [];
    return [
      {
        ...identityOf(session),
        ...(turn?.state ?? { state: 'idle', hasFinishedTurn: false, lastWords: null }),
        evidence: turn
          ? `its ${turn.event} hook ran at the end of its last turn`
          : 'its hooks have seen no turn finish',
        ...(pending && { prompt: async (text) => (await sending()).sendPrompt(sessions, session, pending, text) }),
      },
    ];
  }

  async function look(): Promise<ProgramReport[]> {
    if (!existsSync(folders.root)) return [];
    const live = await sessions.read();
    return reader.readAll(() => {
      const requests = readPending(reader, folders.requests);
      const prompts = readPending(reader, folders.prompts);
      return live.flatMap((session) =>
        session.status === 'idle' ? idleReport(session, prompts) : askingReport(session, requests),
      );
    });
  }

  return { name: "swarmtop's plugin for Claude Code", look, folders: [folders.requests, folders.turns] };
}

/** A subagent's request has no hook that waits, but its dialog may have taken the place of this one. */
function isOtherCommand(request: AgentRequest, dialog: AgentRequest | null): boolean {
  if (request.type !== 'command' || !dialog || dialog.partial) return false;
  return !withoutSpaces(dialog.text).includes(withoutSpaces(request.text.trim().split('\n', 1)[0] ?? ''));
}

function parseEndedTurn(text: string): EndedTurn {
  const input = parseJson(text);
  const { session_id, hook_event_name, last_assistant_message, error } = isRecord(input) ? input : {};
  const origin = { session: textOf(session_id), event: textOf(hook_event_name) };
  const lastWords = textOf(last_assistant_message);
  if (origin.event !== 'StopFailure') return { ...origin, state: { state: 'idle', hasFinishedTurn: true, lastWords } };
  const state = LIMIT_ERRORS.includes(textOf(error) ?? '') ? 'limited' : 'failed';
  return { ...origin, state: { state, reason: lastWords ?? textOf(error) ?? 'Its turn ended with an error' } };
}
