import { countNeeds } from '../model/inbox.ts';
import { print } from './print.ts';
import { type Flags, readSwarm } from './session.ts';

export async function showStatusLine(flags: Flags): Promise<void> {
  const { snapshot } = await readSwarm(flags, () => false);
  print(`${countNeeds(snapshot.inbox)} need you`);
}
