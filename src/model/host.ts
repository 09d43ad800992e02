export interface HostSpec {
  /** As `ssh` takes it: `box`, `ada@box` or an alias. */
  host: string;
  folder: string | null;
}

/** A name never starts with `-`, and holds nothing that a `ProxyCommand`'s shell would expand. */
const SPEC = /^(?:(\w[\w.+-]*)@)?(?:(\w[\w.-]*)|\[([\da-f:.]+)\])(?::(.*))?$/is;

export const HOST_FORM = 'HOST, USER@HOST or HOST:DIR';

export function parseHost(text: string): HostSpec | null {
  const [, user, name, address, folder] = SPEC.exec(text) ?? [];
  const machine = name ?? address;
  return machine ? { host: user ? `${user}@${machine}` : machine, folder: folder || null } : null;
}
