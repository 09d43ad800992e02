/** A dashboard on made-up running agents. The real offers decide what applies, and the requests sent are recorded. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { newAgent, newInboxItem } from '../../src/model/records.ts';
import { actionNamed } from '../../src/swarm/actions.ts';
import { showSnapshot } from '../../src/ui/session.ts';
import { aScratch } from '../support/scratch.ts';
import { inProcess } from './in-process.tsx';

const YES_OR_NO = [
  { label: 'Yes', effect: 'allow' },
  { label: 'Yes, and do not ask again', effect: 'widen' },
  { label: 'No', effect: 'deny' },
];
export const command = (text, rest = {}) => ({
  type: 'command',
  summary: `Run ${text.slice(0, 40)}`,
  text,
  choices: YES_OR_NO,
  ...rest,
});
export const question = (text, labels, rest = {}) => ({
  text,
  choices: labels.map((label) => ({ label, effect: 'other' })),
  multiple: false,
  freeText: true,
  ...rest,
});
export const asking = (...questions) => ({
  type: 'question',
  summary: questions[0].text,
  text: questions[0].text,
  choices: questions[0].choices,
  questions,
});

const SOURCE = {
  id: 'agents',
  kind: 'agents',
  name: 'Running agents',
  path: '/agents',
  project: null,
  host: null,
  badges: [],
  stale: null,
  details: { programs: ['claude', 'codex'], folder: '/work/shop', isRepository: true },
};

const STATES = { asking: 'waiting', working: 'active', idle: 'idle', gone: 'gone' };

/** `given` is a request, or the agent's fields with perhaps a `request`, or an `answer` that has not been read. */
function entryOf(fullName, given) {
  const [name, project = 'shop'] = fullName.split('/').reverse();
  const { request, answer, crashed, ...fields } = given.type ? { request: given } : given;
  const nativeState = fields.nativeState ?? (request ? 'asking' : 'idle');
  const agent = newAgent('agents', {
    id: name,
    state: STATES[nativeState],
    nativeState,
    activity: request?.summary ?? answer?.split('\n')[0] ?? null,
    program: 'claude',
    project,
    pane: '%1',
    tmux: { position: 'main:1.0', socket: null, command: 'claude', knownBy: 'its process' },
    folder: `/work/${name}`,
    ...fields,
  });
  const about = {
    subject: name,
    subjectType: 'agent',
    agent: name,
    project,
    title: `${name}: ${agent.activity}`,
    why: '',
  };
  if (answer)
    return {
      agent,
      item: newInboxItem('agents', { ...about, tier: 2, kind: 'finished', options: ['send'], body: answer }),
    };
  if (crashed)
    return { agent, item: newInboxItem('agents', { ...about, tier: 1, kind: 'crashed', options: ['resume'] }) };
  if (!request) return { agent };
  const options = ['jump', 'answer', ...(request.type === 'question' ? [] : ['allow', 'deny'])];
  const asked = { ...request, id: `${name} ${request.summary}` };
  return { agent, item: newInboxItem('agents', { ...about, tier: 1, kind: 'prompt', options, request: asked }) };
}

/** `agents` maps each agent's name to what `entryOf` takes. A name such as `blog/ann` gives its project. */
function viewOf(agents) {
  const entries = Object.entries(agents).map(([name, given]) => entryOf(name, given));
  const empty = { tasks: [], messages: [], queues: [], problems: [] };
  return {
    source: SOURCE,
    agents: entries.map(({ agent }) => agent),
    inbox: entries.flatMap(({ item }) => item ?? []),
    ...empty,
  };
}

/** `outcomes` maps an action's name to a function that gives its outcome, for a reading, a dry run or a failure. */
export function dashboardOn(emptySwarm, agents, { size, told = true, outcomes = {} } = {}) {
  let view = viewOf(agents);
  const shown = () => (view.agents.length > 0 ? [view] : []);
  const swarm = Object.create(emptySwarm, {
    allViews: { get: () => [view] },
    views: { get: shown },
    snapshot: { get: () => ({ ...view, sources: shown().map(({ source }) => source) }) },
  });
  const sent = [];
  const perform = async (request) => {
    const { action, target, inputs, confirmed, basis, dryRun } = request;
    // The detail reads its tabs in the background, whenever the cursor has rested long enough.
    if (actionNamed(action).reads || dryRun) return { summary: '', text: '', ...outcomes[action]?.(request) };
    sent.push({ action, target, ...inputs, confirmed, basis });
    const delivery = Promise.resolve({ told, note: 'as its pane shows' });
    return { summary: `Did ${action}`, delivery, ...outcomes[action]?.(request) };
  };
  const performBatch = async (requests) => ({ outcomes: await Promise.all(requests.map(perform)), failures: [] });
  const dashboard = inProcess(swarm, { size, wrapBackend: () => ({ perform, performBatch }) });
  const change = (next) => {
    view = viewOf(next);
    showSnapshot(dashboard.ui, swarm.snapshot);
  };
  const settle = async () => {
    await nextTurn();
    return dashboard.draw();
  };
  return { ...dashboard, sent, change, settle };
}

export const open = async (agents, options) => dashboardOn(await aScratch().open(), agents, options);
