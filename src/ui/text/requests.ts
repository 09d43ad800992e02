/** The words for what a running agent asks. The detail and the prompts share them. */
import type { Selection } from '../../model/action.ts';
import type { AgentRequest, RequestChoice, RequestQuestion } from '../../model/agent-request.ts';
import { agentTitle } from './agents.ts';
import {
  bold,
  breakAtEdge,
  gap,
  type Line,
  muted,
  plainLines,
  span,
  type Tone,
  wrapWithHangingIndent,
} from './line.ts';
import { markdownLines } from './markdown.ts';

export const REQUEST_VERBS: Record<AgentRequest['type'], string> = {
  command: 'Wants to run',
  edit: 'Wants to edit',
  question: 'Asks',
  plan: 'Proposes a plan',
  trust: 'Asks whether to trust a folder',
  limit: 'Has reached a limit',
  other: 'Asks',
};

/** The same for requests that read the same. One that is known only in part may differ in the rest, so it has none. */
export function contentKey({ type, text, folder, choices, questions, partial }: AgentRequest): string | null {
  return partial || text === '' ? null : JSON.stringify([type, text, folder ?? null, choices, questions]);
}

const EFFECT_NOTES: Record<RequestChoice['effect'], Line> = {
  allow: [muted('  (this once)')],
  widen: [span('  (changes a rule or a mode)', 'warn')],
  deny: [],
  other: [],
};

export const choiceLine = ({ label, effect, description }: RequestChoice): Line => [
  span(label),
  ...EFFECT_NOTES[effect],
  muted(description ? `  ${description}` : ''),
];

/** Who asks, and where: the same command can do very different things in two folders. */
export function askerOf({ agent, item, view: { source } }: Selection): string {
  const folder = item?.request?.folder ?? agent?.folder;
  const name = agent ? agentTitle(agent) : (item?.agent ?? 'A script');
  if (!folder) return `${name}${item?.project ? ` in ${item.project}` : ''}${source.host ? ` on ${source.host}` : ''}`;
  const branch = folder === agent?.folder && agent.branch ? ` (${agent.branch})` : '';
  return `${name}, in ${source.host ? `${source.host}:` : ''}${folder}${branch}`;
}

/** An edit that was read from a screen has its line numbers before the signs. */
function toneOfEditLine(line: string, isDiff: boolean): Tone {
  if (isDiff && line.startsWith('@@')) return 'info';
  const sign = isDiff ? line[0] : /^\s*\d*\s*([+-])/.exec(line)?.[1];
  if (sign === '+') return 'good';
  return sign === '-' ? 'bad' : 'text';
}

/** A question, with its numbered choices. */
export const questionLines = ({ text, choices }: RequestQuestion, width: number): Line[] => [
  ...(text === '' ? [] : plainLines(text, width)),
  ...choices.flatMap((choice, index) => wrapWithHangingIndent([muted(`  ${index + 1} `)], choiceLine(choice), width)),
];

/** The lines of each choice in a prompt, with the cursor and the ticks. */
export const choiceLines = (
  { choices, multiple }: RequestQuestion,
  { cursor, picked }: { cursor: unknown; picked: readonly number[] },
  width: number,
): Line[][] =>
  choices.map((choice, index) => {
    const tick = picked.includes(index) ? '[x] ' : '[ ] ';
    const lead = [
      bold(index === cursor ? '>' : ' ', 'focus'),
      bold(`${index + 1} `, 'accent'),
      span(multiple ? tick : ''),
    ];
    return wrapWithHangingIndent(lead, choiceLine(choice), width);
  });

export const hasSeveralQuestions = ({ questions = [] }: AgentRequest): boolean => questions.length > 1;

/** Text that keeps every space. The rest of a broken line is marked, so that it is not read as a line of its own. */
export const verbatimLines = (text: string, width: number, toneOf: (line: string) => Tone): Line[] =>
  text
    .split('\n')
    .flatMap((line) =>
      breakAtEdge(span(line.replaceAll('\t', '    ')).text, width - 2).map(
        (piece, index): Line => [index === 0 ? gap(2) : muted('… '), { text: piece, tone: toneOf(line) }],
      ),
    );

function textLines(request: AgentRequest, width: number): Line[] {
  const { type, text, format, questions = [] } = request;
  if (format === 'diff' || type === 'edit')
    return verbatimLines(text, width, (line) => toneOfEditLine(line, format === 'diff'));
  if (type === 'command') return verbatimLines(text, width, () => 'accent');
  const indented = (lines: Line[]) => lines.map((line) => [gap(2), ...line]);
  if (hasSeveralQuestions(request))
    return indented(questions.flatMap((question) => questionLines(question, width - 2)));
  return indented(format === 'markdown' ? markdownLines(text, width - 2) : plainLines(text, width - 2));
}

const PARTIAL = "This is only what the agent's pane shows, and there may be more. Jump there to read the rest.";

/** The whole request, never cut. */
export const requestLines = (request: AgentRequest, width: number): Line[] => [
  ...textLines(request, width),
  ...(request.partial ? plainLines(PARTIAL, width, 'warn') : []),
];
