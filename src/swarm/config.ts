import { DEFAULT_SETTINGS, type Settings } from '../model/settings.ts';
import type { Problem } from '../model/snapshot.ts';
import type { Environment } from '../programs/run.ts';

export async function loadSettings(_env: Environment): Promise<{ settings: Settings; problems: Problem[] }> {
  return { settings: DEFAULT_SETTINGS, problems: [] };
}
