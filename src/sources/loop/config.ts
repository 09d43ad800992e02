import { sameName } from '../../model/text.ts';
/** The loop's settings. `formats/config-file.ts` reads them. */
export const TEAM_KEYS = ['a', 'b'] as const;
export type TeamKey = (typeof TEAM_KEYS)[number];

export interface Config {
  teams: Record<TeamKey, string>;
  repository: string;
  defaultTeam: TeamKey;
  wipLimit: number;
  branch: string;
  gateCommand: string;
  deployCommand: string;
  certificateDir: string;
  riskPaths: string[];
  labels: Record<'ready' | 'backlog' | 'train' | 'freeze', string>;
  /** Empty: the repository's owner and its admins. */
  owners: string[];
  forge: { kind: 'github' | 'gitea'; url: string };
}

export const GITHUB = 'https://github.com';

/** `a`, `team:a` or the team's name. */
export function teamNamed(teams: Config['teams'], name: string): TeamKey | undefined {
  const wanted = name.trim().replace(/^\[(.*)\]$/, '$1');
  return (
    TEAM_KEYS.find((key) => sameName(teams[key], wanted)) ??
    TEAM_KEYS.find((key) => sameName(key, wanted.replace(/^team[:\s_-]/i, '')))
  );
}

/** An installed app counts too. It is no collaborator, but only an admin can install one. */
export const isAmong = (logins: readonly string[], login: string): boolean =>
  login.endsWith('[bot]') || logins.some((member) => sameName(member, login));
