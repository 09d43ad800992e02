export interface HostSpec {
  /** As `ssh` takes it: `box`, `ada@box` or an alias. */
  host: string;
  folder: string | null;
}

/**
 * Matches `USER@HOST:DIR`. A name cannot start with `-`, or hold anything that a `ProxyCommand`'s shell would expand.
 */
const SPEC = /^(?:(\w[\w.+-]*)@)?(?:(\w[\w.-]*)|\[([\da-f:.]+)\])(?::(.*))?$/is;

export const HOST_FORM = 'HOST, USER@HOST or HOST:DIR';

export function parseHost(text: string): HostSpec | null {
  const [, user, name, address, folder] = SPEC.exec(text) ?? [];
  const machine = name ?? address;
  return machine ? { host: user ? `${user}@${machine}` : machine, folder: folder || null } : null;
}
