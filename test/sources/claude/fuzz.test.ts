import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ParseError } from '../../../src/model/errors.ts';
import { snapshotSchema } from '../../../src/model/snapshot.ts';
import { parseMailbox } from '../../../src/sources/claude/formats/mailbox.ts';
import { parseTask } from '../../../src/sources/claude/formats/task-file.ts';
import { parseConfig } from '../../../src/sources/claude/formats/team-config.ts';
import { claudeFiles, claudeLetter, claudeTask } from '../../support/claude-files.ts';
import { holds, seeded } from '../../support/property.ts';
import { aScratch } from '../../support/scratch.ts';

const PLAN = { type: 'plan_approval_request', requestId: 'p1', planContent: '# Split the parser\n\n1. Lexer' };
const IDLE = { type: 'idle_notification' };

const anything = (...likely) => fc.oneof(fc.constantFrom(...likely), fc.jsonValue({ maxDepth: 2 }));
const shaped = (fields) => fc.oneof(fc.record(fields, { requiredKeys: [] }), fc.jsonValue({ maxDepth: 1 }));
const name = anything('writer', '__proto__', 'team-lead');
const request = fc.record({
  type: fc.constantFrom('permission_request', 'sandbox_permission_request', 'idle_notification'),
  tool_name: anything('Bash', 'Edit', 'Write', 'AskUserQuestion', 'ExitPlanMode'),
  input: shaped({ command: name, file_path: name, edits: anything([{}]), questions: anything([{ options: [7, {}] }]) }),
  hostPattern: anything({ host: 'example.org' }),
  idleReason: anything('failed'),
});
const letter = shaped({
  from: name,
  msg_id: anything('a', 'b'),
  text: fc.oneof(anything(JSON.stringify(PLAN), JSON.stringify(IDLE), '{', PLAN), request),
  timestamp: anything(new Date().toISOString(), 1e300),
  read: anything(false),
});

test('any values in the files give a valid snapshot, and no entry goes missing in silence', async () => {
  const scratch = aScratch(claudeFiles({ inboxes: { writer: [] } }));
  const swarm = await scratch.open();
  const member = shaped({ name, agentId: name, tmuxPaneId: anything('%1'), cwd: anything('/') });
  const task = shaped({
    id: name,
    status: anything('in_progress'),
    owner: name,
    blocks: anything(['1']),
    blockedBy: anything('1'),
  });
  const property = fc.property(fc.array(member), fc.array(letter), task, (members, letters, one) => {
    scratch.write('teams/docs/config.json', JSON.stringify({ members }));
    scratch.write('teams/docs/inboxes/writer.json', JSON.stringify(letters));
    scratch.write('tasks/docs/1.json', JSON.stringify(one));
    swarm.sources[0].freshView();
    swarm.changed();
    expect(JSON.stringify(snapshotSchema.parse(swarm.snapshot).problems)).not.toContain('could not read');
    const box = parseMailbox(JSON.stringify(letters), 'writer.json');
    expect(box.messages.length + box.unreadable.length).toBe(letters.length);
  });
  fc.assert(property, seeded(150));
});

test('an inbox cut anywhere is a parse error, never a crash', () => {
  const text = JSON.stringify([claudeLetter('writer', PLAN)], null, 2);
  for (let end = 1; end < text.length; end++) {
    expect(() => parseMailbox(text.slice(0, end), 'a.json')).toThrow(ParseError);
  }
});

const files = claudeFiles({
  members: { writer: { tmuxPaneId: '%7' }, tester: {} },
  inboxes: {
    writer: [claudeLetter('team-lead', 'Start on the API'), claudeLetter('tester', PLAN), claudeLetter('tester', IDLE)],
  },
  tasks: [claudeTask('2', { status: 'in_progress', owner: 'writer', blockedBy: ['1'] })],
});
const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** `JSON.parse` is the judge: a text that it reads in the right shape must be read, with nothing left out. */
const PARSERS = {
  'teams/docs/inboxes/writer.json': {
    parse: (text) => parseMailbox(text, 'writer.json'),
    fits: Array.isArray,
    check({ messages, unreadable }, entries) {
      const numbers = [...messages.map(({ number }) => number), ...unreadable].sort((a, b) => a - b);
      expect(numbers).toEqual(entries.map((_, at) => at + 1));
      const texts = entries.flatMap((entry, at) => (typeof entry?.text === 'string' ? at + 1 : []));
      expect(unreadable.filter((number) => texts.includes(number))).toEqual([]);
    },
  },
  'teams/docs/config.json': {
    parse: parseConfig,
    fits: (config) => isObject(config) && Array.isArray(config.members),
    check({ members, nameless }, config) {
      expect(members.length + nameless).toBe(config.members.length);
      const names = config.members.map((member) => member?.name).filter((name) => /^[a-z-]+$/.test(name ?? ''));
      expect(members.map(({ name }) => name)).toEqual(expect.arrayContaining(names));
    },
  },
  'tasks/docs/2.json': {
    parse: parseTask,
    fits: isObject,
    check(task, written) {
      for (const key of ['id', 'subject', 'status', 'owner']) {
        if (typeof written[key] === 'string' && /^\w[\w ]*$/.test(written[key]))
          expect(task[key]).toBe(written[key].trim());
      }
      if (written.blockedBy?.[0] === '1') expect(task.blockedBy).toContain('1');
    },
  },
};

const strictly = (text) => {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
};
const junk = fc.oneof(
  fc.string({ unit: fc.constantFrom(...'{}[]",:/*\\\n 0a文\u2028'), maxLength: 4 }),
  fc.string({ unit: 'binary' }),
);

test.each(Object.entries(PARSERS))(
  '%s takes any damage, and loses nothing in silence',
  (path, { parse, fits, check }) => {
    const clean = files[path];
    const splice = (text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut);
    const attempt = (text) => {
      const written = strictly(text);
      if (fits(written)) return check(parse(text), written);
      try {
        parse(text);
      } catch (error) {
        expect(error).toBeInstanceOf(ParseError);
      }
    };
    attempt(clean);
    const damage = fc.array(fc.tuple(fc.nat(clean.length), fc.nat(8), junk), { minLength: 1, maxLength: 3 });
    holds([damage], (edits) => attempt(edits.reduce(splice, clean)), 1000);
    // Something quadratic, or recursive, would not get through these.
    for (const { index } of clean.matchAll(/(?<=: "?)/g)) {
      for (const piece of [' ', '[', '\\n', '@', '/*']) attempt(splice(clean, [index, 0, piece.repeat(30_000)]));
    }
  },
);
