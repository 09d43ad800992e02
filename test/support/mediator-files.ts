/** Builders for an agent team's files. Each gives text, or `{path: text}` for `aScratch`. */
const MARKS = { pending: '⏳', in_progress: '🟡', done: '✅', failed: '❌', blocked: '⏸️', skipped: '⤼' };

export const taskPath = (id) => `.agent-team/tasks/${id}.md`;
export const INDEX = '.agent-team/tasks/index.md';
export const LOG = '.agent-team/log.md';
export const STATE = '.agent-team/state.md';

export function taskFile(id, fields = {}) {
  const { title = `Task ${id}`, owner = 'backend', status = 'pending', after = [], attempts = 0 } = fields;
  const { outputs = [], gate = 'pending', notes = [], body = `${title}.` } = fields;
  return `---
id: ${id}
title: ${title}
owner: ${owner}
depends_on: [${[after].flat().join(', ')}]
next_steps: []
status: ${status}   # set by the scheduler
attempts: ${attempts}
outputs: [${outputs.join(', ')}]
quality_gate:
  status: ${gate}
  notes: ${JSON.stringify(notes)}
---

${body}
`;
}

export function agentFile(name, { description = name, capabilities = [], write = [] } = {}) {
  return `---
name: ${name}
description: ${description}
capabilities: [${capabilities.join(', ')}]
files_scope:
  write: ${JSON.stringify(write)}
  read: ["**"]
---
`;
}

export function indexFile(tasks) {
  const rows = Object.entries(tasks).map(
    ([id, { title = `Task ${id}`, owner = 'backend', status = 'pending', attempts = 0 }]) =>
      `| ${id} | ${title} | ${owner} | ${MARKS[status]} ${status} | ${attempts} |\n`,
  );
  const isMet = (id) => ['done', 'skipped'].includes(tasks[id]?.status);
  const ready = Object.entries(tasks)
    .filter(([, { status = 'pending', after = [] }]) => status === 'pending' && [after].flat().every(isMet))
    .map(([id]) => id);
  return `# Tasks\n\n| id | title | owner | status | attempts |\n|---|---|---|---|---|\n${rows.join('')}\nready: [${ready.join(', ')}]\n`;
}

export const teamConfig = (kind = 'development') =>
  `# Shop\n\n## team-config\n\n\`\`\`yaml\nkind: ${kind}\nmode_default: commander\nretry:\n  max_attempts: 3\n\`\`\`\n`;

export const AGENTS = {
  backend: { description: 'Server code', capabilities: ['typescript', 'sql'], write: ['src/api/**', 'db/**'] },
  frontend: { description: 'Pages', capabilities: ['typescript', 'react'], write: ['src/pages/**'] },
  fullstack: { description: 'Both', capabilities: ['typescript', 'sql', 'react'], write: ['src/**', 'db/**'] },
  tester: { description: 'Tests', capabilities: ['playwright'], write: ['tests/**'] },
  writer: { description: 'Guides', capabilities: ['markdown'], write: ['docs/**'] },
};

/** `tasks` maps each id to the fields that `taskFile` takes. */
export function mediatorFiles(tasks, { agents = AGENTS, mode = 'observer', kind = 'development', log = '' } = {}) {
  return {
    'README.md': teamConfig(kind),
    [STATE]: `mode: ${mode}\npending_spawn: []\n`,
    [LOG]: `- 2026-01-05 09:00 [Wave 1] dispatched=1\n${log}`,
    [INDEX]: indexFile(tasks),
    ...Object.fromEntries(Object.entries(tasks).map(([id, fields]) => [taskPath(id), taskFile(id, fields)])),
    ...Object.fromEntries(
      Object.entries(agents).map(([name, fields]) => [`.claude/agents/${name}.md`, agentFile(name, fields)]),
    ),
  };
}

export const SHOP_TASKS = {
  '01-schema': { title: 'Design the order tables', status: 'done', attempts: 1, gate: 'passed' },
  '02-payment-api': { title: 'Build the payment API', status: 'failed', attempts: 3, after: '01-schema' },
  '03-cart-page': { title: '购物车页面', owner: 'frontend', status: 'in_progress', attempts: 1, after: '01-schema' },
  '04-checkout-page': { title: 'Checkout page', owner: 'frontend', after: '02-payment-api' },
  '05-e2e-tests': { title: 'End-to-end tests', owner: 'tester', after: ['03-cart-page', '04-checkout-page'] },
  '06-docs': { title: 'Write the API guide', owner: 'writer' },
};

/** Six tasks: one done, one failed that holds up two, one running and one ready. */
export const shopFiles = (options = {}) =>
  mediatorFiles(SHOP_TASKS, {
    log: '- 2026-01-05 09:31 failed 02-payment-api attempts=3: the sandbox key was refused (401)\n',
    ...options,
  });
