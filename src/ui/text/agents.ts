/** The words for an agent, which its row, its detail and the prompts about it share. */
import type { Agent, InboxItem, Tokens } from '../../model/snapshot.ts';

/** A team's agent goes by its name, as in the team's tasks. Any other goes by what it is for. */
export const agentTitle = ({ source, topic, name }: Agent): string =>
  (/^(agents|claude)(@|$)/.test(source) && topic) || name;

const withoutMarkup = (headline: string) => headline.replace(/^#+ /, '').replace(/(?<!\S)(\*\*|`)(\S.*?)\1/g, '$2');

/** What it is doing now, or between two steps what it was asked, unless that is what it is called. */
export function agentDoing(agent: Agent): string {
  const doing =
    (agent.state === 'active' && agent.step) ||
    (agent.state === 'idle' ? withoutMarkup(agent.activity ?? '') : agent.activity) ||
    (agent.state === 'active' && agent.prompt) ||
    agent.topic ||
    '';
  return doing === agentTitle(agent) ? '' : doing;
}

/** What an item says of its agent. Its title starts by naming the agent, for readers that show nothing beside it. */
export function itemNews({ request, title, kind }: InboxItem, { name, topic }: Agent): string {
  if (request) return request.summary;
  const lead = [topic, name].find((each) => each && title.startsWith(each));
  const colon = lead ? title.indexOf(': ', lead.length) : -1;
  const news = colon === -1 ? title : title.slice(colon + 2);
  return kind === 'finished' ? withoutMarkup(news) : news;
}

/** The share of its context window that is in use, in percent. */
export const contextPercent = (tokens: Tokens | null): number | null =>
  tokens?.context && tokens.window ? Math.round((100 * tokens.context) / tokens.window) : null;

export function shortCount(count: number): string {
  if (count < 1000) return String(count);
  return count < 999_500 ? `${Math.round(count / 1000)}k` : `${(count / 1e6).toFixed(1)}M`;
}

export const OVERLAP_MARK = '⇄';
