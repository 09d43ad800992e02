/** Whatever arrives over a link is a message or a named fault: no crash, no hang, and no line passed over. */
import { EventEmitter } from 'node:events';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rankInbox } from '../../src/model/inbox.ts';
import { withLocalNames } from '../../src/swarm/remote/host.ts';
import {
  clientMessageSchema,
  PROTOCOL,
  parseMessage,
  readLines,
  serverMessageSchema,
} from '../../src/swarm/remote/protocol.ts';
import { aWholeSwarm } from '../support/every-system.ts';
import { holds } from '../support/property.ts';

const NAMED_FAULT = /^(a line that is not JSON|a wrong .+: .|JSON nested more than|a list of more than)/s;
const actor = { name: 'user', isOwner: true, isCertain: true };

async function soundMessages() {
  const { snapshot } = await aWholeSwarm().open();
  const change = {
    id: '1',
    at: 1,
    actor: 'user',
    action: 'skip',
    source: 's',
    place: 'p',
    subject: null,
    summary: '好',
  };
  const reports = [
    { type: 'ready', protocol: PROTOCOL, now: 1 },
    { type: 'snapshot', snapshot, changes: [change] },
    { type: 'done', id: 'a', outcome: { summary: 'Done', warnings: ['Late'] }, delivering: true },
    { type: 'error', id: 'a', code: 'refused', message: 'No' },
    { type: 'delivery', id: 'a', told: true, note: 'Told' },
  ];
  const orders = [
    { type: 'hello', protocol: PROTOCOL, folders: ['/a'], usual: false, readOnly: false, live: true, fetch: ['loop'] },
    {
      type: 'perform',
      id: 'a',
      canAsk: true,
      request: { action: 'skip', source: null, target: '02', inputs: { note: 'x' }, actor },
    },
    { type: 'answer', id: 'a', yes: true },
  ];
  const linesOf = (schema, messages) => messages.map((message) => ({ schema, line: JSON.stringify(message) }));
  return fc.constantFrom(...linesOf(serverMessageSchema, reports), ...linesOf(clientMessageSchema, orders));
}

const lengthsOf = (snapshot) =>
  Object.values(snapshot)
    .filter(Array.isArray)
    .map(({ length }) => length);

function expectReadOrRefused(schema, line) {
  let message = null;
  try {
    message = parseMessage(schema, line);
  } catch (error) {
    return expect(error.message).toMatch(NAMED_FAULT);
  }
  const sent = JSON.parse(line);
  // A type of message that a later version may have added is passed over.
  if (message === null) return expect(schema.safeParse(sent).success).toBe(false);
  expect(message.type).toBe(sent.type);
  if (message.type !== 'snapshot') return;
  expect(lengthsOf(message.snapshot)).toEqual(lengthsOf(sent.snapshot));
  const { views, problems } = withLocalNames(message.snapshot, 'box');
  const count = (parts) =>
    parts.flatMap((part) => ['agents', 'tasks', 'messages', 'queues', 'inbox'].flatMap((key) => part[key])).length;
  const isWarned = problems.some((problem) => problem.message.includes('left out'));
  expect(isWarned).toBe(count(views) < count([sent.snapshot]));
  const items = rankInbox(views.flatMap(({ inbox }) => inbox));
  expect(items.filter(({ ref }) => !ref.includes('@box:'))).toEqual([]);
}

test('a message whose text is cut, spliced or overwritten is read or refused', async () =>
  holds(
    [await soundMessages(), fc.nat(), fc.nat(40), fc.string({ unit: 'binary', maxLength: 4 })],
    ({ schema, line }, at, cut, text) => {
      const start = at % line.length;
      expectReadOrRefused(schema, line.slice(0, start) + text + line.slice(start + cut));
      expect(() => parseMessage(schema, line.slice(0, start))).toThrow(NAMED_FAULT);
    },
  ));

test('a message with any one value replaced or missing is read or refused', async () =>
  holds(
    [await soundMessages(), fc.nat(), fc.option(fc.jsonValue({ maxDepth: 2 }), { nil: undefined })],
    ({ schema, line }, at, other) => {
      let count = 0;
      JSON.parse(line, () => void count++);
      let index = 0;
      const damaged = JSON.parse(line, (_, value) => (index++ === at % count ? other : value));
      expectReadOrRefused(schema, JSON.stringify(damaged) ?? '');
    },
  ));

test('every line arrives whole, wherever the stream is broken into chunks', () =>
  holds(
    [fc.array(fc.string({ unit: 'binary' }).map((line) => line.replaceAll('\n', ''))), fc.integer({ min: 1, max: 9 })],
    (lines, size) => {
      const stream = new EventEmitter();
      const read = [];
      readLines(
        stream,
        (line) => read.push(line),
        () => read.push(null),
      );
      const bytes = Buffer.from(lines.map((line) => `${line}\n`).join(''));
      for (let at = 0; at < bytes.length; at += size) stream.emit('data', bytes.subarray(at, at + size));
      expect(read).toEqual(lines);
    },
  ));
