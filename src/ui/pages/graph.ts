import { graphOf, type TaskGraph } from '../../model/graph.ts';
import type { Task } from '../../model/snapshot.ts';
import { listSome } from '../../model/text.ts';
import { isFinished } from '../../model/vocabulary.ts';
import { bold, type Line, muted, type Span, span, wrap } from '../text/line.ts';
import { TASK_STYLES } from '../text/state-styles.ts';
import { sections, shortId } from './report.ts';

const MOST_ROWS = 200;

/** What a task waits for and what waits for it, as two trees. */
export function graphPage(id: string, tasks: readonly Task[], width: number): Line[] {
  const graph = graphOf(tasks);
  const task = graph.task(id);
  if (!task) return [[muted(`${id} is gone.`)]];
  const freed = isFinished(task.status) ? [] : graph.freedBy(id).map((each) => each.id);
  const depth = Math.max(2, Math.floor(width / 8));
  const upstream = tree(graph, id, depth, (other) => graph.task(other)?.dependsOn ?? [], []);
  const downstream = tree(graph, id, depth, (other) => graph.dependents(other).map((each) => each.id), freed);
  const effect =
    freed.length > 0 ? span(`A skip would free ${listSome(freed, 10)}.`, 'good') : muted('A skip would free nothing.');
  const held = graph.countHeldUpBy(id);
  return sections(
    [taskLine(id, task), ...(isFinished(task.status) ? [] : wrap([effect], width))],
    [[bold('Waits for')], ...upstream],
    [[bold(held > 0 ? `Blocks ${held}` : 'Followed by')], ...downstream],
  );
}

function taskLine(id: string, task: Task | undefined): Line {
  if (!task) return [span(`? ${id} does not exist`, 'bad')];
  const { glyph, tone } = TASK_STYLES[task.status];
  return [
    span(`${glyph} `, tone),
    bold(shortId(id)),
    span(` ${task.status}`, tone),
    span(`  ${task.title}`),
    muted(task.agent ? `  ${task.agent}` : ''),
  ];
}

function tree(
  graph: TaskGraph,
  root: string,
  mostDepth: number,
  next: (id: string) => readonly string[],
  freed: string[],
): Line[] {
  const lines: Line[] = [];
  const seen = new Set([root]);
  const noteOn = (id: string): Span => {
    if (id === root) return span(' (a cycle)', 'bad');
    return seen.has(id) ? muted(' (above)') : span(freed.includes(id) ? ' (a skip frees it)' : '', 'good');
  };
  const visitChildren = (id: string, prefix: string, depth: number) => {
    const children = next(id);
    for (const [index, child] of children.entries()) {
      if (depth === mostDepth || lines.length >= MOST_ROWS)
        return void lines.push([span(`${prefix}└─ `, 'border'), muted('…')]);
      visit(child, prefix, depth, index === children.length - 1);
    }
  };
  const visit = (id: string, prefix: string, depth: number, isLast: boolean) => {
    const [branch, indent] = isLast ? ['└─ ', '   '] : ['├─ ', '│  '];
    // The note goes after the task's glyph and id, where a long title cannot push it off the screen.
    lines.push([span(prefix + branch, 'border'), ...taskLine(id, graph.task(id)).toSpliced(2, 0, noteOn(id))]);
    if (seen.has(id)) return;
    seen.add(id);
    visitChildren(id, prefix + indent, depth + 1);
  };
  visitChildren(root, '', 0);
  return lines.length > 0 ? lines : [[muted('nothing')]];
}
