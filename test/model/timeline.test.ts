import { expect, test } from 'vitest';
import { newTask } from '../../src/model/records.ts';
import { timelineEvents } from '../../src/model/timeline.ts';

const at = (hour) => `2026-01-05T${hour}:00:00.000Z`;
const snapshotOf = (tasks) => ({
  sources: [{ id: 'mediator' }],
  tasks: tasks.map((task) => newTask('mediator', { title: task.id, ...task })),
  messages: [],
  queues: [],
  agents: [],
  inbox: [],
});

test('a task that its dependency frees is dated by that, not by its own untouched file', () => {
  const seen = new Map();
  const page = { id: 'page', dependsOn: ['api'], updatedAt: at('09') };
  const now = Date.parse(at('18'));
  const before = [
    { id: 'api', status: 'active', updatedAt: at('10') },
    { ...page, status: 'blocked' },
  ];
  const after = [
    { id: 'api', status: 'done', updatedAt: at('14') },
    { ...page, status: 'open' },
  ];

  expect(timelineEvents(seen, snapshotOf(before), [], now)).toEqual([]);
  expect(timelineEvents(seen, snapshotOf(after), [], now)).toMatchObject([
    { what: 'done', at: Date.parse(at('14')) },
    { what: 'open', at: Date.parse(at('14')) },
  ]);
});
