import type { Config } from './config-schema.ts';

type Filled<T> = { [Key in keyof T]-?: Required<T[Key] & {}> };

/** The user's own settings, with every default filled in. `config-schema.ts` says what each one means. */
export type Settings = Filled<Omit<Config, '$schema'>>;

export const DEFAULT_SETTINGS: Settings = {
  folders: [],
  hosts: [],
  theme: 'auto',
  keys: {},
  mouse: true,
  ascii: 'auto',
  thresholds: { stalledMinutes: 60, staleLockMinutes: 10, silentMinutes: 60, deadTeamHours: 24, lockWaitSeconds: 15 },
  openclaw: { command: 'openclaw', notices: true, presence: true },
  chat: { autoHeal: false, journal: null },
  forgeHosts: [],
  alerts: { bell: true, title: true, desktop: true, command: null },
  tmux: { enabled: true, promptPatterns: null, typeDecisions: true, programs: [] },
  ssh: { command: 'swarmtop' },
};
