import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/model/settings.ts';
import { appendEntry, parseEntries, removeEntry, setFields } from '../../../src/sources/pond/formats/task-file.ts';
import { undo } from '../../../src/swarm/act/undo.ts';
import { aPond, everyPondState, POND_TASKS, pondTask, pondText } from '../../support/pond-files.ts';
import { seeded } from '../../support/property.ts';

const settings = { openclaw: { ...DEFAULT_SETTINGS.openclaw, notices: false } };
const takeBack = async (scratch) =>
  undo(await scratch.open(), { actor: { name: 'user', isOwner: true }, confirmed: 'flag' }, {});

const anyText = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('$&', '"}]}', '\\', '\n// x', '\u001b[2J', '\0'),
);
const layout = fc.constantFrom(
  pondText,
  (tasks) => JSON.stringify({ tasks }),
  (tasks) => `${JSON.stringify({ tasks, more: 1 }, null, '\t').replaceAll('\n', '\r\n')}\r\n`,
  (tasks) => `{"tasks": [ // all\n${tasks.map((task) => `  ${JSON.stringify(task)}, // one\n`).join('')}]}`,
  (tasks) => pondText(tasks).replaceAll('\n      "', ' // note\n      "'),
);
const optional = fc.option(anyText, { nil: undefined });
const held = fc.record({ status: anyText, claimedByAgentId: optional, failureReason: optional });
const entries = fc
  .array(held, { minLength: 1, maxLength: 4 })
  .map((all) => all.map((fields, n) => pondTask(`t${n}`, { ...fields })));

test('an edit reads back as written, and touches only its own entry', () => {
  const property = fc.property(entries, layout, fc.nat(), held, (tasks, lay, pick, fields) => {
    const index = pick % tasks.length;
    const text = lay(tasks);
    const edited = setFields(text, new Map([[index, fields]]));
    expect(parseEntries(edited)).toEqual(tasks.with(index, { ...tasks[index], ...fields }));
    const idAt = (n) => text.search(new RegExp(`"id": ?"t${n}"`));
    expect(edited.startsWith(text.slice(0, idAt(index)))).toBe(true);
    expect(edited.endsWith(text.slice(index + 1 < tasks.length ? idAt(index + 1) : -2))).toBe(true);
    expect(/(?<!\r)\n/.test(edited)).toBe(/(?<!\r)\n/.test(text));
    for (const comment of ['// note', '// one']) expect(edited.split(comment).length).toBe(text.split(comment).length);
  });
  fc.assert(property, seeded(400));
});

test('an added entry reads back, and its removal gives the text back', () => {
  const property = fc.property(entries, layout, anyText, (tasks, lay, title) => {
    const entry = pondTask('new', { title });
    const added = appendEntry(lay(tasks), entry);
    expect(parseEntries(added)).toEqual([...tasks, entry]);
    expect(removeEntry(added, tasks.length)).toBe(lay(tasks));
  });
  fc.assert(property, seeded(300));
});

test('any text survives a real write, and undo restores every byte', async () => {
  const scratch = aPond();
  const property = fc.asyncProperty(layout, anyText, async (lay, text) => {
    const before = lay(everyPondState());
    scratch.write(POND_TASKS, before);
    await scratch.act('add', null, { title: `<${text}>` }, { settings });
    await scratch.act('fail', 'claimed', { reason: `<${text}>` }, { settings });
    const { tasks } = (await scratch.open()).snapshot;
    expect([tasks[1].reason, tasks[4].title, tasks.length]).toEqual([`<${text}>`, `<${text}>`, 5]);
    await takeBack(scratch);
    await takeBack(scratch);
    expect(scratch.read(POND_TASKS)).toBe(before);
  });
  await fc.assert(property, seeded(15));
});
