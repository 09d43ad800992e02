/** The user's own settings, with every default filled in. */
export interface Settings {
  /** More folders to look in. */
  folders: string[];
  hosts: string[];
  theme: string;
  /** Action or command name to key. */
  keys: Record<string, string>;
  mouse: boolean;
  /** `auto` follows the locale. */
  ascii: boolean | 'auto';
  thresholds: {
    stalledMinutes: number;
    staleLockMinutes: number;
    silentMinutes: number;
    /** How long a Claude Code team may be quiet before it counts as dead. */
    deadTeamHours: number;
    lockWaitSeconds: number;
  };
  openclaw: { command: string; notices: boolean; presence: boolean };
  chat: {
    autoHeal: boolean;
    /** Where a member's journal is; `{name}` stands for the member. `null`: beside the chat. */
    journal: string | null;
  };
  /** Forge hosts, other than github.com, that may be sent a token. */
  forgeHosts: string[];
  alerts: {
    bell: boolean;
    title: boolean;
    desktop: boolean;
    /** Given each new inbox item as JSON on standard input. */
    command: string | null;
  };
  tmux: { promptPatterns: string[] | null };
}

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
  tmux: { promptPatterns: null },
};
