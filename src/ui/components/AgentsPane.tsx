import { memo, useMemo } from 'react';
import type { Agent } from '../../model/snapshot.ts';
import { shortAge } from '../../model/time.ts';
import type { Lists } from '../state/lists.ts';
import type { RowOrigins } from '../state/origins.ts';
import { agentDoing, agentTitle, contextPercent, OVERLAP_MARK, shortCount } from '../text/agents.ts';
import { agentLook } from '../text/state-styles.ts';
import { Label } from './Label.tsx';
import { countOf, ListPane, type ListPaneProps, type ListRowProps } from './ListPane.tsx';
import { Cell, columnWidth, excerpt, memoByValue, Row, SecondLine } from './Row.tsx';

interface Widths {
  title: number;
  checkout: number;
  context: number;
}

const STATE_WIDTH = 9;
/** From this share of its window, an agent is close to having its conversation compacted. */
const NEARLY_FULL = 80;

export const AgentsPane = memo(function AgentsPane({
  crashed,
  ...props
}: ListPaneProps<Agent> & Pick<Lists, 'crashed'>) {
  const { width, now, origins } = props;
  const { items } = props.list;
  const widths = useMemo(
    (): Widths => ({
      title: columnWidth(items, agentTitle, width * 0.36),
      checkout: columnWidth(items, programAndBranch, width < 100 ? 0 : width / 5),
      context: columnWidth(items, contextUse, width < 44 ? 0 : 4),
    }),
    [items, width],
  );
  const namesakes = useMemo(() => namesakesIn(items, origins), [items, origins]);
  const renderRow = (agent: Agent, row: ListRowProps) => (
    <AgentRow
      {...row}
      {...{ agent, widths }}
      hasCrashed={crashed.has(agent.ref)}
      isNamesake={namesakes.has(agent)}
      age={shortAge(agent.since ?? agent.lastSeen, now)}
    />
  );
  return <ListPane {...props} pane="agents" count={countOf(items)} renderRow={renderRow} />;
});

/** The agents that neither their title nor their project tells apart. */
function namesakesIn(agents: readonly Agent[], origins: RowOrigins): Set<Agent> {
  const labelOf = (agent: Agent) => `${origins.labelOf(agent)} ${agentTitle(agent)}`;
  const counts = new Map<string, number>();
  for (const agent of agents) counts.set(labelOf(agent), (counts.get(labelOf(agent)) ?? 0) + 1);
  return new Set(agents.filter((agent) => counts.get(labelOf(agent)) !== 1));
}

const programAndBranch = (agent: Agent) =>
  [agent.program, agent.branch].filter((part) => part && !agentTitle(agent).includes(part)).join(' ');

function contextUse({ tokens }: Agent): string {
  const percent = contextPercent(tokens);
  if (percent !== null) return `${percent}%`;
  return tokens?.context ? shortCount(Math.max(1000, tokens.context)) : '';
}

interface AgentRowProps extends ListRowProps {
  agent: Agent;
  widths: Widths;
  hasCrashed: boolean;
  isNamesake: boolean;
  age: string;
}

const AgentRow = memoByValue(function AgentRow(props: AgentRowProps) {
  const { agent, widths, width, isTall } = props;
  const { glyph, tone, word } = agentLook(agent, props.hasCrashed);
  const title = agentTitle(agent);
  const doingTone = isTall || agent.state === 'idle' || agent.state === 'gone' ? 'muted' : 'text';
  const doing = [
    props.isNamesake && <Label key="name" tone="info">{`${title === agent.name ? agent.source : agent.name} `}</Label>,
    excerpt(agentDoing(agent), width),
  ];
  return (
    <>
      <Row {...props}>
        <Cell width={STATE_WIDTH} tone={tone}>{`${glyph} ${word}`}</Cell>
        <Cell width={props.originWidth} tone="info">
          {props.origin}
        </Cell>
        <Cell width={isTall ? 'fill' : widths.title} tone={agent.state === 'gone' ? 'muted' : 'text'} bold>
          {title}
        </Cell>
        <Cell width={isTall ? 0 : 'fill'} tone={doingTone}>
          {doing}
        </Cell>
        {agent.overlaps?.[0] && <Cell tone="warn">{width < 100 ? OVERLAP_MARK : `${OVERLAP_MARK} overlap`}</Cell>}
        <Cell width={widths.checkout} tone="muted">
          {programAndBranch(agent)}
        </Cell>
        <Cell
          width={widths.context}
          align="right"
          tone={(contextPercent(agent.tokens) ?? 0) >= NEARLY_FULL ? 'warn' : 'muted'}
        >
          {contextUse(agent)}
        </Cell>
        <Cell width={width < (isTall ? 50 : 64) ? 0 : 3} align="right" tone="muted">
          {props.age}
        </Cell>
      </Row>
      {isTall && (
        <SecondLine width={width} indent={STATE_WIDTH} tone={doingTone}>
          {doing}
        </SecondLine>
      )}
    </>
  );
});
