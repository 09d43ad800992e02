/** What agents call the owner, on the board and in the chat. */
import { Setting } from '../../model/settings.ts';
import { OWNER } from '../../model/vocabulary.ts';

export const USUAL_OWNER_NAMES = [OWNER, 'owner', '用户'];

export const OWNER_NAMES = new Setting<string[]>(
  ['ownerNames'],
  [],
  `What agents call you on the board and in the chat, besides ${USUAL_OWNER_NAMES.join(', ')}.`,
);
