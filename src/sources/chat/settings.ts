import { Setting } from '../../model/settings.ts';

export const AUTO_HEAL = new Setting<boolean>(
  ['chat', 'autoHeal'],
  false,
  'Let the dashboard heal silent members by itself.',
);

export const JOURNAL = new Setting<string | null>(
  ['chat', 'journal'],
  null,
  "Where a member's journal is; {name} stands for the member. null: beside the chat.",
);
