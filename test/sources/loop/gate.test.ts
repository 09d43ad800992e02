import { expect, test } from 'vitest';
import { parseCertificate } from '../../../src/sources/loop/formats/certificate.ts';
import { parseManifest } from '../../../src/sources/loop/formats/manifest.ts';
import { eventually } from '../../support/scratch.ts';
import { aMember } from './member.ts';

const TOKEN = 'a-token-for-this-test';

/** Its forge is named by nobody else, so it is never asked: the gate needs none. */
async function aCheckout(gate) {
  const member = aMember({ GITEA_TOKEN: TOKEN }, [TOKEN]);
  const forge = 'forge: {kind: gitea, url: "https://forge.invalid"}';
  member.write('.team-loop.yml', `repository: a/b\n${forge}\ngate_command: echo run >> ../runs; ${gate}\n`);
  member.write('code.txt', 'one\n').write('../runs', '');
  await member.git('init', '-q', '-b', 'main');
  await member.git('add', '.');
  await member.git('commit', '-q', '-m', 'Start');
  const tree = await member.git('rev-parse', 'HEAD^{tree}');
  const runs = () => member.read('../runs').split('\n').length - 1;
  return { member, tree, runs, certificate: `.team-loop/certificates/${tree}` };
}

test('the gate runs once for a tree, whatever its commit, unless it is forced', async () => {
  const { member, runs, certificate } = await aCheckout('test ! -e ../fails');
  await member.act('gate');
  await member.git('commit', '-q', '--amend', '-m', 'Reworded');
  expect([(await member.act('gate')).data.ran, runs(), member.has(certificate)]).toEqual([false, 1, true]);

  member.write('../fails', '');
  await expect(member.act('gate', null, { force: true })).rejects.toThrow('failed with exit code 1');
  expect([runs(), member.has(certificate)]).toEqual([2, false]);
});

test.each(['code.txt', 'new.txt'])('with %s not committed, the work tree is not that tree', async (file) => {
  const { member, runs } = await aCheckout('true');
  await expect(member.write(file, 'two\n').act('gate')).rejects.toThrow(`dirty (${file})`);
  expect(runs()).toBe(0);
});

test('a gate that edits the code certifies nothing', async () => {
  const { member, certificate } = await aCheckout('echo fixed > code.txt');
  await expect(member.act('gate')).rejects.toThrow('code.txt changed while the gate ran');
  expect(member.has(certificate)).toBe(false);
});

test('output streams while the gate runs, and a cancelled gate certifies nothing', async () => {
  const { member, certificate } = await aCheckout('echo halfway; sleep 600');
  const gate = member.start(['--json', 'loop', 'gate']);
  await eventually(() => gate.seen.stderr).toMatch(/^halfway/m);
  gate.child.kill('SIGINT');
  const { code, stdout } = await gate.ended;
  expect([code, JSON.parse(stdout).error.message, member.has(certificate)]).toEqual([
    1,
    expect.stringContaining('cancelled'),
    false,
  ]);
});

test('a gate is handed no token, and one in its command is not shown or recorded', async () => {
  const { member, certificate } = await aCheckout('true');
  member.env.COPY = `Bearer ${TOKEN}`;
  member.env.TEAM_LOOP_GATE_COMMAND = `echo "[$GITEA_TOKEN$COPY] [${TOKEN}]"`;
  expect((await member.run('loop', 'gate')).stderr).toMatch(/^\[\] \[\*\*\*\]$/m);
  expect(member.read(certificate)).toContain('[***]');
  expect((await member.json('status')).sources[0].details.gateCommand).toContain('[***]');
});

const [BASE, HEAD, MIDDLE, TREE] = ['1', '2', '3', '4'].map((digit) => digit.repeat(40));

test.each([
  [`tree="${TREE}"\rresult='passed'\r`, true],
  [`tree=${TREE}\r\nresult=passed\r\n`, true],
  [`tree=${TREE}\nresult=passed\ngate_command=a\nresult=failed`, true],
  [`tree=${TREE}\nresult=failed\ngate_command=a\nresult=passed`, false],
  [`tree=${BASE}\nresult=passed\n`, false],
  [`tree=${TREE}\ncommit=${HEAD}\nresu`, false],
  ['', false],
])('certificate %# stands only if it says that its own tree passed', (text, stands) => {
  expect(parseCertificate(text, `/certificates/${TREE}`) !== null).toBe(stands);
});

const MANIFEST = `name=x\nbase=${BASE}\npr_9_head=${HEAD}\npr_9_tree=${MIDDLE}\npr_2_head=${HEAD}\npr_2_tree=${TREE}\ntree=${TREE}\n`;

test("a manifest keeps its pull requests in the train's order", () => {
  expect(parseManifest(`${MANIFEST}owner_authorization=Owner: merge it = now\n`, '/x.env')).toMatchObject({
    trainPulls: [
      { number: 9, tree: MIDDLE },
      { number: 2, tree: TREE },
    ],
    authorization: 'Owner: merge it = now',
  });
});

test.each([
  [MANIFEST.slice(0, MANIFEST.indexOf('pr_2_head')), 'it has no tree= line'],
  [MANIFEST.replace(BASE, '--upload-pack=x'), 'base is not a git hash'],
  [MANIFEST.replace(/pr_2.*\n/g, ''), "not the last pull request's tree"],
])('manifest fault %# is refused', (text, cause) => {
  expect(() => parseManifest(text, '/x.env')).toThrow(cause);
});
