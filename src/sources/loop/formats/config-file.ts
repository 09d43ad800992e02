import { ParseError } from '../../../model/errors.ts';
import { oneLine, sameName } from '../../../model/text.ts';
import type { Environment } from '../../../programs/run.ts';
import { type Config, GITHUB, type TeamKey, teamNamed } from '../config.ts';
import { type Outline, parseOutline } from './config-outline.ts';

/** One setting: the variable if it is set, else the file's key. */
class Setting {
  constructor(
    private readonly name: string,
    private readonly line: number | null,
    private readonly value: string | string[] | Outline,
  ) {}

  static at(outline: Outline, env: Environment, key: string, variable = key): Setting {
    const name = `TEAM_LOOP_${variable.toUpperCase().replace('.', '_')}`;
    if (env[name]) return new Setting(name, null, env[name]);
    const [outer = '', inner] = key.split('.');
    const parent = outline.get(outer);
    if (inner && parent?.value && !(parent.value instanceof Map)) {
      throw new ParseError(parent.line, `${outer} must hold keys, such as "${inner}:"`);
    }
    const children = parent?.value instanceof Map ? parent.value : undefined;
    const entry = inner ? children?.get(inner) : parent;
    return new Setting(key, entry?.line ?? null, entry?.value ?? '');
  }

  wrong(rule: string): never {
    throw new ParseError(this.line, `${this.name} ${rule}`, this.line ? 'Correct that line.' : `Set ${this.name}.`);
  }

  text(fallback: string, shape = /^/, rule = ''): string {
    if (typeof this.value !== 'string') return this.wrong('must be one value; put it in quotes');
    const text = this.value.trim() || fallback;
    return shape.test(text)
      ? text
      : this.wrong(text ? `is "${text.slice(0, 60)}", but ${rule}` : `is missing: ${rule}`);
  }

  list(): string[] {
    if (this.value instanceof Map) return this.wrong('must be a list');
    // A comma inside a glob's braces separates nothing.
    const values = typeof this.value === 'string' ? (this.value.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []) : this.value;
    return values.map((value) => value.trim()).filter(Boolean);
  }
}

export function parseConfig(text: string, env: Environment): Config {
  const outline = parseOutline(text);
  const at = (key: string, variable?: string) => Setting.at(outline, env, key, variable);
  const teamName = (key: TeamKey) =>
    at(`teams.${key}`, `team_${key}`).text(
      `Team ${key.toUpperCase()}`,
      /^(?!(owner|user)$)[^|\p{Cc}]+$/iu,
      'a team\'s name is one line with no "|", and not "owner" or "user"',
    );
  const label = (key: keyof Config['labels'], fallback: string = key) =>
    at(`labels.${key}`, `${key}_label`).text(fallback, /^[^,\p{Cc}]+$/u, 'a label is one line with no comma');

  // As a comment's header will have them.
  const teams = { a: oneLine(teamName('a')), b: oneLine(teamName('b')) };
  if (sameName(teams.a, teams.b)) at('teams.b', 'team_b').wrong("must differ from the other team's name");
  const defaultTeam = at('default_team');
  return {
    teams,
    repository: at('repository').text(
      '',
      /^(?!OWNER\/REPO(SITORY)?$)(?!\.+\/)[\w.-]+\/(?!\.+$)[\w.-]+$/,
      'it must name the repository, as in acme/shop',
    ),
    defaultTeam: teamNamed(teams, defaultTeam.text('a')) ?? defaultTeam.wrong("must be a, b or a team's name"),
    wipLimit: Number(at('wip_limit').text('2', /^\d{1,6}$/, 'it must be a whole number')),
    branch: at('protected_branch').text('main', /^(?!-)(?!.*\.\.)[^\s~^:?*[\\\p{Cc}]+$/u, 'it must name a branch'),
    gateCommand: at('gate_command').text(''),
    deployCommand: at('deploy_command').text(''),
    certificateDir: at('certificate_dir').text('.team-loop/certificates', /^\P{Cc}+$/u, 'it must name a folder'),
    riskPaths: at('risk_paths').list(),
    labels: {
      ready: label('ready'),
      backlog: label('backlog'),
      train: label('train', 'train-running'),
      freeze: label('freeze'),
    },
    owners: at('owners')
      .list()
      .map((login) => login.replace(/^@/, '')),
    forge: forgeOf(at('forge.kind'), at('forge.url')),
  };
}

function forgeOf(kindSetting: Setting, urlSetting: Setting): Config['forge'] {
  const named = kindSetting.text('github', /^(github|gitea|forgejo)$/i, 'it must be github, gitea or forgejo');
  const kind = sameName(named, 'github') ? 'github' : 'gitea';
  const address = urlSetting.text(kind === 'github' ? GITHUB : '');
  const url = /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : null;
  // The value is not repeated in these messages, as it may hold a password.
  if (!url || url.search || url.hash) return urlSetting.wrong('must be an address such as https://git.example.com');
  if (url.username || url.password) return urlSetting.wrong('must not hold a user name or password');
  if (/^(www\.|api\.)?github\.com$/.test(url.host)) return { kind: 'github', url: GITHUB };
  return { kind, url: url.origin + url.pathname.replace(/(\/api\/v[13])?\/?$/, '') };
}
