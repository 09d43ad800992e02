/** The words for what a running agent asks. The detail and the prompts share them. */
import type { AgentRequest, RequestChoice } from '../../model/agent-request.ts';
import { breakAtEdge, gap, type Line, muted, plainLines, span, type Tone } from './line.ts';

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
export function contentKey({ type, text, choices, questions, partial }: AgentRequest): string | null {
  return partial || text === '' ? null : JSON.stringify([type, text, choices, questions]);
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

function toneOfEditLine(line: string): Tone {
  const sign = /^\s*\d*\s*([+-])/.exec(line)?.[1];
  if (sign === undefined) return 'text';
  return sign === '+' ? 'good' : 'bad';
}

/** The whole request, never cut and never read as Markdown. A command or an edit keeps every space. */
export function requestLines({ type, text, partial }: AgentRequest, width: number): Line[] {
  const verbatim = (line: string) =>
    breakAtEdge(span(line.replaceAll('\t', '    ')).text, width - 2).map(
      (piece): Line => [{ text: piece, tone: type === 'edit' ? toneOfEditLine(line) : 'accent' }],
    );
  const lines =
    type === 'command' || type === 'edit' ? text.split('\n').flatMap(verbatim) : plainLines(text, width - 2);
  const warning = "The agent's pane is too small to show all of this. Jump there to read the rest.";
  return [...lines.map((line) => [gap(2), ...line]), ...(partial ? plainLines(warning, width, 'warn') : [])];
}
