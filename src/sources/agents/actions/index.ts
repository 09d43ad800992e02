import { historyHandler } from '../../shared/actions/history-action.ts';
import { allow } from './allow.ts';
import { answer } from './answer.ts';
import { deny } from './deny.ts';
import { diff } from './diff.ts';
import { explain } from './explain.ts';
import { jump } from './jump.ts';
import { land, resolve } from './land.ts';
import { link } from './link.ts';
import { resume, resumeAll } from './resume.ts';
import { review } from './review.ts';
import { send, sendCommand } from './send.ts';
import { start } from './start.ts';
import { interrupt, stop } from './stop.ts';
import { tail } from './tail.ts';
import { turns } from './turns.ts';

export const HANDLERS = [
  allow,
  deny,
  answer,
  turns,
  tail,
  jump,
  send,
  sendCommand,
  review,
  start,
  interrupt,
  stop,
  resume,
  resumeAll,
  land,
  resolve,
  explain,
  link,
  diff,
  historyHandler(),
];
