import { OWNER } from '../../model/vocabulary.ts';

const ALIASES = new Map([
  [OWNER, OWNER],
  ['用户', OWNER],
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
