import { Setting } from '../../model/settings.ts';

export const FORGE_HOSTS = new Setting<string[]>(
  ['forgeHosts'],
  [],
  'Forge hosts, other than github.com, that may be sent a token.',
);
