import { teams } from './teams.ts';

export const HANDLERS = [teams];
