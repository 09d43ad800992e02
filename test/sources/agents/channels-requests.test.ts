import { expect, test } from 'vitest';
import { decisionFor, requestOf } from '../../../src/sources/agents/channels/claude-plugin/permission-request.ts';
import { parseDaemonRequest } from '../../../src/sources/agents/channels/codex-daemon/requests.ts';

const pick = (...choices) => ({ is: 'answers', answers: [{ choices }] });
const effectsOf = ({ choices }) => choices.map(({ effect }) => effect);

const RULE = {
  type: 'addRules',
  behavior: 'allow',
  destination: 'localSettings',
  rules: [{ toolName: 'Bash', ruleContent: 'npm test:*' }],
};
const bash = (...suggestions) => ({ tool: 'Bash', input: { command: 'npm test' }, suggestions });

test("allowing Claude Code's request writes no rule, and the choice that does says which", () => {
  expect(decisionFor(bash(RULE), { is: 'allow' })).toEqual({ behavior: 'allow' });
  expect(requestOf(bash(RULE)).choices[1]).toEqual({
    label: 'Yes, and allow Bash(npm test:*) in this project from now on',
    effect: 'widen',
  });
  expect(decisionFor(bash(RULE), pick(1))).toEqual({ behavior: 'allow', updatedPermissions: [RULE] });
});

test('a change of mode is not added to a narrower suggestion', () => {
  const mode = { type: 'setMode', mode: 'acceptEdits', destination: 'session' };
  expect(decisionFor(bash(RULE, mode), pick(1)).updatedPermissions).toEqual([RULE]);
  expect(decisionFor(bash(mode), pick(1)).updatedPermissions).toEqual([mode]);
});

test('a suggestion that cannot be put into words is not offered', () => {
  const request = requestOf(bash(RULE, { type: 'trustEverything', destination: 'session' }));
  expect(effectsOf(request)).toEqual(['allow', 'deny']);
});

test.each([[pick(3)], [pick(-1)], [pick()], [pick(0, 1)], [{ is: 'answers', answers: [{ text: 'yes' }] }]])(
  '%j is no answer to a command',
  (answer) => expect(() => decisionFor(bash(RULE), answer)).toThrow('Nothing was sent'),
);

test("an answer is keyed by its question's exact text", () => {
  const input = { questions: [{ question: ' Which one? ', options: [{ label: 'A' }, { label: 'B' }] }] };
  const hook = { tool: 'AskUserQuestion', input };
  expect(decisionFor(hook, pick(1)).updatedInput).toEqual({ ...input, answers: { ' Which one? ': 'B' } });
  expect(() => decisionFor(hook, pick(0, 1))).toThrow('Nothing was sent');
});

const codex = (method, params, changes = undefined) => parseDaemonRequest({ id: 1, method, params, changes }, '/shop');
const codexCommand = (params) => codex('item/commandExecution/requestApproval', params);

test('the summary of a command of several lines does not join them into another command', () => {
  const command = 'echo done\nrm -r build';
  expect(requestOf({ tool: 'Bash', input: { command } })).toMatchObject({ summary: 'Run echo done …', text: command });
  expect(codexCommand({ command }).request).toMatchObject({ summary: 'Run echo done …', text: command });
});

test.each([
  ["/bin/bash -lc 'npm test'", 'npm test'],
  ['/bin/zsh -lc ls', 'ls'],
  [`/bin/bash -lc "echo 'hi'"`, "echo 'hi'"],
  ["/bin/bash -lc 'true' ; rm 'x'", "/bin/bash -lc 'true' ; rm 'x'"],
  ["./bash -lc 'true'", "./bash -lc 'true'"],
])("Codex's command %s is shown as %s", (command, shown) => expect(codexCommand({ command }).request.text).toBe(shown));

test("Codex's request shows another folder and further permissions, and offers no unknown decision", () => {
  const { request, replyTo } = codexCommand({
    command: 'curl example.com',
    cwd: '/etc',
    additionalPermissions: { network: { enabled: true } },
    availableDecisions: ['acceptForSession', 'acceptForEver', 'cancel'],
  });
  expect(request.text).toMatch(/In: \/etc\nFurther permissions: .*network/);
  expect(effectsOf(request)).toEqual(['widen', 'deny']);
  expect(() => replyTo({ is: 'allow' })).toThrow('Nothing was sent');
});

test("Codex's requests that cannot be shown whole are left to the screen", () => {
  const changes = [{ path: '/shop/a.txt', kind: { type: 'add' }, diff: 'hi\n' }];
  const { request } = codex('item/fileChange/requestApproval', {}, changes);
  expect(request).toMatchObject({ summary: 'Create a.txt', text: '--- /dev/null\n+++ a.txt\n+hi' });
  expect(codex('item/fileChange/requestApproval', {})).toBeNull();
  expect(codex('item/fileChange/requestApproval', { grantRoot: '/' }, changes)).toBeNull();
  expect(
    codex('item/tool/requestUserInput', { questions: [{ id: 'a', question: 'Key?', isSecret: true }] }),
  ).toBeNull();
  expect(codex('item/permissions/requestApproval', {})).toBeNull();
});
