/** Finds the forge's address and the repository from a git remote. */
import { SECOND } from '../../../../model/time.ts';
import type { Runner } from '../../../../programs/run.ts';
import { GITHUB } from '../../config.ts';

interface Remote {
  url: string;
  repository: string;
  /** The host as an SSH remote spells it, which may be an alias. */
  sshHost?: string;
}

/** github.com also takes SSH on port 443, under this name. */
const webAddress = (host: string) => (/^(ssh\.)?github\.com$/i.test(host) ? GITHUB : `https://${host}`);

/** Reads a remote in any of git's spellings. */
export function parseRemote(remote: string): Remote | null {
  const full = remote.includes('://') ? remote : `ssh://${remote.replace(':', '/')}`;
  const address = /^[^/]+:/.test(remote) && URL.canParse(full) ? new URL(full) : null;
  const [, folder, repository] = /^(.*)\/([^/]+\/[^/]+?)(?:\.git)?\/?$/.exec(address?.pathname ?? '') ?? [];
  if (!address?.host || !repository) return null;
  if (address.protocol.startsWith('http')) return { url: address.origin + folder, repository };
  const sshHost = address.protocol.includes('ssh') ? address.hostname : undefined;
  return { url: webAddress(address.hostname), repository, sshHost };
}

/** Also looks an SSH alias up. `ssh -G` prints the settings for a host and connects to nothing. */
export async function resolveRemote(run: Runner, remote: string): Promise<Remote | null> {
  const parsed = parseRemote(remote);
  if (!parsed?.sshHost || parsed.url === GITHUB) return parsed;
  const { code, stdout } = await run('ssh', ['-G', '--', parsed.sshHost], { timeoutMs: 10 * SECOND });
  const host = code === 0 ? /^hostname (\S+)$/m.exec(stdout)?.[1] : undefined;
  return host ? { ...parsed, url: webAddress(host) } : parsed;
}
