import { oneLine, shellQuote } from '../../../model/text.ts';
import { localTime } from '../../../model/time.ts';
import type { Workspaces } from '../abort/leftovers.ts';
import { yamlValue } from './edit-fields.ts';
import { cellsOf, cellText } from './index-row.ts';

interface AbortRecord {
  project: string;
  at: number;
  tasks: { id: string; title: string; owner: string | null; before: string; after: string }[];
  workspaces: Workspaces;
}

/**
 * The commands are read in a terminal and then pasted into one, so a control character or a line end in a name is
 * spelt out for `printf`. The `x` keeps a final line end, which a substitution would drop.
 */
function commandLine(words: readonly string[]): string {
  const setups: string[] = [];
  const quoted = words.map((word) => {
    if (!/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u.test(word)) return shellQuote(word);
    const spelt = word.replace(/[^\w ./-]+/g, (run) =>
      [...Buffer.from(run)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join(''),
    );
    const name = `name${setups.length + 1}`;
    setups.push(`${name}=$(printf 'x${spelt}x'); ${name}=\${${name}#x}; `);
    return `"\${${name}%x}"`;
  });
  return setups.join('') + quoted.join(' ');
}

const OTHERS =
  "Nothing ties these to this run, so they have no command. They may be an earlier run's, or your own, as the work on a task that you took over is.";

export function abortReport({ project, at, tasks, workspaces }: AbortRecord): string {
  const { kind, isolation, places, others, commands, notes, rollbackHint, isUnknown } = workspaces;
  const noScript = isUnknown ? 'Check the worktrees by hand.' : 'There is nothing to run.';
  const script = [`${commandLine(['cd', project])} && {`, ...commands.map((words) => `  ${commandLine(words)}`), '}'];
  const rows = tasks.map(
    ({ id, title, owner, before, after }) =>
      `| ${[id, title, owner ?? '-', after, before].map(cellText).join(' | ')} |`,
  );
  const sections = [
    ['# Abort report'],
    [`Aborted at ${localTime(at)}. Pending tasks were skipped, running ones may finish, and the mode is commander.`],
    [`- kind: ${kind}`, `- isolation: ${isolation}`, `- rollback_hint: ${yamlValue(rollbackHint)}`],
    ['## Tasks'],
    ['| id | title | owner | status | before |', '|---|---|---|---|---|', ...rows],
    ['## Workspaces'],
    [...places, ...notes].map((line) => `- ${oneLine(line)}`),
    others.length > 0 ? ['## Left alone', '', OTHERS] : [],
    others.map((line) => `- ${oneLine(line)}`),
    ['## Clean-up'],
    [commands.length > 0 ? 'Nothing has been cleaned up. When the running tasks have ended:' : noScript],
    commands.length > 0 ? ['```sh', ...script, '```'] : [],
  ];
  return `${sections.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n')}\n`;
}

/** By task id: the status that a report's table gives it. */
export function parseReportedStatuses(text: string): Map<string, string> {
  const rows = text.split('\n').map((line) => cellsOf(line).map((cell) => cell.trim()));
  return new Map(rows.flatMap(([, id, , , status]) => (id && status ? [[id, status] as const] : [])));
}
