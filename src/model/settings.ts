import type { Config } from './config-schema.ts';
import { isRecord } from './json-value.ts';

type Filled<T> = { [Key in keyof T]-?: Required<T[Key] & {}> };

/** The user's own settings, with every default filled in. `config-schema.ts` says what each one means. */
export type Settings = Filled<Omit<Config, '$schema'>>;

export const DEFAULT_SETTINGS: Settings = {
  folders: [],
  hosts: [],
  theme: 'auto',
  keys: {},
  mouse: true,
  transcripts: true,
  ascii: 'auto',
  thresholds: { stalledMinutes: 60, staleLockMinutes: 10, silentMinutes: 60, deadTeamHours: 24, lockWaitSeconds: 15 },
  openclaw: { command: 'openclaw', notices: true, presence: true },
  alerts: { bell: true, title: true, desktop: true, command: null, afterMinutes: 0 },
  tmux: { enabled: true, promptPatterns: null, typeDecisions: true, programs: [] },
  start: { program: null, commands: {}, prepare: null },
  ssh: { command: 'swarmtop' },
};

/** A key of the config that belongs to one system. Its default shows its type; `null` stands for optional text. */
export class Setting<Value = boolean | number | string | string[] | null> {
  constructor(
    /** The key's name, after its group's if it has one. A group must be the system's own. */
    readonly key: readonly [string] | readonly [string, string],
    readonly standard: Value,
    readonly help: string,
  ) {}

  of(settings: Settings): Value {
    const given = this.key.reduce<unknown>((group, name) => (isRecord(group) ? group[name] : undefined), settings);
    return (given as Value | undefined) ?? this.standard;
  }
}
