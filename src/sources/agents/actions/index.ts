import { historyHandler } from '../../shared/actions/history-action.ts';
import { explain } from './explain.ts';
import { tail, turns } from './inspect.ts';
import { jump } from './jump.ts';
import { interrupt, resume, resumeAll, start, stop } from './lifecycle.ts';
import { link } from './link.ts';
import { allow, answer, deny } from './requests.ts';
import { send, sendCommand } from './send.ts';
import { diff, land, resolve, review } from './work.ts';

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
