import { readFileSync } from 'node:fs';

const json = (value) => JSON.stringify(value, null, 2);

/** A message as Claude Code stores it, `minutes` old. An object as `text` becomes the JSON of a protocol message. */
export function claudeLetter(from, text, { minutes = 10, read = true, ...fields } = {}) {
  const timestamp = new Date(Date.now() - minutes * 60_000).toISOString();
  return { from, text: typeof text === 'string' ? text : JSON.stringify(text), timestamp, read, ...fields };
}

export function claudeTask(id, fields = {}) {
  return { id, subject: `Task ${id}`, description: '', status: 'pending', blocks: [], blockedBy: [], ...fields };
}

/**
 * The files of one team, for `aScratch`. `members` and `inboxes` are keyed by name, and `team-lead` is always a
 * member. `under` is the Claude home with its slash.
 */
export function claudeFiles(options = {}) {
  const { team = 'docs', members = { writer: {} }, inboxes = {}, tasks = [], under = '', leadProcess } = options;
  const listed = Object.entries({ 'team-lead': { tmuxPaneId: '' }, ...members }).map(([name, fields]) => ({
    agentId: `${name}@${team}`,
    name,
    agentType: 'general-purpose',
    model: 'haiku',
    tmuxPaneId: 'in-process',
    cwd: '/srv/shop',
    ...fields,
  }));
  return Object.fromEntries([
    [
      `${under}teams/${team}/config.json`,
      json({ name: team, leadAgentId: `team-lead@${team}`, leadProcess, members: listed }),
    ],
    ...Object.entries(inboxes).map(([name, letters]) => [`${under}teams/${team}/inboxes/${name}.json`, json(letters)]),
    ...tasks.map((task) => [`${under}tasks/${team}/${task.id}.json`, json(task)]),
  ]);
}

/** A running process as Claude Code records it. Only Linux gives it a start. */
export function claudeProcess(pid = process.pid) {
  if (process.platform !== 'linux') return { pid };
  return { pid, procStart: readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ')[19] };
}
