import fc from 'fast-check';
import { expect, test } from 'vitest';
import { graphOf } from '../../src/model/graph.ts';
import { newTask } from '../../src/model/records.ts';
import { cyclesOf } from '../../src/sources/mediator/view/deadlocks.ts';

const LENGTH = 10_000;
const aTask = (id, status, after) =>
  newTask('s', { id: `t${id}`, title: '', status, dependsOn: after.map((other) => `t${other}`) });
const aList = (after) =>
  Array.from({ length: LENGTH }, (_, at) =>
    aTask(
      at,
      'failed',
      after(at).filter((other) => other >= 0 && other < LENGTH),
    ),
  );

test.each([
  ['in order', (at) => [at - 1], (at) => LENGTH - 1 - at],
  ['in reverse', (at) => [at + 1], (at) => at],
])('ranking every task of a chain of 10,000 %s follows each link a few times', (_, after, held) => {
  const tasks = aList(after);
  const graph = graphOf(tasks);
  expect(tasks.map(({ id }) => graph.countHeldUpBy(id))).toEqual(tasks.map((_task, at) => held(at)));
  expect(graph.steps).toBeLessThan(4 * LENGTH);
  expect(cyclesOf(tasks)).toEqual([]);
});

test('a ring of 10,000 overflows no stack', () => {
  const tasks = aList((at) => [(at + 1) % LENGTH]);
  expect(cyclesOf(tasks).map(({ length }) => length)).toEqual([LENGTH]);
  expect(graphOf(tasks).heldUpBy(['t0'])).toHaveLength(LENGTH - 1);
});

test('a task that holds up little costs little, however many others there are', () => {
  const graph = graphOf(aList((at) => (at % 5 === 0 ? [] : [at - 1])));
  expect(graph.countHeldUpBy('t500')).toBe(4);
  expect(graph.steps).toBe(4);
});

function heldUpSlowly(tasks, id) {
  const isPending = (other) => tasks.find((task) => task.id === other)?.status !== 'done';
  const held = new Set(isPending(id) ? [id] : []);
  for (const each of held)
    for (const task of tasks) if (isPending(task.id) && task.dependsOn.includes(each)) held.add(task.id);
  return [...held].slice(1);
}

test('links that are kept from the last reading give what a plain search gives', () => {
  const spec = fc.tuple(fc.constantFrom('done', 'blocked', 'failed'), fc.array(fc.nat(13), { maxLength: 2 }));
  const edits = fc.array(fc.tuple(fc.nat(11), spec, fc.boolean()), { maxLength: 6 });
  const check = (specs, changes) => {
    let tasks = specs.map(([status, after], at) => aTask(at, status, after));
    graphOf(tasks);
    for (const [at, [status, after], relinks] of changes) {
      const earlier = tasks;
      tasks = tasks.with(at, relinks ? aTask(at, status, after) : { ...tasks[at], status });
      const graph = graphOf(tasks, earlier);
      for (const id of Array.from({ length: 14 }, (_, each) => `t${each}`)) {
        expect(graph.heldUpBy([id])).toEqual(heldUpSlowly(tasks, id));
        expect(graph.countHeldUpBy(id)).toBe(heldUpSlowly(tasks, id).length);
      }
    }
  };
  fc.assert(fc.property(fc.array(spec, { minLength: 12, maxLength: 12 }), edits, check), { seed: 6, numRuns: 150 });
});

test('where the work branches and joins, the counts are kept through an edit that finishes nothing', () => {
  const tasks = aList((at) => [at - 1, at - 2]).slice(0, 300);
  const countsOf = (graph) => tasks.map(({ id }) => graph.countHeldUpBy(id));
  const counts = countsOf(graphOf(tasks));

  const renamed = graphOf(tasks.with(7, { ...tasks[7], title: 'Renamed' }), tasks);
  expect([countsOf(renamed), renamed.steps]).toEqual([counts, 0]);
  expect(countsOf(graphOf(tasks.with(7, { ...tasks[7], status: 'done' }), tasks))[0]).toBe(counts[0] - 1);
});

test('counts for many tasks of a dense graph, with cycles or without, are those of a plain search', () => {
  const links = fc.array(
    fc.tuple(fc.constantFrom('failed', 'blocked', 'done'), fc.array(fc.nat(59), { maxLength: 5 })),
    { minLength: 60, maxLength: 60 },
  );
  fc.assert(
    fc.property(links, fc.boolean(), (list, hasCycles) => {
      const tasks = list.map(([status, after], at) =>
        aTask(
          at,
          status,
          after.filter((other) => hasCycles || other < at),
        ),
      );
      const graph = graphOf(tasks);
      expect(tasks.map(({ id }) => graph.countHeldUpBy(id))).toEqual(
        tasks.map(({ id }) => heldUpSlowly(tasks, id).length),
      );
    }),
    { seed: 7, numRuns: 20 },
  );
});

test('ranking 2,000 failures among 10,000 tasks with 20 dependencies each walks the graph only a few times', () => {
  const after = (at) => Array.from({ length: Math.min(at, 20) }, (_, back) => at - back - 1);
  const tasks = Array.from({ length: LENGTH }, (_, at) => aTask(at, at % 5 ? 'blocked' : 'failed', after(at)));
  const graph = graphOf(tasks);
  const failed = tasks.filter(({ status }) => status === 'failed');
  expect(failed.map(({ id }) => graph.countHeldUpBy(id))).toEqual(failed.map((_, at) => LENGTH - 1 - 5 * at));
  expect(graph.steps).toBeLessThan(4 * 20 * LENGTH);
});
