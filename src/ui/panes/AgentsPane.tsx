import type { Agent } from '../../model/snapshot.ts';
import { shortAge } from '../../model/time.ts';
import { widthOf } from '../../model/width.ts';
import { ListPanel, type ListProps, visibleItems } from '../draw/ListPanel.tsx';
import { paneTitle } from '../draw/Panel.tsx';
import { fit, gap, type Line, muted, span, spread } from '../text/line.ts';
import { AGENT_LOOKS } from '../text/looks.ts';
import { hostOf } from './origin.ts';

export function AgentsPane({ now, ...props }: ListProps<Agent> & { now: number }) {
  const longest = Math.max(0, ...visibleItems(props.list).map(({ name }) => widthOf(name)));
  const row = (agent: Agent, width: number): Line => {
    const { glyph, tone } = AGENT_LOOKS[agent.state];
    const name = fit(
      [span(agent.name, agent.state === 'gone' ? 'muted' : 'text')],
      Math.min(longest, Math.floor(width * 0.38)),
    );
    // In a narrow pane the task says more than the word `active`.
    const isRoomy = width >= 40;
    const state =
      isRoomy || agent.state !== 'active' || !agent.activity
        ? [span(agent.state.padEnd(isRoomy ? 8 : 0), tone), gap(isRoomy ? 0 : 1)]
        : [];
    const activity = span(agent.activity ?? '', agent.state === 'active' ? 'text' : 'muted');
    const isNamesake = width >= 30 && props.list.items.some((other) => other.name === agent.name && other !== agent);
    const origin = isNamesake ? [span(`${agent.source} `, 'info')] : hostOf(agent);
    const age = width >= 30 ? shortAge(agent.lastSeen, now).padStart(3) : '';
    return spread([span(`${glyph} `, tone), ...name, gap(1), ...state, ...origin, activity], [muted(age)], width);
  };
  const count = props.list.items.length > 0 ? [muted(` ${props.list.items.length}`)] : [];
  return <ListPanel {...props} title={paneTitle(3, 'Agents', props.focused, ...count)} row={row} />;
}
