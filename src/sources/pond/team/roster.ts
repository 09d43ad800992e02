/** The roster of agents. Only the config says who exists; the team file adds names and roles. */

import * as z from 'zod/mini';
import { parseJson } from '../../../files/json.ts';
import { isRecord, textOf } from '../../../model/json-value.ts';
import type { Agent, View } from '../../../model/snapshot.ts';
import { sameName } from '../../../model/text.ts';
import { detailsReader } from '../../details.ts';
import { settingAt } from '../formats/config.ts';

export const LEADER = 'main';

export interface Member {
  id: string;
  name: string | null;
  workspace: string | null;
  isDefault: boolean;
}

export interface Team {
  name: string | null;
  members: Map<string, { name: string | null; role: string | null }>;
}

/** `nameless` counts the entries that have no id. */
export function rosterOf(config: unknown): { members: Member[]; nameless: number } {
  const [list, entries] = ['list', 'entries'].map((key) => settingAt(config, 'agents', key));
  const declared: [unknown, unknown][] = [
    ...(Array.isArray(list) ? list : []).map((entry): [unknown, unknown] => [settingAt(entry, 'id') ?? entry, entry]),
    ...Object.entries(isRecord(entries) ? entries : {}),
  ];
  const members = new Map<string, Member>();
  let nameless = 0;
  for (const [key, entry] of declared) {
    const id = textOf(key);
    const name = textOf(settingAt(entry, 'name') ?? settingAt(entry, 'identity', 'name'));
    const workspace = textOf(settingAt(entry, 'workspace'));
    const isDefault = settingAt(entry, 'default') === true;
    if (id === null) nameless++;
    else if (!members.has(id)) members.set(id, { id, name, workspace, isDefault });
  }
  const alone = { id: LEADER, name: null, workspace: null, isDefault: true };
  return { members: members.size > 0 ? [...members.values()] : [alone], nameless };
}

export function parseTeam(text: string): Team {
  const team = text.trim() === '' ? {} : parseJson(text);
  const listed = settingAt(team, 'members');
  const members = (Array.isArray(listed) ? listed : []).filter(isRecord).map((member) => {
    const details = { name: textOf(member.display_name) ?? textOf(member.name), role: textOf(member.role) };
    return [textOf(member.agent_id) ?? '', details] as const;
  });
  return { name: textOf(settingAt(team, 'team_name')), members: new Map(members) };
}

export function agentNamed({ agents }: Pick<View, 'agents'>, name: string | null): Agent | undefined {
  return agents.find(({ id }) => id === name) ?? agents.find(({ id }) => sameName(id, name));
}

/** False while the config cannot be read: nobody can then be assigned, or be called gone. */
export const isRosterKnown = (view: View): boolean => detailsOf(view).isRosterKnown;

const detailsOf = detailsReader(z.object({ isRosterKnown: z._default(z.boolean(), false) }));
