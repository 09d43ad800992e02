import { describe, expect, test } from 'vitest';
import { HANDLERS } from '../../../src/sources/loop/actions/index.ts';
import { readingOf } from '../../../src/sources/loop/read.ts';
import { suspensionWarnings } from '../../../src/sources/loop/rules/authority/permissions.ts';
import { judgeRelease, liveGrants } from '../../../src/sources/loop/rules/authority/verdict.ts';
import { comment } from '../../../src/sources/loop/rules/writes.ts';
import { aLoop, at, hash, issue, NOW, pull, review, withPull } from './board.ts';

const GRANT = 'Owner: Team A may merge and deploy PRs 41 and 42 until 2026-05-01T18:00:00Z';
const OWNERS_APPROVAL = 'Status: review-approved | Team: Owner | PR #41 @ 4141414\nVerdict: approved.';
const ITEMS = [issue(2), issue(3), pull(41, ['team:a'], { body: 'Closes #3' }), pull(42, ['team:a']), pull(43)];
const train = { name: 'train-20260501-1', builtAt: NOW - 3_600_000, pulls: [41, 42] };

/** Each comment is the owner's: its words, or `[words, item, more]`. */
const after = (...comments) =>
  aLoop(
    ITEMS,
    comments.map((each) => ['olive', ...[each].flat()]),
  );
const verdictOf = (loop, request = {}) =>
  judgeRelease(loop, { step: 'merge', team: 'a', pulls: [41, 42], trains: [train], ...request }).reason ?? 'allowed';
const mergeable = (loop) => [41, 42].filter((number) => verdictOf(loop, { pulls: [number] }) === 'allowed');
const questionsOf = (loop) =>
  readingOf('loop', loop, [], 60).inbox.filter(({ subjectType }) => subjectType === 'source');

describe('what allows a merge', () => {
  test.each([
    GRANT,
    'Owner: team a may merge #41, #42 until 2026-05-01 18:00 UTC.',
    'Owner: Team A may merge and deploy the following documentation PRs 41, 42 until 2026-05-01T18:00Z\r\n',
    'Owner: Team A can merge #41 and #42 until 2026-05-02T02:00+08:00, thanks',
    'Owner: 团队A可以合并和部署已审查的PR 41和42,直到2027-01-01T09:00:00Z。',
    'Owner：A队可以合并 PR 41、42，有效期至 2027-01-01T09:00:00Z',
    'Owner: 团队A可以合并和部署已审查的修复PR 41和42,直到2027-01-09T18:00:00Z。',
    'Owner: Team A may merge and deploy reviewed fix PRs 41 and 42 until 2027-01-09T18:00:00Z.',
    'Owner: approved, merge PRs 41 and 42',
    'Owner: merge train-20260501-1',
    'Owner: merge PRs 41 and 42 in train train-20260501-1.',
  ])('%j', (words) => {
    expect(verdictOf(after(words))).toBe('allowed');
  });

  test.each([
    ...['yes, go ahead and merge #41', 'merge this', 'Merge it.', 'merge', 'please merge', 'merge please', 'ship it!'],
    ...['LGTM, merge it', 'Looks good to me. Please merge.', 'ok to merge', 'Approved for merge', 'Good to merge 👍'],
    ...['you can merge this PR now', 'Team A, please merge PR #41', 'merge #41 into main', '#41 can be merged'],
    ...[
      'PR 41 is approved, merge it',
      'Yes. Merge and deploy. Thanks!',
      'merge #41, then deploy it',
      'Merge away',
      'Sounds good, merge it',
      'Fine, merge it',
      'Merge approved',
      'Reviewed, merge it',
      '审核通过，可以合并',
      '行，合并',
      '可以合了',
    ],
    ...['Great work!\nGo ahead and merge.', 'feel free to merge', "let's merge this one", 'go ahead, merge 41'],
    ...['合并吧', '可以合并了', '同意合并 #41', '好的，请合并 PR 41。', '没问题，合并并部署'],
  ])('on the pull request, "Owner: %s", for it alone', (words) => {
    expect(mergeable(after([`Owner: ${words}`, 41]))).toEqual([41]);
  });

  test.each([
    ...[GRANT.replace('may', 'may not'), GRANT.replace('Z', ''), GRANT.replace('05-01', '13-45')],
    ...[GRANT.replace('05-01', '06-31'), GRANT.replace('Team A', 'Any team'), GRANT.replace('41 and 42', '41-42')],
    ...[`${GRANT}, if CI is green`, `${GRANT}\nBut ask me first.`, `> ${GRANT}`, `They say: ${GRANT}`],
    ...['merge?', 'merge after lunch', "don't merge", 'can you merge this', 'I will merge this', "can't merge"].map(
      (words) => `Owner: ${words}`,
    ),
    ...[
      'nice merge',
      'merged',
      'merge looks good',
      'merge train-20260501-2',
      'looks good',
      'Team B can merge this',
    ].map((words) => `Owner: ${words}`),
    ...['merge #43. #41 looks good', '#42 looks good, merge this', 'merge ~~this~~', 'merge 👎', 'no, merge'].map(
      (words) => `Owner: ${words}`,
    ),
    ...[
      '不可以合并',
      '可以合并吗',
      '合并了',
      '测试通过后合并',
      '先别合并',
      '团队A不可以合并PR 41,直到2027-01-01T09:00:00Z',
    ].map((words) => `Owner: ${words}`),
    'merge this',
    'Owner: merge #41 in the train tomorrow',
  ])('%j allows nothing', (words) => {
    expect(mergeable(after([words, 41]))).toEqual([]);
  });

  test('owners in the config replace the default', () => {
    const by = (login) => verdictOf(aLoop(ITEMS, [[login, GRANT]], 'owners: [ada]'));
    expect([by('Ada'), by('olive')]).toEqual([
      'allowed',
      expect.stringContaining('olive wrote "Owner:" on #1 but is not'),
    ]);
  });

  test('a grant ends at its very second', () => {
    const grants = (end) => liveGrants(after(GRANT.replace('18:00:00', end)));
    expect([grants('12:00:01').length, grants('12:00:00').length]).toEqual([1, 0]);
  });

  test("a team's newest grant sets the end", () => {
    const loop = after(GRANT, GRANT.replace('PRs 41 and 42', 'PR 41').replace('18:00', '11:00'));
    expect([mergeable(loop), liveGrants(loop).flatMap(({ pulls }) => pulls)]).toEqual([[42], [42]]);
  });

  test("a later grant also ends that team's use of a decision that had no end", () => {
    const loop = after('Owner: merge PRs 41 and 42', GRANT.replace('PRs 41 and 42', 'PR 41').replace('18:00', '11:00'));
    expect(mergeable(loop)).toEqual([42]);
  });

  test("an exception's reason is one line, since a second may be a condition", () => {
    const request = { step: 'deploy', commit: hash(0), needsException: true };
    const order = 'Owner: deploy main @ 0000000 without a certificate: the gate is down\n';
    expect(verdictOf(after(order), request)).toBe('allowed');
    expect(verdictOf(after(`${order}Wait for my call first.`), request)).toContain('No decision');
  });

  test.each(['Owner: no', '**Owner:** no', 'owner：先别合并'])('nothing, while the description starts %j', (body) => {
    const loop = aLoop([pull(41, [], { body }), pull(42)], [['olive', GRANT]]);
    expect(mergeable(loop)).toEqual([42]);
  });

  test('a decision that is older than the comments that were read allows nothing', () => {
    const loop = after(GRANT);
    loop.board.sync = { commentsFrom: at(-1) };
    expect(verdictOf(loop)).toContain('older than the comments that were read');
  });

  test('only a decision on the commit deploys what was pushed straight to the branch', () => {
    const request = { step: 'deploy', commit: hash(0), direct: ['0000000 Hotfix'] };
    const order = 'Owner: deploy main @ 0000000';
    expect(verdictOf(after(GRANT), request)).toContain('a commit from no pull request (0000000 Hotfix)');
    expect(verdictOf(after(order), request)).toBe('allowed');
    expect(verdictOf(after(order, ['Owner: not this one', 42]), request)).toContain('is suspended');
  });

  test('a refusal gives the nearest miss, and no other history', () => {
    const history = [GRANT.replace('Team A', 'Team B'), 'Owner: revoke every grant', GRANT.replace('18:00', '11:00')];
    expect(verdictOf(after(...history, GRANT.replace('Team A', 'Team B').replace('merge and ', '')))).toMatch(
      /^[^.]+#41, #42\. The grant on #1 expired at 2026-05-01T11:00:00Z\. Ask [^.]+--prs 41 42 [^.]+\.$/,
    );
  });
});

describe('a later word of the owner', () => {
  test.each([
    ['Owner: Freeze. Payments are failing.', 1, []],
    ['Owner: freeze.', 1, []],
    ['Thanks all. Lunch is at one.', 1, []],
    ['Owner: hold PR 43', 1, []],
    ['Owner: revoke the grants and decisions for PR 42.', 1, [41]],
    ['这个先放一放', 41, [42]],
    ['I would rather sleep on this', 41, [42]],
    ['ちょっと待って', 42, [41]],
    ['👎', 42, [41]],
    ['Use the other design', 3, [42]],
    ['Owner: No merges today', 2, []],
    ['Owner: 今天暂停', 2, []],
    ['Owner: No releases today.', 2, []],
    ['Owner: do not land anything until I say so', 2, []],
    ['Owner: 今天先别发版', 2, []],
    ['Owner: сегодня ничего не сливаем', 2, []],
    ['Owner: merge the train later', 41, []],
    ['**owner:** STOP', 2, []],
    ['Owner: I revoke the grant', 42, []],
    ['Owner: 41 worries me', 2, [42]],
    ['See https://forge.example/olive/shop/pulls/41 first', 2, [42]],
    ['Status: blocked | Team: Team A | PR #41\nWaiting on: me\nEntered by the owner.', 41, [42]],
    [`${OWNERS_APPROVAL}\nFindings: Not before Monday`, 41, [42]],
    ['Team A may merge PR 41 until 2026-05-01T11:00:00Z', 41, [42]],
    [`${OWNERS_APPROVAL}\nFindings: none.\nRisk paths: db/a.sql`, 41, [41, 42]],
    [`${OWNERS_APPROVAL}\nFindings: Looks good`, 41, [41, 42]],
    ['Owner: LGTM, thanks', 41, [41, 42]],
    ['Nice work 🎉', 41, [41, 42]],
    ['好的，谢谢', 1, [41, 42]],
    ['Owner: Go ahead and merge.', 1, [41, 42]],
    ['Owner: merge this', 43, [41, 42]],
    ['Owner: No, round half up', 2, [41, 42]],
    ["Don't index anything private", 2, [41, 42]],
    ['Owner: not this one', 43, [41, 42]],
    ['Owner: main does not need up-to-date heads.', 1, [41, 42]],
  ])('%j on #%i leaves %j', (words, item, pulls) => {
    const byTeam = aLoop(ITEMS, [
      ['olive', GRANT],
      ['beta', words, item],
    ]);
    const loops = [after(GRANT, [words, item]), byTeam, after([words, item], GRANT)];
    expect(loops.map(mergeable)).toEqual([pulls, [41, 42], [41, 42]]);
    expect(liveGrants(loops[0]).flatMap((grant) => grant.pulls)).toEqual(pulls);
  });

  test('counts in a review, on a line, and as an edit of an older comment', () => {
    const reviews = [review('olive', 'approved', hash(41), { body: 'Fine, but on Monday' })];
    const lineComments = [{ id: 1, item: 41, author: 'olive', body: 'Why?', createdAt: at(-4) }];
    const edited = after(['Owner: LGTM', 41, { isEdited: true, editedAt: at(-1) }], GRANT);
    const loops = [withPull(after(GRANT), 41, { reviews }), withPull(after(GRANT), 41, { lineComments }), edited];
    expect(loops.map(mergeable)).toEqual([[42], [42], [42]]);
  });

  test('counts as an edit in the same second as the grant, and not as an earlier one', () => {
    const editedAt = (time) => ['Owner: LGTM', 41, { isEdited: true, editedAt: time }];
    const grant = [GRANT, 1, { createdAt: at(-2) }];
    expect(mergeable(after(editedAt(at(-2)), grant))).toEqual([42]);
    expect(mergeable(after(editedAt(at(-3)), grant))).toEqual([41, 42]);
  });

  test.each(["Owner: don't", 'Owner: 不要', 'Owner: do not yet'])('%j ends the decision on its thread', (words) => {
    expect(mergeable(after(['Owner: merge PRs 41 and 42', 2], [words, 2]))).toEqual([]);
  });

  test('counts when it was edited into a status comment before any machine read it', () => {
    const edited = ['Status: claimed | Team: Owner | PR #41', 41, { isEdited: true, editedAt: at(-1) }];
    expect(mergeable(after(GRANT, edited))).toEqual([42]);
  });

  test('whose verdict cannot be read holds through a new grant, until the owner approves', () => {
    const unclear = [OWNERS_APPROVAL.replace('approved.', 'approved for next week'), 41];
    expect(verdictOf(after(unclear, GRANT))).toContain("The verdict of olive's review of #41 cannot be read");
    expect(verdictOf(after(unclear, GRANT, [OWNERS_APPROVAL, 41]))).toBe('allowed');
  });

  test('that asked for changes holds through an edit and a new grant', () => {
    const earlierBody = OWNERS_APPROVAL.replace('approved.', 'changes requested.');
    const edited = ['Fine', 41, { isEdited: true, editedAt: at(-6), earlierBody }];
    expect(verdictOf(after(edited, GRANT))).toContain('olive asked for changes to #41');
  });

  test("a bare freeze ends with the owner's unfreeze, and one with a reason does not", () => {
    const ended = (freeze) => mergeable(after(GRANT, freeze, 'Owner: unfreeze.'));
    expect([ended('Owner: freeze.'), ended('Owner: freeze. #41 is broken')]).toEqual([[41, 42], []]);
  });

  test('is warned of before swarmtop posts it', () => {
    expect([42, 2].map((number) => suspensionWarnings(after(GRANT), [comment({ number }, 'Owner: Half up')]))).toEqual([
      ["This suspends Team A's grant for #42. To allow it again: swarmtop loop confirm 42"],
      [],
    ]);
  });
});

describe('a later head', () => {
  const pushed = (loop, reviews = [], when = { at: at(-3) }) =>
    withPull(loop, 41, { head: hash(9), pushed: when, reviews });
  const approvalBy = (login) => [review(login, 'approved', hash(9), { at: at(-2) })];

  test('is not covered by a decision, whoever approves it', () => {
    expect(verdictOf(pushed(after('Owner: merge PRs 41 and 42'), approvalBy('beta')))).toContain('before #41 changed');
  });

  test("is covered by a grant once someone outside its author's team has approved it", () => {
    const teammate = aLoop(ITEMS, [
      ['amy', 'Status: claimed | Team: Team A | Issue #2', 2],
      ['olive', GRANT],
    ]);
    const loops = [[], approvalBy('alpha'), approvalBy('amy'), approvalBy('beta')].map((each) =>
      pushed(teammate, each),
    );
    expect(loops.map(mergeable)).toEqual([[42], [42], [42], [41, 42]]);
  });

  test("is not covered by a teammate's approval after the pull request is labelled for the other team", () => {
    const claims = ['alpha', 'amy'].map((login) => [login, 'Status: claimed | Team: Team A | Issue #2', 2]);
    const loop = aLoop([issue(2), pull(41, ['team:b']), pull(42)], [...claims, ['olive', GRANT]]);
    expect(mergeable(pushed(loop, approvalBy('amy')))).toEqual([42]);
  });

  test("is not covered by the other team's review once someone has edited that", () => {
    const approval = ['beta', `Status: review-approved | Team: Team B | PR #41 @ ${hash(9)}`, 41];
    const loops = [{}, { isEdited: true }].map((more) =>
      aLoop(ITEMS, [
        ['olive', GRANT],
        [...approval, more],
      ]),
    );
    expect(loops.map((loop) => mergeable(pushed(loop)))).toEqual([[41, 42], [42]]);
  });

  test('is assumed where the forge cannot date the push, or dates it in the same second', () => {
    for (const when of [null, { at: at(-5) }]) expect(mergeable(pushed(after(GRANT), [], when))).toEqual([42]);
  });

  test("does not end the owner's request for changes, and nor does a new grant", () => {
    const request = review('olive', 'changes', hash(41), { at: at(-8), body: 'Add a test' });
    const asked = [request, ...approvalBy('beta')];
    expect(verdictOf(pushed(after(GRANT), asked))).toContain('olive asked for changes to #41: "Add a test"');
    expect(verdictOf(pushed(after(GRANT), [...asked, ...approvalBy('olive')]))).toBe('allowed');
  });

  test('of a train is not covered by an order for its earlier build', () => {
    const trains = [{ ...train, builtAt: NOW }];
    expect(verdictOf(after('Owner: merge train-20260501-1'), { trains })).toContain('an earlier build');
  });
});

describe('the inbox', () => {
  test.each([
    [[GRANT, 'Owner: Freeze. Payments are failing.'], 'suspended', ['freeze', 'confirm', 'dismiss'], ['41', '42']],
    [[GRANT, 'Lunch is at one'], 'suspended', ['confirm', 'dismiss'], ['41', '42']],
    [[GRANT, ['先别合并', 41]], 'suspended', ['dismiss', 'confirm'], ['41']],
    [['Owner: merge #41 once the docs are done'], 'unclear', ['confirm', 'dismiss'], ['41']],
    [[['Owner: approved', 41]], 'unclear', ['confirm', 'dismiss'], ['41']],
    [[['merge and deploy it', 42]], 'unclear', ['confirm', 'dismiss'], ['42']],
    [[['Owner: 测试通过后合并', 3]], 'unclear', ['confirm', 'dismiss'], ['41']],
    [['Owner: merge #3'], 'unclear', ['confirm', 'dismiss'], ['41']],
    [[['Owner: do it', 42]], 'unclear', ['confirm', 'dismiss'], ['42']],
    [['Owner: 冻结'], 'unclear', ['freeze', 'dismiss'], []],
  ])('after %j has one item that quotes the words, and words no decision', (comments, kind, options, stops) => {
    const why = expect.stringContaining(`"${[comments.at(-1)].flat()[0]}"`);
    const items = questionsOf(after(...comments));
    expect(items).toMatchObject([{ kind, options, why, stops, tier: 1 }]);
    expect(JSON.stringify(items[0].advice)).not.toContain('Owner:');
  });

  test('recommends no freeze once the owner has ended it, and a grant outlives only a plain one', () => {
    const ended = (words) => after(GRANT, words, 'Owner: freeze.', 'Owner: the freeze is over', 'Owner: unfreeze.');
    const [plain, reasoned] = [ended('Owner: freeze for the sale'), ended('Owner: freeze, #41 is broken')];
    expect([questionsOf(plain), mergeable(plain)]).toEqual([[], [41, 42]]);
    expect(questionsOf(reasoned)).toMatchObject([{ kind: 'suspended', options: ['confirm', 'dismiss'] }]);
    expect(verdictOf(reasoned)).toContain('#41 is broken');
    expect(verdictOf(after(GRANT, 'Owner: freeze for the sale'))).toContain('is suspended');
  });

  test.each(['the freeze has ended', 'freeze lifted, thanks', 'no more freeze', '冻结结束'])(
    '"%s" asks for no freeze',
    (words) => expect(questionsOf(after('Owner: freeze.', 'Owner: unfreeze.', `Owner: ${words}`))).toEqual([]),
  );

  test.each([
    ['lift the freeze', ['unfreeze']],
    ['do not lift the freeze', []],
    ['不要解冻', []],
  ])('during a freeze, "%s" recommends %j', (words, recommended) => {
    const loop = after(`Owner: ${words}`);
    loop.board.items[0].labels = ['freeze'];
    expect(questionsOf(loop).map(({ options }) => options[0])).toEqual(recommended);
  });

  test.each([
    'Team A can merge #41 until 6pm',
    'merge #41, I will deploy myself',
    'merge #41 today and #42 next week',
    'merge main into #41',
  ])('"Owner: %s" allows nothing, is quoted with nothing chosen, and ends with the grant that follows', (words) => {
    const loop = after(`Owner: ${words}`);
    const offered = HANDLERS.find(({ action }) => action.name === 'confirm').offer({
      view: readingOf('loop', loop, [], 60),
    });
    expect([mergeable(loop), offered.preset, offered.choices]).toEqual([[], undefined, undefined]);
    expect(offered.effect).toContain(`olive wrote on #1: "Owner: ${words}"`);
    const granted = after(`Owner: ${words}`, 'Owner: Team A may merge PR 41 until 2026-05-01T18:00:00Z');
    expect([questionsOf(granted), mergeable(granted)]).toEqual([[], [41]]);
  });

  test.each([
    [[GRANT, 'Lunch is at one', GRANT]],
    [[GRANT, 'Owner: revoke every grant and decision to merge or deploy.']],
    [[GRANT, ['Owner: do not merge this', 41], 'Owner: merge PR 42']],
    [[GRANT.replace('18:00', '11:00'), 'Lunch is at one']],
    [[GRANT, ['Owner: LGTM', 41]]],
    [[['Owner: approved', 41], 'Owner: merge PR 41']],
    [[['Owner: yes', 2]]],
  ])('after %j has nothing to ask', (comments) => {
    expect(questionsOf(after(...comments))).toEqual([]);
  });
});
