import { answer } from './answer.ts';
import { deny } from './deny.ts';

export const HANDLERS = [answer, deny];
