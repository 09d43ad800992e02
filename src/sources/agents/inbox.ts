/** The inbox item of a running agent that asks, has failed or crashed, has reached a limit or has finished unseen. */

import type { AgentRequest } from '../../model/agent-request.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { newInboxItem } from '../../model/records.ts';
import type { Agent, InboxItem, Task, TurnAnswer } from '../../model/snapshot.ts';
import { escapeControls, sameName } from '../../model/text.ts';
import { headlineOf, UNKNOWN_STATE } from './read.ts';
import { describeEnding, type EndedAgent, isCrash } from './records/record-file.ts';
import type { RunningAgent } from './running-agent.ts';
import { describeChoices } from './sending/choices.ts';

type Content = Pick<InboxItem, 'tier' | 'kind' | 'title' | 'why' | 'advice' | 'body' | 'request' | 'answers'> & {
  since?: string | null;
  refEnding?: string;
};

/** A request, an error and a screen's text are no Markdown, so they are shown as a block of code. */
const verbatim = (text: string) => text.replace(/^/gm, '    ');

export const activeTasksOf = ({ id }: Agent, tasks: readonly Task[]): Task[] =>
  tasks.filter(({ status, agent }) => status === 'active' && sameName(agent, id));

/** `agent` is its entry in the snapshot, and `tasks` are those of that entry's source. */
export function itemOf(agent: Agent, running: RunningAgent, tasks: readonly Task[]): InboxItem | undefined {
  const held = activeTasksOf(agent, tasks).map(({ id }) => id);
  const name = nameInTitles(agent, running);
  const content = running.ended ? endedContent(name, running, running.ended, held) : contentOf(name, running);
  if (!content) return undefined;
  const { refEnding = '', ...shown } = content;
  const item = newInboxItem(agent.source, {
    ...shown,
    subject: agent.id,
    subjectType: 'agent',
    agent: agent.id,
    project: running.project,
    stops: content.kind === 'finished' ? [] : held,
    options: Object.keys(content.advice),
    since: content.since ?? agent.since,
    path: running.folder,
    occurrence: fingerprint(occurrenceOf(running, content.request)),
  });
  return { ...item, ref: `${agent.ref}@${content.kind}${refEnding}` };
}

/** A team's agent goes by its name, and any other by what it is for. Claude Code calls every lead `team-lead`. */
function nameInTitles({ name, topic, source }: Agent, { links, program, project }: RunningAgent): string {
  const called = ((links.length === 0 || source === 'claude') && topic) || name;
  return program === null || (called === name && name.includes(`-${project}-`)) ? called : `${called} (${project})`;
}

/** What stays the same while an item's words change, as by a resize or a new topic, and in every swarmtop. */
function occurrenceOf(
  { key, ended, status, reports, transcript, unseenTurn, wait }: RunningAgent,
  request?: AgentRequest,
): unknown[] {
  // The agents that were only waiting when their server ended are one event.
  if (ended && unseenTurn && !isCrash(ended.ending)) return [key, unseenTurn];
  if (ended) return [ended.ending.how === 'server-ended' && !ended.ending.inMidTurn ? ended.tmux?.server : key];
  // A program's record dates the wait, also while the dialog is half drawn or its call is not written yet.
  const askedAt = reports.find(({ state, pid }) => state === 'asking' && pid !== null)?.since;
  if (request) return [key, askedAt ?? wait];
  if (status.state !== 'failed' && status.state !== 'limited') return [key, unseenTurn];
  return [key, transcript?.conversation?.turns.at(-1)?.id, status.reason.replace(/[\s\d]+/g, '')];
}

/** An agent's unread answers outlast it. */
function endedContent(name: string, running: RunningAgent, ended: EndedAgent, held: string[]): Content | undefined {
  const crash = crashContent(name, ended, held);
  const unread = running.unread.length > 0 ? answersContent(name, running) : undefined;
  return crash && unread ? { ...crash, body: unread.body, answers: unread.answers } : (crash ?? unread);
}

function crashContent(name: string, { ending, program, tmux }: EndedAgent, held: string[]): Content | undefined {
  if (!isCrash(ending, held.length > 0)) return undefined;
  const holding = held.length > 0 ? `, holding ${held.join(', ')}` : '';
  const when = ending.inMidTurn ? 'before it had finished its turn' : 'between two turns';
  return {
    tier: ending.inMidTurn || held.length > 0 ? 1 : 2,
    kind: 'crashed',
    title: `${name}: ${describeEnding(ending)}${holding}`,
    why:
      ending.how === 'server-ended'
        ? `The tmux server ${tmux?.socket} has ended, and ${program} with it, ${when}.`
        : `Its program, ${program}, ended ${when}${holding}.`,
    body: '',
    advice: {
      resume: 'start it again, with its conversation',
      ...(ending.how === 'server-ended' && { 'resume-all': 'do that for every agent that has crashed' }),
      dismiss: 'leave it ended',
    },
  };
}

function contentOf(name: string, running: RunningAgent): Content | undefined {
  const { status, links } = running;
  if (status.state === 'asking') {
    return status.request ? requestContent(name, running, status.request) : unreadRequestContent(name, running);
  }
  // A Claude Code teammate gets no item here. Its results go to its lead, and its team's source reports its failures.
  if (links[0]?.by === 'its recorded id') return undefined;
  if (status.state === 'failed' || status.state === 'limited') {
    return {
      ...STOPS[status.state],
      kind: status.state,
      title: `${name}: ${headlineOf(status.reason)}`,
      body: verbatim(status.reason),
      advice: { ...waysToGoOn(running), dismiss: 'hide it until it changes' },
    };
  }
  if (running.unread.length > 0) return answersContent(name, running);
  if (status.state !== 'idle' || !running.unseenTurn) return undefined;
  return {
    tier: 2,
    kind: 'finished',
    title: `${name}: ${headlineOf(status.lastWords ?? 'finished its turn')}`,
    why: 'It has finished its turn, and waits for its next prompt.',
    body: verbatim(status.lastWords ?? 'Its last words are not known. They are in its terminal.'),
    advice: { ...waysToGoOn(running), dismiss: 'you have seen it' },
  };
}

function answersContent(name: string, running: RunningAgent): Content {
  const { unread, status } = running;
  const last = unread.at(-1);
  const withPrompt = ({ prompt, text }: TurnAnswer) => (prompt ? `> ${headlineOf(prompt)}\n\n${text}` : text);
  const done = unread.length > 1 ? `It has finished ${unread.length} turns` : 'It has finished its turn';
  const next = status.state === 'idle' ? 'waits for its next prompt' : 'has gone on to the next';
  return {
    tier: 2,
    kind: 'finished',
    title: `${name}: ${headlineOf(last?.text.replace(/^#+ /gm, '') ?? '')}`,
    why: `${done}, and ${running.ended ? 'its program has ended' : next}.`,
    body: escapeControls(unread.length > 1 ? unread.map(withPrompt).join('\n\n---\n\n') : (last?.text ?? '')),
    answers: unread,
    since: last?.at,
    advice: { ...waysToGoOn(running), dismiss: 'you have seen it' },
  };
}

const STOPS = {
  failed: { tier: 1, why: 'Its turn ended in an error.' },
  limited: { tier: 2, why: 'It has reached a usage limit.' },
} as const;

function waysToGoOn({ pane, reports }: RunningAgent): Content['advice'] {
  const canPrompt = pane !== null || reports.some(({ prompt }) => prompt);
  return { ...(canPrompt && { send: 'give it its next prompt' }), ...(pane && { jump: 'look at its pane' }) };
}

export const PARTIAL_REQUEST_NOTE = 'Its pane does not show the whole request, so only part of it is shown here.';
const NO_CHANNEL =
  'It runs outside tmux, so answer it in its own terminal. `swarmtop connect claude` lets you answer here.';

function unreadRequestContent(name: string, { pane }: RunningAgent): Content {
  return {
    tier: 1,
    kind: 'prompt',
    // With no ending, its ref would be short for that of every later request.
    refEnding: '-unread',
    title: `${name}: ${pane ? UNKNOWN_STATE : 'waits in its terminal'}`,
    why: pane ? 'It says that it waits for you, but its screen was not understood. No keys will be sent.' : NO_CHANNEL,
    body: '',
    advice: pane ? { jump: 'see what it asks' } : { snooze: 'it goes by itself once you have answered' },
    request: { type: 'other', summary: UNKNOWN_STATE, text: '', choices: [] },
  };
}

function requestContent(name: string, { pane }: RunningAgent, request: AgentRequest): Content {
  const { blocked, partial } = request;
  const lookFirst: Content['advice'] = pane ? { jump: 'answer in its pane, where you see all of it' } : {};
  const waits = `${pane ? `Its pane, ${pane.id},` : 'It'} waits for an answer${blocked ? ` there, because ${blocked}` : ''}.`;
  return {
    tier: 1,
    kind: 'prompt',
    refEnding: `-${request.id}`,
    title: `${name}: ${request.summary}${partial ? ' (partly shown)' : ''}`,
    why: partial ? `${waits} ${PARTIAL_REQUEST_NOTE}` : waits,
    body: verbatim(
      [
        ...(request.type === 'command' && request.folder ? [`In ${request.folder}:`] : []),
        request.text,
        ...describeChoices(request.choices),
      ].join('\n'),
    ),
    advice: { ...lookFirst, ...(!blocked && answerAdvice(request)) },
    request,
  };
}

/** The first option counts as recommended, so `allow` is never the first. */
function answerAdvice({ choices }: AgentRequest): Content['advice'] {
  const has = (wanted: string) => choices.some(({ effect }) => effect === wanted);
  return {
    answer: 'pick one of its choices',
    ...(has('allow') && { allow: 'allow it this once' }),
    ...(has('deny') && { deny: 'refuse, with a note if you like' }),
  };
}
