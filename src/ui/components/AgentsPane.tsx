import { memo, useMemo } from 'react';
import type { Agent } from '../../model/snapshot.ts';
import { shortAge } from '../../model/time.ts';
import type { RowOrigins } from '../state/origins.ts';
import { AGENT_STYLES, agentWord } from '../text/state-styles.ts';
import { Label } from './Label.tsx';
import { countOf, ListPane, type ListPaneProps, type ListRowProps } from './ListPane.tsx';
import { Cell, columnWidth, excerpt, memoByValue, Row } from './Row.tsx';

interface Widths {
  name: number;
  program: number;
  branch: number;
}

export const AgentsPane = memo(function AgentsPane(props: ListPaneProps<Agent>) {
  const { width, now, origins } = props;
  const { items } = props.list;
  const widths = useMemo(
    (): Widths => ({
      name: columnWidth(items, ({ name }) => name, width / 4),
      program: columnWidth(items, ({ program }) => program, width < 56 ? 0 : 8),
      branch: columnWidth(items, ({ branch }) => branch, width < 76 ? 0 : width / 7),
    }),
    [items, width],
  );
  const namesakes = useMemo(() => namesakesIn(items, origins), [items, origins]);
  const renderRow = (agent: Agent, row: ListRowProps) => (
    <AgentRow
      {...row}
      {...{ agent, widths }}
      isNamesake={namesakes.has(agent)}
      age={shortAge(agent.since ?? agent.lastSeen, now)}
    />
  );
  return <ListPane {...props} pane="agents" count={countOf(items)} renderRow={renderRow} />;
});

/** The agents that neither their name nor their project tells apart. */
function namesakesIn(agents: readonly Agent[], origins: RowOrigins): Set<Agent> {
  const labelOf = (agent: Agent) => `${origins.labelOf(agent)} ${agent.name}`;
  const counts = new Map<string, number>();
  for (const agent of agents) counts.set(labelOf(agent), (counts.get(labelOf(agent)) ?? 0) + 1);
  return new Set(agents.filter((agent) => counts.get(labelOf(agent)) !== 1));
}

interface AgentRowProps extends ListRowProps {
  agent: Agent;
  widths: Widths;
  isNamesake: boolean;
  age: string;
}

const AgentRow = memoByValue(function AgentRow(props: AgentRowProps) {
  const { agent, widths, width } = props;
  const { glyph, tone } = AGENT_STYLES[agent.state];
  return (
    <Row {...props}>
      <Cell width={9} tone={tone}>{`${glyph} ${agentWord(agent)}`}</Cell>
      <Cell width={props.originWidth} tone="info">
        {props.origin}
      </Cell>
      <Cell width={widths.name} tone={agent.state === 'gone' ? 'muted' : 'text'} bold>
        {agent.name}
      </Cell>
      <Cell width={widths.program} tone="muted">
        {agent.program}
      </Cell>
      <Cell width="fill" tone={agent.state === 'idle' || agent.state === 'gone' ? 'muted' : 'text'}>
        {props.isNamesake && <Label tone="info">{`${agent.source} `}</Label>}
        {excerpt(agent.activity ?? '', width)}
      </Cell>
      <Cell width={widths.branch} tone="muted">
        {agent.branch}
      </Cell>
      <Cell width={width < 50 ? 0 : 3} align="right" tone="muted">
        {props.age}
      </Cell>
    </Row>
  );
});
