import { OWNER } from '../../model/vocabulary.ts';
import { USUAL_OWNER_NAMES } from '../shared/owner-names.ts';

const ALIASES = new Map<string, string>([
  ...USUAL_OWNER_NAMES.map((name) => [name, OWNER] as const),
  ['all', 'all'],
  ['所有人', 'all'],
]);

const bare = (role: string) => role.replace(/^[\s"'`@[]+|["'`\]]$/g, '').toLowerCase();

/** `User` and `@user` are `user`. Any other role keeps its spelling. */
export const roleOf = (written: string): string => ALIASES.get(bare(written)) ?? written;

/** Whether a `to` value, which may list several roles, names this one. */
export function includesRole(to: string, role: string): boolean {
  const wanted = bare(roleOf(role));
  return [to, ...to.split(/[,，、/]/)].some((part) => bare(roleOf(part.trim())) === wanted);
}

/** `ownerNames` is the setting of that name. */
export const includesOwner = (roles: string, ownerNames: readonly string[]): boolean =>
  [OWNER, ...ownerNames].some((name) => includesRole(roles, name));
